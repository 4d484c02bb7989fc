package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

func (r *report) ended() {
	job := r.job
	r.quoteLog()
	switch job.Cause {
	case model.BadWorkDir, model.BadOutput:
		r.badPath()
	case model.OutOfTime:
		r.outOfTime()
	case model.OutOfSoftTime:
		r.timeRun()
		r.adviseOnCluster("Submit it again with both its soft and its hard time limit raised, " +
			"or have it catch the warning signal and save its progress.")
	case model.OutOfMemory:
		r.outOfMemory()
	case model.OverLimit:
		r.overLimit()
	case model.ReservationEnded:
		r.timeRun()
		r.adviseOnCluster("A longer time limit would not help. " +
			"Submit it again outside the reservation, or in one that lasts long enough.")
	case model.Rejected:
		r.say("It never ran.")
		r.adviseOnCluster("Change what the scheduler objected to in its request, and submit it again.")
	case model.BadShell:
		r.badShell()
	case model.NodeFailed:
		r.say("The fault is the cluster's, not the job's%s.", prefixed(": it ran on ", string(job.Hosts)))
		r.adviseOnCluster("Submit it again. If it keeps happening, tell %s.", r.admins())
	case model.Preempted:
		r.adviseOnCluster("Submit it again, to a queue that is not preempted if there is one.")
	case model.LaunchFailed:
		r.adviseOnCluster("The script never ran. Check its folders and submit it again; if that fails too, tell %s.",
			r.admins())
	case model.Vanished:
		what := pick.If(job.Shape == model.Whole, "every part of it", "it")
		mayHaveRecord := r.Pasted != nil && !r.Pasted.HasRecord && job.Shape != model.Whole
		if !mayHaveRecord {
			r.say("The scheduler has no record of how %s ended, so hpcq does not guess.", what)
		}
		r.advise("Look at its output to see whether it finished.")
	default:
		r.otherEnding()
	}
	if job.State == model.Completed && job.Shape != model.Whole {
		r.usage()
		r.smallerRequest()
	}
}

func (r *report) badShell() {
	r.adviseOnCluster("The script never ran. Name a shell that the nodes have, "+
		"in its #! line and with %s /bin/bash, and submit it again. Windows line endings spoil that name too.",
		r.flags.Shell)
}

// neverRan is false where the record has too little to tell.
func neverRan(job *model.Job) bool {
	hasNoRun := !job.Started.Known() && job.Hosts == "" && job.Elapsed == model.Some[time.Duration](0)
	hasNoExit := !job.ExitCode.Known() && !job.Signal.Known()
	return job.Cause == model.Rejected || job.Cause == model.BadShell || job.Ended.Known() && hasNoRun && hasNoExit
}

func (r *report) timeRun() {
	job := r.job
	elapsed, timed := job.Elapsed.Get()
	if timed && job.Started.Known() && job.Shape != model.Whole {
		r.say("It ran for %s%s.", model.Span(elapsed), prefixed(" on ", string(job.Hosts)))
	}
}

func (r *report) otherEnding() {
	job := r.job
	r.timeRun()
	// Exit 1 and 2 are so much more common than 129 and 130 that the doubt would only distract.
	if code := job.ExitCode.Or(0); job.ExitMayBeHigher && code > 2 && job.Shape != model.Whole {
		r.say("Accounting shows exit %d as %d, so it may have been either.", code+model.SignalExit, code)
	}
	if job.State == model.Cancelled && !job.Started.Known() {
		r.conditions()
	}
	logGaveAdvice := len(r.Next) > 0
	switch {
	case job.State != model.Failed || logGaveAdvice:
	case neverRan(job):
		r.say("It never ran.")
	default:
		r.adviseOnCluster("%s", adviceOnExit(job))
	}
}

// adviceOnExit is for a failure of which only the exit code or the signal is known.
func adviceOnExit(job *model.Job) string {
	const (
		mendIt     = "Read its error output, mend the cause, and submit it again."
		killed     = 9
		lastSignal = 31
	)
	signal := job.Signal.Or(0)
	if signal == 0 {
		signal = job.ExitCode.Or(0) - model.SignalExit
	}
	crashes := []int{4, 6, 7, 8, 11} // illegal instruction, abort, bus error, arithmetic error, segmentation fault
	switch {
	case signal == killed:
		return "It looks as if it was killed from outside, most often for using too much memory. " +
			"Read its error output, and if that shows no other cause, submit it again with more memory."
	case slices.Contains(crashes, signal):
		return "It looks as if the program crashed. " + mendIt
	case job.Signal.Or(0) > 0 || signal > 0 && signal <= lastSignal:
		return "It looks as if a signal ended it. Its error output may show what sent that."
	case job.ExitMayBeHigher && job.ExitCode.Or(0) > 2:
		return mendIt // a signal may have ended it
	}
	return "The program itself stopped. " + mendIt
}

// conditions tells on what outcome of other jobs a job that never ran depended.
func (r *report) conditions() {
	for _, dependency := range firstFew(r.job.Depends.List(), maxConditions) {
		switch dependency.Kind {
		case "afterok":
			r.say("It was to run only if job %s succeeded.", dependency.ID)
		case "afternotok":
			r.say("It was to run only if job %s failed.", dependency.ID)
		}
	}
}

const maxConditions = 4

func (r *report) overLimit() {
	r.timeRun()
	if logGaveAdvice := len(r.Next) > 0; logGaveAdvice {
		return
	}
	if r.job.LimitKind == model.BudgetLimit {
		r.advise("A longer time limit would not help. A budget of its account or QOS stops running jobs when it "+
			"is spent: look at your limits, and ask %s for more before you submit it again.", r.admins())
		return
	}
	r.usage()
	r.adviseOnCluster("The scheduler stopped it. Set its use against what it asked for, and against the limits " +
		"of its queue and account, before you submit it again.")
}

func (r *report) outOfTime() {
	limit, known := r.job.Limit.Get()
	if !known {
		r.adviseOnCluster("Submit it again with a longer time limit.")
		return
	}
	r.say("It was stopped after %s; its limit was %s.", model.Span(r.job.Elapsed.Or(0)), model.Span(limit))
	r.adviseOnCluster("Submit it again with more time, such as %s, or have it save its progress.", r.timeFlag(2*limit))
}

func (r *report) outOfMemory() {
	overrun := r.job.MemoryOverrun()
	asked, isKnown := overrun.Limit.Get()
	peak, sampled := overrun.Peak.Get()
	request := asked.String() + prefixed(" of ", overrun.Resource)
	switch {
	case isKnown && sampled:
		r.say("It asked for %s, and the highest use that was sampled is %s%s.", request, peak, r.ofOneTask())
	case isKnown:
		r.say("It asked for %s.", request)
	case sampled:
		r.say("The highest use that was sampled is %s%s.", peak, r.ofOneTask())
	}
	r.adviseOnCluster("Submit it again with more memory%s.", prefixed(", such as ", r.moreMemoryFlag()))
}

// ofOneTask follows a peak that may be short of the job's.
func (r *report) ofOneTask() string {
	return pick.If(r.job.PeakIsOfOneTask, " in its largest task", "")
}

// usage compares what the job used with what it asked for.
func (r *report) usage() {
	job := r.job
	var used []string
	if share, known := job.CPUShare(); known {
		used = append(used, fmt.Sprintf("%.0f%% of its %s", 100*share, model.Plural(job.CPUs.Or(1), "CPU")))
	}
	if job.PeakMemory.Known() && job.Memory.Known() {
		memory := fmt.Sprintf("%s of its %s of memory", job.PeakMemory.Or(0), job.Memory.Or(0))
		used = append(used, memory+r.ofOneTask())
	}
	if job.Elapsed.Known() && job.Limit.Known() {
		used = append(used, model.Span(job.Elapsed.Or(0))+" of its "+model.Span(job.Limit.Or(0)))
	}
	if len(used) > 0 {
		r.say("It used %s.", strings.Join(used, ", "))
	}
}

// smallerRequest suggests what would have been enough.
func (r *report) smallerRequest() {
	enough := r.job.Enough()
	var changes []string
	if enough.CPUs > 0 {
		changes = append(changes, model.Plural(enough.CPUs, "CPU"))
	}
	if enough.Memory > 0 {
		changes = append(changes, r.memoryFlag(enough.Memory))
	}
	if enough.Time > 0 {
		changes = append(changes, r.timeFlag(enough.Time.Round(time.Minute)))
	}
	if len(changes) > 0 {
		r.adviseOnCluster("A job like it would probably start sooner with %s.", strings.Join(changes, " and "))
	}
}
