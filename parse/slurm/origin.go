package slurm

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
)

// OriginFormat is the argument of sacct -o whose output ReadOrigin reads. It needs Slurm 21.08.
const OriginFormat = "JobID,Submit,ReqTRES,Constraints,Reservation,SubmitLine"

// origin is a job's command line, beside its record.
type origin struct {
	job     *model.Job
	line    SubmitLine // without a Program if none was recorded
	asked   tres
	cluster string // to submit to; empty for the host's own

	constraint, reservation string
}

// UnrecordedOrigin is that of a job whose command line is not known.
func UnrecordedOrigin(job *model.Job, cluster string) script.Origin {
	return &origin{job: job, cluster: cluster}
}

// ReadOrigin reads the output of sacct --parsable --delimiter with OriginFormat, for a job or one task of an array.
func ReadOrigin(r io.Reader, sep Separator, job *model.Job, cluster string) (script.Origin, error) {
	found := &origin{job: job, cluster: cluster}
	rows := delimited{sep: sep, end: "\n", width: 6, asText: copied}
	err := rows.read(r, &model.Listing{}, func(cells []string) error {
		id, submitted, asked, line := cells[0], text.Time(cells[1], time.UTC), cells[2], cells[5]
		isOlderJob := job.Submitted.Since(submitted).Or(0) > model.NumberLasts
		if model.BaseOf(id) != job.Base || isOlderJob {
			return nil
		}
		if id == job.ID {
			found.asked = readTRES(asked)
			found.constraint = present(cells[3])
			found.reservation = present(cells[4])
		}
		if line != "" {
			found.line = ReadSubmitLine(line, found.recorded())
		}
		return nil
	})
	if program := found.line.Program; err == nil && program != "" && !found.line.IsBatch() {
		return nil, fmt.Errorf("it was started with %s, and hpcq runs only batch jobs again", script.Clip(program))
	}
	return found, err
}

func (o *origin) Asks() model.Amendment {
	asks := model.Amendment{
		Time: o.job.Limit.Or(0), Memory: o.asked.memory.Or(0), CPUs: o.asked.cpus.Or(0),
		Queue: o.job.Queue, QOS: o.job.QOS, Account: o.job.Account,
	}
	if o.asked.gpus.count > 0 {
		asks.GPUs = model.Some(o.asked.gpus.count)
	}
	return asks
}

// wrapEndingAt takes what follows the command for sbatch's own options.
func (o *origin) wrapEndingAt(line SubmitLine, command string) SubmitLine {
	rest, follows := strings.CutPrefix(line.Wrap, command+" ")
	options, areOptions := o.optionsIn(rest)
	if !follows || !areOptions {
		return line
	}
	return SubmitLine{Program: line.Program, Options: slices.Concat(line.Options, options), Wrap: command}
}

// optionsIn reads words that sbatch could all have taken as its own. It is false for any others.
func (o *origin) optionsIn(words string) ([]script.Option, bool) {
	line := o.readOn(nil, words)
	for line.Script != "" && len(line.Options) > 0 && !line.InDoubt(LineOptions) {
		if !slices.Contains(spacedOptions, line.lastOption()) {
			break
		}
		line = o.pastScript(line)
	}
	isRefused := func(option script.Option) bool {
		known, isKnown := longOptions[option.Name]
		lacksValue := known.value == takesValue && option.Value == ""
		return !isKnown || lacksValue || !checkValue(option, new(script.Findings))
	}
	isAllRead := len(line.Options) > 0 && line.Script == "" && len(line.Doubts) == 0
	return line.Options, isAllRead && !slices.ContainsFunc(line.Options, isRefused)
}

// surelyWrapped is the start of what follows --wrap, up to where sbatch's own options may begin.
func (o *origin) surelyWrapped(wrap string) string {
	words := strings.Split(wrap, " ")
	for i := max(1, len(words)-maxValueWords); i < len(words); i++ {
		if _, areOptions := o.optionsIn(strings.Join(words[i:], " ")); areOptions {
			return strings.Join(words[:i], " ")
		}
	}
	return wrap
}

func (o *origin) Launch(given script.Given) script.Launch {
	line, unsettled := o.reading(given)
	dir, dirIsSure := line.submittedFrom(o.job.WorkDir)
	launch := script.Launch{Dir: dir, Script: line.Script, Args: line.Arguments}
	switch {
	case line.Program == "":
		launch.ScriptDoubt = "Slurm has no record of its command line"
		launch.ArgsUnrecorded = true
	case line.Wrap != "" && given.Script == "":
		return o.wrapLaunch(dir, line, given)
	case line.Script == "":
		launch.ScriptDoubt = "its script was piped to sbatch"
	case !dirIsSure && !path.IsAbs(line.Script):
		launch.Script = ""
		launch.ScriptDoubt = "it had --chdir, and Slurm does not keep the folder that its script was named from"
	case unsettled != nil:
		launch.Script = ""
		launch.ScriptDoubt = unsettled.Error()
	case line.InDoubt(LineScript), line.mayHaveCutValue():
		launch.ScriptDoubt = "its command line has lost its quotes, and does not show which word is the script"
	}
	switch {
	case hasUnreadRest(line, given):
		launch.Args = nil
		launch.ArgsDoubt = "its command line does not show where the script's arguments start"
	case line.InDoubt(LineArguments):
		launch.ArgsDoubt = "Slurm has dropped their quotes, so several may have been one"
	}
	return launch.With(given)
}

// hasUnreadRest reports whether the words after a doubtful script may be options, and no answer has settled that.
func hasUnreadRest(line SubmitLine, given script.Given) bool {
	return line.InDoubt(LineScript) && given.Script != "" && path.Base(given.Script) != path.Base(line.Script)
}

func (o *origin) wrapLaunch(dir string, line SubmitLine, given script.Given) script.Launch {
	launch := script.Launch{Dir: dir, Command: o.surelyWrapped(line.Wrap)}
	switch {
	case len(given.Args) > 0:
		launch.Command = strings.Join(given.Args, " ")
	case launch.Command != line.Wrap:
		launch.Args = []string{launch.Command}
		launch.ArgsDoubt = "Slurm has dropped the quotes of --wrap, so the options after it may be the command's own"
	}
	return launch.With(script.Given{Dir: given.Dir})
}

var errUnreadableLine = errors.New("its command line has lost its quotes, and cannot be read; submit it yourself")

// checkReadable fails for a line of which the reader has passed over a word.
func checkReadable(line SubmitLine) error {
	isPlugins := func(option script.Option) bool {
		_, isKnown := longOptions[option.Name]
		return !isKnown
	}
	if line.InDoubt(LineOptions) && line.Wrap == "" && !slices.ContainsFunc(line.Options, isPlugins) {
		return errUnreadableLine
	}
	return nil
}

// RequeueTerms reads, from one of ReadRecords, the throttle of a job's array and why the job cannot be requeued.
func RequeueTerms(record rules.Record) (throttle int, objection error) {
	request, _ := record.(shownRequest)
	throttle = text.Int(request.shown.get("ArrayTaskThrottle")).Or(0)
	switch {
	case request.shown.get("BatchFlag") == "0":
		return throttle, errors.New("it is not a batch job")
	case request.shown.get("Requeue") == "0":
		return throttle, errors.New("it has --no-requeue, or the site requeues no jobs")
	}
	return throttle, nil
}
