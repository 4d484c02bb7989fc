package pbs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
)

// repetition is a command line being put together.
type repetition struct {
	script.Repeat
	origin           *origin
	line, directives *scriptReader
	variables        []string // the values of each -v
	result           script.Resubmission
}

func (r *repetition) note(sentence string) { r.result.Notes = append(r.result.Notes, sentence) }

func (o *origin) Repeat(again script.Repeat) (script.Resubmission, error) {
	to, launch, scheduler := again.Wish.Amendment, o.Launch(again.Given), o.job.Scheduler
	again.Wish = model.Wish{}
	r := repetition{
		Repeat: again, origin: o,
		line: newScriptReader(script.Submission{}, scheduler), directives: readDirectives(again.Submission, scheduler),
	}
	if err := cmp.Or(r.readLine(), r.check(to, launch), r.amend(to)); err != nil {
		return script.Resubmission{}, err
	}
	series, err := r.series()
	if err != nil {
		return script.Resubmission{}, err
	}
	r.dropWaits()
	r.line.options.Drop("-z", r.arrayFlag())
	r.line.attributes.Drop("block")
	if again.Given.Dir != "" && r.inEffect("-d") != "" {
		r.line.options.Set("-d", again.Dir)
	}
	switch {
	case len(again.Tasks) == 0:
		r.result.Commands = []script.Command{r.command(launch, nil, 0, false)}
	case r.line.isTorque():
		r.result.Commands = []script.Command{r.command(launch, again.Tasks, series.Throttle, false)}
	default:
		for i := range series.Spans {
			command := r.command(launch, series.Spans[i:i+1], series.Throttle, series.InTurn && i > 0)
			r.result.Commands = append(r.result.Commands, command)
		}
		r.result.Notes = append(r.result.Notes, series.Notes(scheduler)...)
	}
	r.result.Overwrites = r.overwrites(launch.Dir)
	r.result.Job = r.judged(launch)
	return r.result, nil
}

func (r *repetition) arrayFlag() string { return pick.If(r.line.isTorque(), "-t", "-J") }

func (r *repetition) inEffect(name string) string {
	return cmp.Or(r.line.options[name], r.directives.options[name]).Value
}

func (r *repetition) resource(name string) string {
	return cmp.Or(r.line.resources[name], r.directives.resources[name]).Value
}

// readLine takes in the recorded options. On a command line, the last value of a resource wins.
func (r *repetition) readLine() error {
	line := r.origin.reading(r.Given)
	if line.unreadable {
		return errUnreadableLine
	}
	for _, option := range line.options {
		one := newScriptReader(script.Submission{}, r.line.scheduler)
		if option.Name == "-v" {
			r.variables = append(r.variables, r.withValues(option.Value))
		} else if !one.take(option) {
			return errUnreadableLine
		}
		maps.Copy(r.line.options, one.options)
		maps.Copy(r.line.resources, one.resources)
		maps.Copy(r.line.attributes, one.attributes)
	}
	return nil
}

// withValues gives a variable that was passed by its name alone the value that it had then.
func (r *repetition) withValues(list string) string {
	entries := strings.Split(list, ",")
	inQuotes := false
	for i, entry := range entries {
		isName := !inQuotes && variableName.MatchString(entry)
		inQuotes = inQuotes != ((strings.Count(entry, `'`)+strings.Count(entry, `"`))%2 == 1)
		if !isName {
			continue
		}
		if value := r.origin.variable(entry); value != "" && !strings.ContainsAny(value, ",'\"\\\n") {
			entries[i] += "=" + value
		} else {
			r.note("-v " + entry + " passes today's value, which may not be the one that it had.")
		}
	}
	return strings.Join(entries, ",")
}

func (r *repetition) check(to model.Amendment, launch script.Launch) error {
	switch {
	case to.QOS != "":
		return rules.NoQOS(r.line.scheduler)
	case r.directives.options.Has("-z", "-I") || r.directives.attributes.Has("block"):
		return errors.New("its script has -z, -I or -W block, so qsub would give no id; submit it yourself")
	case len(r.Tasks) == 0 && r.directives.options.Has(r.arrayFlag()):
		return errors.New("it was one job, and its script now makes an array; submit it yourself")
	case launch.Command == "" && len(launch.Args) > 0:
		return errors.New("qsub gives a script no arguments")
	}
	return nil
}

func (r *repetition) amend(to model.Amendment) error {
	r.line.options.Set("-q", to.Queue)
	r.line.options.Set("-A", to.Account)
	if to.Time > 0 {
		least := text.Duration(r.resource("min_walltime"))
		for _, field := range timeResources(model.RoundUp(to.Time, time.Second), least) {
			r.line.resources.Set(field.Name, field.Value)
		}
	}
	// A limit on virtual memory that is below the new request would end the job first.
	if limit, isSet := size(r.resource("vmem")).Get(); isSet && limit < to.Memory {
		r.line.resources.Set("vmem", sizeText(to.Memory.Share(1)))
	}
	// qsub refuses a select beside sizes for the whole job, so those stay as they are asked for.
	countsNodes := r.resource("nodes") != "" && (to.CPUs > 0 || to.GPUs.Known())
	if !r.line.isTorque() && r.resource("select") == "" && !countsNodes {
		r.line.resources.Set("ncpus", to.Text(model.CPUsAspect))
		r.line.resources.Set("ngpus", to.Text(model.GPUsAspect))
		if to.Memory > 0 {
			r.line.resources.Set("mem", sizeText(to.Memory.Share(1)))
		}
		return nil
	}
	held := heldRequest{model.Detail{Job: r.origin.job}}
	for _, name := range []string{"select", "nodes", "mem", "pmem", "procs", "ncpus"} {
		field := model.Field{Name: "Resource_List." + name, Value: r.resource(name)}
		held.detail.Fields = append(held.detail.Fields, field)
	}
	rewrite := rules.Rewrite{Gives: to.Over(held.Asks())}
	resources, err := held.sizes(to, &rewrite)
	for _, resource := range resources {
		name, value, _ := strings.Cut(resource, "=")
		r.line.resources.Set(name, value)
	}
	r.result.Notes = append(r.result.Notes, rewrite.Warnings...)
	return err
}

func (r *repetition) series() (script.Series, error) {
	_, written, _ := strings.Cut(r.inEffect(r.arrayFlag()), "%")
	throttle := cmp.Or(r.Throttle, r.origin.throttle, text.Int(written).Or(0))
	if r.line.isTorque() {
		return script.Series{Throttle: throttle}, nil
	}
	r.line.attributes.Drop("max_run_subjobs")
	return script.SeriesOf(r.Tasks, 0, throttle)
}

// dropWaits leaves out what the first run has already waited for.
func (r *repetition) dropWaits() {
	var spent []string
	if r.line.options.Has("-h") {
		spent = append(spent, "-h")
		r.line.options.Drop("-h")
	}
	if r.Began() && r.line.options.Has("-a") {
		spent = append(spent, "-a "+r.line.options["-a"].Value)
		r.line.options.Drop("-a")
	}
	if r.Began() && r.line.attributes.Has("depend") {
		spent = append(spent, "-W depend="+r.line.attributes["depend"].Value)
		r.line.attributes.Drop("depend")
	}
	for _, option := range spent {
		r.note(option + " is left out, since it was for the first run.")
	}
}

func (r *repetition) command(launch script.Launch, tasks model.TaskSet, throttle int, waits bool) script.Command {
	command := script.Command{Tasks: tasks}
	command.Add("qsub")
	for _, name := range slices.Sorted(maps.Keys(r.line.options)) {
		command.Add(name)
		if strings.Contains(qsubLetters[r.line.scheduler], name[1:]+":") {
			command.Add(r.line.options[name].Value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.line.resources)) {
		command.Add("-l", strings.TrimSuffix(name+"="+r.line.resources[name].Value, "="))
	}
	for _, name := range slices.Sorted(maps.Keys(r.line.attributes)) {
		if name != "depend" || !waits {
			command.Add("-W", name+"="+r.line.attributes[name].Value)
		}
	}
	if waits {
		command.Add("-W")
		command.AddPrevious("depend=afterany:")
	}
	for _, list := range r.variables {
		command.Add("-v")
		command.AddVariables("", list)
	}
	if len(tasks) > 0 {
		command.Add(r.arrayWords(tasks, throttle)...)
	}
	if launch.Command == "" {
		command.Add(launch.ScriptWord())
		return command
	}
	command.Add("--", launch.Command)
	command.Add(launch.Args...)
	return command
}

// arrayWords names one task by a range that steps over its end, since PBS wants an end above the start.
// It refuses a throttle in the range beside one in an attribute.
func (r *repetition) arrayWords(tasks model.TaskSet, throttle int) []string {
	words := []string{r.arrayFlag(), tasks.String()}
	if tasks.Count() == 1 && !r.line.isTorque() {
		words[1] = fmt.Sprintf("%d-%d:2", tasks[0].First, tasks[0].First+1)
	}
	switch {
	case throttle == 0:
	case r.directives.attributes.Has("max_run_subjobs"):
		words = append(words, "-W", "max_run_subjobs="+strconv.Itoa(throttle))
	default:
		words[1] += "%" + strconv.Itoa(throttle)
	}
	return words
}

// overwrites finds the output files that were given names. Those that PBS names have the job's id in them.
func (r *repetition) overwrites(dir string) []string {
	var files []string
	for _, name := range []string{"-o", "-e"} {
		file := localPath(r.inEffect(name))
		if file == "" {
			continue
		}
		file = script.Within(script.Within(dir, cmp.Or(r.inEffect("-d"), dir)), file)
		for _, job := range r.Ended {
			if r.line.isTorque() && job.InArray() {
				files = append(files, file+"-"+job.Task)
			} else {
				files = append(files, strings.ReplaceAll(file, "^array_index^", job.Task))
			}
		}
	}
	return files
}

// judged is the job of the script, under the command line.
func (r *repetition) judged(launch script.Launch) script.Job {
	reader := r.directives
	maps.Copy(reader.options, r.line.options)
	maps.Copy(reader.resources, r.line.resources)
	maps.Copy(reader.attributes, r.line.attributes)
	reader.options.Set(r.arrayFlag(), r.result.Commands[0].Tasks.String())
	if launch.Command != "" {
		reader.FileName = "STDIN"
	}
	return reader.finish()
}
