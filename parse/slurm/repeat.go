package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// ownOptions bear only on sbatch itself, or on where hpcq sends it.
var ownOptions = []string{"parsable", "quiet", "verbose", "wait", "clusters"}

// repetition is a command line being put together.
type repetition struct {
	script.Repeat
	line       script.Options
	directives script.Options
	result     script.Resubmission
}

func (r *repetition) note(sentence string) { r.result.Notes = append(r.result.Notes, sentence) }

// inEffect is the options that would win.
func (r *repetition) inEffect() script.Options { return laidOver(r.directives, r.line) }

func (o *origin) Repeat(again script.Repeat) (script.Resubmission, error) {
	line, unsettled := o.reading(again.Given)
	if unsettled != nil {
		const next = "give the script and the arguments that it had, or submit it yourself"
		return script.Resubmission{}, fmt.Errorf("%w; %s", unsettled, next)
	}
	launch := o.Launch(again.Given)
	components := componentWords(again.Text, new(script.Findings))
	reader := optionReader{words: components[0], options: script.Options{}, findings: new(script.Findings)}
	reader.read()
	// What the environment would set is spelled out, so that the command shows all of the request.
	r := repetition{Repeat: again, directives: reader.options, line: environmentOptions(again.Env)}
	for _, option := range line.Options {
		r.line = laidOver(r.line, script.Options{option.Name: option})
	}
	r.line.Drop(ownOptions...)
	err := cmp.Or(checkReadable(line), r.checkDirectives(len(components)), r.amend(again.Wish.Amendment))
	if err != nil {
		return script.Resubmission{}, err
	}
	r.restate(o)
	r.dropWaits()
	r.setTasks(again.Throttle)
	r.setFolder(o, line)
	losesWrapsEnd := launch.Command != line.Wrap && o.surelyWrapped(line.Wrap) != line.Wrap
	switch {
	case line.Program == "":
		r.note("Slurm has no record of its command line, so other options that were given there are lost.")
	case hasUnreadRest(line, again.Given) || losesWrapsEnd:
		r.note("The end of its command line cannot be read, so any options that were given there are lost.")
	}

	again.Wish = model.Wish{}
	r.result.Job = readScript(again.Submission, r.line)
	r.line.Set("clusters", o.cluster)
	r.result.Commands = []script.Command{r.command(launch)}
	r.result.Overwrites = r.overwrites(launch.Dir)
	return r.result, nil
}

func (r *repetition) checkDirectives(components int) error {
	switch {
	case components > 1:
		return errors.New("its script makes a heterogeneous job; submit it yourself")
	case r.directives.Has("wait", "quiet", "test-only"):
		return errors.New("its script has --wait, --quiet or --test-only, so it would get no id; submit it yourself")
	case len(r.Tasks) == 0 && r.inEffect().Has("array"):
		return errors.New("it was one job, and its script now makes an array; submit it yourself")
	}
	return nil
}

// restate sees to what the record has, and may have come from a variable of that day.
// A reservation is not asked for again, since Slurm puts jobs in some by itself.
func (r *repetition) restate(o *origin) {
	options := r.inEffect()
	if !options.Has("constraint", "prefer") && o.constraint != "" {
		if r.Edited {
			r.note("It had --constraint=" + o.constraint + ", which neither its script nor this command asks for.")
		} else {
			r.line.Set("constraint", o.constraint)
		}
	}
	if !options.Has("reservation") && o.reservation != "" {
		r.note("It ran in the reservation " + o.reservation + ", which neither its script nor this command asks for.")
	}
}

// dropWaits leaves out what the first run has already waited for. Slurm refuses a dependency that it has forgotten.
func (r *repetition) dropWaits() {
	spent := []string{"hold"}
	if r.Began() {
		spent = append(spent, "begin")
	}
	if r.Began() && r.line["dependency"].Value != "singleton" {
		spent = append(spent, "dependency")
	}
	for _, name := range spent {
		if !r.line.Has(name) {
			continue
		}
		r.note(optionWord(name, r.line[name].Value) + " is left out, since it was for the first run.")
		staysSingle := name == "dependency" && strings.Contains(r.line[name].Value, "singleton")
		r.line.Drop(name)
		if staysSingle {
			r.line.Set(name, "singleton")
		}
	}
}

func (r *repetition) setTasks(knownThrottle int) {
	if len(r.Tasks) == 0 {
		return
	}
	first, throttle, _ := strings.Cut(r.inEffect()["array"].Value, "%")
	if knownThrottle > 0 {
		throttle = strconv.Itoa(knownThrottle)
	}
	r.line.Set("array", strings.TrimSuffix(r.Tasks.String()+"%"+strings.Trim(throttle, "]"), "%"))
	all, _ := model.ParseTasks(strings.Trim(first, "[]"))
	variable := script.Mentioned(r.Text,
		"SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_MAX", "SLURM_ARRAY_TASK_MIN", "SLURM_ARRAY_TASK_STEP")
	if variable != "" && all.Sorted().String() != r.Tasks.String() {
		r.result.Caveat = "its script uses " + variable + ", which is different in an array of only these tasks"
	}
}

// setFolder names the working directory in full wherever a --chdir could lead to another than the one that is shown.
func (r *repetition) setFolder(o *origin, line SubmitLine) {
	chdir := r.inEffect()["chdir"]
	_, dirIsSure := line.submittedFrom(o.job.WorkDir)
	switch {
	case chdir.Name == "":
		return
	case r.Given.Dir != "":
		r.line.Set("chdir", r.Dir)
	case !dirIsSure || !r.line.Has("chdir") && !path.IsAbs(chdir.Value):
		r.line.Set("chdir", o.job.WorkDir)
	}
	isGuess := r.Given.Dir == "" && (!dirIsSure || chdir.Line > 0)
	if isGuess && script.Mentioned(r.Text, "SLURM_SUBMIT_DIR") != "" {
		r.note("Its script uses SLURM_SUBMIT_DIR, which is now " + r.Dir + ", and may have been another folder.")
	}
}

func (r *repetition) command(launch script.Launch) script.Command {
	command := script.Command{Tasks: r.Tasks}
	command.Add("sbatch", "--parsable")
	for _, name := range slices.Sorted(maps.Keys(r.line)) {
		if name == "export" {
			command.AddVariables("--export=", r.line[name].Value)
		} else {
			command.Add(optionWord(name, r.line[name].Value))
		}
	}
	if launch.Command != "" {
		command.Add("--wrap=" + launch.Command)
		return command
	}
	command.Add(launch.ScriptWord())
	command.Add(launch.Args...)
	return command
}

var namesTheJob = lazy.Compile(`%\d*[AJj]`)

// overwrites finds the output files whose names do not have the job's id in them.
func (r *repetition) overwrites(dir string) []string {
	options := r.inEffect()
	if options["open-mode"].Value == "append" {
		return nil
	}
	var files []string
	for _, pattern := range []string{options["output"].Value, options["error"].Value} {
		if pattern == "" || strings.EqualFold(pattern, noFile) || namesTheJob.MatchString(pattern) {
			continue
		}
		for _, ended := range r.Ended {
			job := *ended
			job.Name = r.result.Job.Name
			job.WorkDir = script.Within(dir, cmp.Or(options["chdir"].Value, dir))
			files = append(files, outputPath(&job, job.Base, pattern))
		}
	}
	return files
}
