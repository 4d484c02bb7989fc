package diagnose

import (
	"errors"
	"fmt"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/jobless"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/logcause"
)

// quoteLog quotes the lines of the job's output that give away the cause, and advises; or else the last lines.
func (r *report) quoteLog() {
	found, isKnown := logcause.FindFor(r.job, r.Stderr, r.Stdout)
	r.Log = found.Lines
	if r.IDIsFromLog {
		r.say("Its id is taken from the log in the message.")
	}
	switch {
	case isKnown:
		r.adviseOnCluster("%s", found.Advice(r.logFlags()))
	case len(found.Lines) > 0 && logcause.MayExplain(r.job):
		r.say("%s.", noCause(found))
	}
}

func noCause(found logcause.Finding) string {
	const words = "hpcq recognises no cause at the end of the log"
	if found.Passed == "" {
		return words
	}
	return fmt.Sprintf("%s. It has an error, %q, but that may not be what ended the job", words, found.Passed)
}

// logFlags are the flags that a next step from a log may name.
func (r *report) logFlags() logcause.Flags {
	if r.job.Scheduler == 0 {
		return logcause.Flags{Bash: "-S /bin/bash in Grid Engine or PBS"}
	}
	words := kinds.Of(r.job.Scheduler).Logs
	flags := logcause.Flags{
		MoreMemory: fmt.Sprintf(r.flags.Memory, "<n>G"),
		MoreTime:   fmt.Sprintf(r.flags.Time, "HH:MM:SS"),
		OneGPU:     r.gpusFlag(1),
		Tasks:      words.Tasks,
		AvoidNode:  words.AvoidNode,
		StartHere:  words.StartHere,
	}
	if r.flags.Shell != "" {
		flags.Bash = r.flags.Shell + " /bin/bash"
	}
	if r.job.Memory.Known() {
		flags.MoreMemory = r.moreMemoryFlag()
	}
	if limit, known := r.job.Limit.Get(); known {
		flags.MoreTime = r.timeFlag(2 * limit)
	}
	return flags
}

// ExplainLog explains a log with no job to go with it, if its cause is recognised.
// Where the scheduler is not given, the log may show it.
func ExplainLog(log string, scheduler model.Scheduler) (model.Diagnosis, error) {
	found, isKnown := logcause.Find(log, "")
	if !isKnown {
		return model.Diagnosis{}, errors.New(noCause(found))
	}
	for _, kind := range kinds.All {
		if scheduler == 0 && kind.Logs.Sign != nil && kind.Logs.Sign.MatchString(log) {
			scheduler = kind.Scheduler
		}
	}
	r := &report{Case: &Case{}, job: &model.Job{Scheduler: scheduler}, flags: kinds.Of(scheduler).Flags}
	r.Summary = "The log ends in an error: " + found.Cause
	r.say("This is from the log alone. The scheduler's record of the job may say more.")
	r.Log = found.Lines
	r.advise("%s", found.Advice(r.logFlags()))
	return r.Diagnosis, nil
}

// unexplainedLog quotes the end of a log that was sent, and whose error is not known.
func (r *report) unexplainedLog(log jobless.Log) {
	found, _ := logcause.Find(log.Text, "")
	r.say("%s.", noCause(found))
	r.Log = found.Lines
}
