package diagnose

import (
	"fmt"
	"strings"
	"time"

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
	case model.OutOfMemory:
		r.outOfMemory()
	case model.NodeFailed:
		r.say("The fault is the cluster's, not the job's%s.", prefixed(": it ran on ", string(job.Hosts)))
		r.adviseOnCluster("Submit it again. If it keeps happening, tell %s.", r.admins())
	case model.Preempted:
		r.adviseOnCluster("Submit it again, to a queue that is not preempted if there is one.")
	case model.LaunchFailed:
		r.adviseOnCluster("The script never ran. Check its folders and submit it again; if that fails too, tell %s.",
			r.admins())
	case model.Vanished:
		r.say("The scheduler has no record of how it ended, so hpcq does not guess.")
		r.advise("Look at its output to see whether it finished.")
	default:
		r.otherEnding()
	}
	if r.Detail.Restarts > 0 {
		r.say("It was started again %s before this.", model.Plural(r.Detail.Restarts, "time"))
	}
	if job.State == model.Completed && job.Shape != model.Whole {
		r.usage()
		r.smallerRequest()
	}
}

func (r *report) otherEnding() {
	job := r.job
	elapsed, timed := job.Elapsed.Get()
	if timed && job.Started.Known() && job.Shape != model.Whole {
		r.say("It ran for %s%s.", model.Span(elapsed), prefixed(" on ", string(job.Hosts)))
	}
	logGaveAdvice := len(r.Next) > 0
	if job.State == model.Failed && !logGaveAdvice {
		r.adviseOnCluster("The program itself stopped. Read its error output, mend the cause, and submit it again.")
	}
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
	asked, known := r.job.Memory.Get()
	if !known {
		r.adviseOnCluster("Submit it again with more memory.")
		return
	}
	if peak, sampled := r.job.PeakMemory.Get(); sampled {
		r.say("It asked for %s, and the highest use that was sampled is %s.", asked, peak)
	} else {
		r.say("It asked for %s.", asked)
	}
	r.adviseOnCluster("Submit it again with more memory, such as %s.", r.memoryFlag(2*asked))
}

// usage compares what the job used with what it asked for.
func (r *report) usage() {
	job := r.job
	var used []string
	if share, known := job.CPUShare(); known {
		used = append(used, fmt.Sprintf("%.0f%% of its %s", 100*share, model.Plural(job.CPUs.Or(1), "CPU")))
	}
	if job.PeakMemory.Known() && job.Memory.Known() {
		used = append(used, fmt.Sprintf("%s of its %s of memory", job.PeakMemory.Or(0), job.Memory.Or(0)))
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
