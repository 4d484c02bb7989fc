package gridengine

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
)

// repetition is a command line being put together. It has only what the script does not already say.
type repetition struct {
	script.Repeat
	origin     *origin
	directives *scriptReader
	words      []string
}

func (o *origin) Repeat(again script.Repeat) (script.Resubmission, error) {
	to := again.Wish.Amendment
	again.Wish = model.Wish{}
	r := repetition{Repeat: again, origin: o, directives: readDirectives(again.Submission)}
	if err := cmp.Or(r.check(to), r.addRequests(to)); err != nil {
		return script.Resubmission{}, err
	}
	r.addQueue(to.Queue)
	r.addNames(to.Account)
	r.addFolder()
	r.words = append(r.words, o.others...)

	result := script.Resubmission{Notes: []string{
		"Grid Engine keeps only the request of its command line. Any -v, -V, -o, -tc or arguments there are lost.",
	}}
	series, err := r.series(&result)
	if err != nil {
		return result, err
	}
	launch := o.Launch(again.Given)
	if len(again.Tasks) == 0 {
		result.Commands = []script.Command{r.command(launch, series, -1)}
	}
	for i := range series.Spans {
		result.Commands = append(result.Commands, r.command(launch, series, i))
	}
	first := result.Commands[0].Args
	result.Job = readWith(again.Submission, first[1:len(first)-1-len(launch.Args)])
	result.Notes = append(result.Notes, series.Notes(model.GridEngine)...)
	return result, nil
}

func (r *repetition) check(to model.Amendment) error {
	switch {
	case to.QOS != "":
		return rules.NoQOS(model.GridEngine)
	case r.directives.isYes("-sync") || r.directives.options.Has("-verify"):
		return errors.New("its script has -sync or -verify, so qsub would give no id; submit it yourself")
	case len(r.Tasks) == 0 && r.directives.options.Has("-t"):
		return errors.New("it was one job, and this script makes an array; submit it yourself")
	}
	return nil
}

// chosen is the recorded value, unless the script has its own and has been edited since.
func (r *repetition) chosen(recorded, scripted string) string {
	if r.Edited {
		return cmp.Or(scripted, recorded)
	}
	return cmp.Or(recorded, scripted)
}

// add gives an option a value, unless the script does.
func (r *repetition) add(name, value string) {
	if value != "" && value != r.directives.options[name].Value {
		r.words = append(r.words, name, value)
	}
}

func (r *repetition) addRequests(to model.Amendment) error {
	scripted := map[string]string{}
	request := r.origin.request
	request.hard = slices.Clone(request.hard)
	for _, resource := range r.directives.resources {
		scripted[resource.Name] = resource.Value
		if resource.Line > 0 && r.Edited || request.at(resource.Name) < 0 {
			request.set(resource.Name, resource.Value)
		}
	}
	recorded := strings.TrimSpace(request.environment + " " + r.origin.slots)
	var slots string
	request.environment, slots, _ = strings.Cut(r.chosen(recorded, r.directives.options["-pe"].Value), " ")
	request.slots = cmp.Or(count(slots).Or(0), request.slots)
	if to.CPUs > 1 && request.environment == "" {
		return errors.New("it has no parallel environment, and so one CPU; choose one in its script, with #$ -pe")
	}
	request.setTime(model.RoundUp(to.Time, time.Second))
	if err := cmp.Or(request.setSlots(to.CPUs), request.setGPUs(to.GPUs)); err != nil {
		return err
	}
	request.setMemory(to.Memory)

	var entries []string
	for _, asked := range request.hard {
		if value, isScripted := scripted[asked.Name]; !isScripted || !isSameAmount(asked, value) {
			entries = append(entries, strings.TrimSuffix(asked.Name+"="+asked.Value, "="))
		}
	}
	if len(entries) > 0 {
		r.words = append(r.words, "-l", strings.Join(entries, ","))
	}
	if to.CPUs > 0 {
		slots = strconv.Itoa(to.CPUs)
	}
	if request.environment != "" && request.environment+" "+slots != r.directives.options["-pe"].Value {
		r.words = append(r.words, "-pe", request.environment, slots)
	}
	return nil
}

// isSameAmount sees through the spelling, since the record has a time in seconds.
func isSameAmount(request model.Field, other string) bool {
	if request.Name == "h_rt" || request.Name == "s_rt" {
		return duration(request.Value) == duration(other)
	}
	return request.Value == other
}

func (r *repetition) addQueue(wanted string) {
	scripted := strings.Join(r.directives.lists["-q"], ",")
	if queues := cmp.Or(wanted, r.chosen(r.origin.request.job.Queue, scripted)); queues != scripted {
		r.words = append(r.words, "-q", queues)
	}
}

func (r *repetition) addNames(wantedAccount string) {
	options, request := r.directives.options, r.origin.request
	if name := r.chosen(r.origin.job.Name, options["-N"].Value); name != r.FileName || options.Has("-N") {
		r.add("-N", name)
	}
	accounts := map[string]string{
		"-P": r.chosen(request.job.Account, options["-P"].Value),
		"-A": r.chosen(request.account, options["-A"].Value),
	}
	accounts[request.accountFlag()] = cmp.Or(wantedAccount, accounts[request.accountFlag()])
	r.add("-P", accounts["-P"])
	r.add("-A", accounts["-A"])
}

// addFolder has the job run in the folder that it is submitted from.
func (r *repetition) addFolder() {
	options := r.directives.options
	scripted := pick.If(options.Has("-wd"), r.directives.expanded(options["-wd"]), r.Home)
	if !options.Has("-cwd") && path.Clean(scripted) != r.Dir {
		r.words = append(r.words, "-wd", r.Dir)
	}
}

// series keeps the first array's step for a script that reads it.
func (r *repetition) series(result *script.Resubmission) (script.Series, error) {
	readsStep := script.Mentioned(r.Text, "SGE_TASK_STEPSIZE") != ""
	series, err := script.SeriesOf(r.Tasks, pick.If(readsStep, r.Step, 0), throttleOf(r.Repeat, r.directives))
	variable := script.Mentioned(r.Text, "SGE_TASK_FIRST", "SGE_TASK_LAST")
	losesStep := func(span model.TaskSpan) bool { return pick.If(span.First == span.Last, 1, span.Step) != r.Step }
	if readsStep && slices.ContainsFunc(series.Spans, losesStep) {
		variable = "SGE_TASK_STEPSIZE"
	}
	if variable != "" && len(r.Tasks) > 0 {
		result.Caveat = "its script uses " + variable + ", which is different in an array of only these tasks"
	}
	return series, err
}

// command submits one span of the series or, for no span, a job that is no array.
func (r *repetition) command(launch script.Launch, series script.Series, span int) script.Command {
	var command script.Command
	command.Add("qsub", "-terse")
	command.Add(r.words...)
	if span >= 0 {
		command.Tasks = series.Spans[span : span+1]
		command.Add("-t", command.Tasks.String())
	}
	if span >= 0 && series.Throttle > 0 {
		command.Add("-tc", strconv.Itoa(series.Throttle))
	}
	if span > 0 && series.InTurn {
		command.Add("-hold_jid")
		command.AddPrevious("")
	}
	command.Add(launch.ScriptWord())
	command.Add(launch.Args...)
	return command
}
