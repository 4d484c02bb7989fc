package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
)

func (r *report) ended() {
	job := r.job
	elapsed := model.Span(job.Elapsed.Or(0))
	hinted := r.readLog()
	switch job.Cause {
	case model.BadWorkDir, model.BadOutput:
		r.badPath()
	case model.OutOfTime:
		if limit, ok := job.Limit.Get(); ok {
			r.say("It was stopped after %s; its limit was %s.", elapsed, model.Span(limit))
			r.advise("Submit it again with more time, such as "+r.dialect.time+", or have it save its progress.", model.Clock(2*limit))
		} else {
			r.advise("Submit it again with a longer time limit.")
		}
	case model.OutOfMemory:
		r.outOfMemory()
	case model.NodeFailed:
		r.say("The fault is the cluster's, not the job's%s.", strings.TrimSuffix(": it ran on "+string(job.Hosts), ": it ran on "))
		r.advise("Submit it again. If it keeps happening, tell %s.", r.admins())
	case model.Preempted:
		r.advise("Submit it again, to a queue that is not preempted if there is one.")
	case model.LaunchFailed:
		r.advise("The script never ran. Check its folders and submit it again; if that fails too, tell %s.", r.admins())
	case model.Vanished:
		r.say("The scheduler has no record of how it ended, so hpcq does not guess.")
		r.advise("Look at its output to see whether it finished.")
	default:
		if job.Started.Known() && job.Elapsed.Known() && job.Shape != model.Whole {
			r.say("It ran for %s%s.", elapsed, strings.TrimSuffix(" on "+string(job.Hosts), " on "))
		}
		if job.State == model.Failed && !hinted {
			r.advise("The program itself stopped. Read its error output, mend the cause, and submit it again.")
		}
	}
	if r.Detail.Restarts > 0 {
		r.say("It was started again %s before this.", model.Plural(r.Detail.Restarts, "time"))
	}
	if job.State == model.Completed && job.Shape != model.Whole {
		r.usage()
	}
}

func (r *report) outOfMemory() {
	asked, known := r.job.Memory.Get()
	if !known {
		r.advise("Submit it again with more memory.")
		return
	}
	if peak, ok := r.job.PeakMemory.Get(); ok {
		r.say("It asked for %s, and the highest use that was sampled is %s.", asked, peak)
	} else {
		r.say("It asked for %s.", asked)
	}
	r.advise("Submit it again with more memory, such as "+r.dialect.memory+".", r.memoryFlag(2*asked))
}

// memoryFlag rounds a job's memory up to whole units, divided as the scheduler's flag wants it.
func (r *report) memoryFlag(total model.Bytes) string {
	parts := r.job.Nodes.Or(1)
	if r.job.Scheduler == model.GridEngine {
		parts = r.job.CPUs.Or(1)
	}
	each := total / model.Bytes(max(1, parts))
	if each >= model.GiB {
		return fmt.Sprintf("%dG", (each+model.GiB-1)/model.GiB)
	}
	return fmt.Sprintf("%dM", (each+model.MiB-1)/model.MiB)
}

func (r *report) usage() {
	job := r.job
	var used, flags []string
	if share, ok := job.CPUShare(); ok {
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
	enough := job.Enough()
	if enough.CPUs > 0 {
		flags = append(flags, model.Plural(enough.CPUs, "CPU"))
	}
	if enough.Memory > 0 {
		flags = append(flags, fmt.Sprintf(r.dialect.memory, r.memoryFlag(enough.Memory)))
	}
	if enough.Time > 0 {
		flags = append(flags, fmt.Sprintf(r.dialect.time, model.Clock(enough.Time.Round(time.Minute))))
	}
	if len(flags) > 0 {
		r.advise("A job like it would probably start sooner with %s.", strings.Join(flags, " and "))
	}
}

// array groups the failed tasks by cause, each with the range to submit again.
func (r *report) array() {
	if len(r.Parts) < 2 {
		return
	}
	if r.job.State.Active() {
		for _, part := range r.Parts {
			if part.IsRange() && part.State.Waiting() {
				r.say("Tasks %s are %s: %s.", part.Task, part.State, part.Why)
			}
		}
		r.readLog()
	}
	parts := slices.SortedFunc(slices.Values(r.Parts), model.CompareIDs)
	var causes []string
	failed := map[string]model.TaskSet{}
	for _, part := range parts {
		if index, ok := model.ParseTasks(part.Task); ok && part.State == model.Failed && part.Shape == model.Task {
			cause := cmp.Or(part.Why, "failed")
			if failed[cause] == nil {
				causes = append(causes, cause)
			}
			failed[cause] = failed[cause].Append(index[0].First)
		}
	}
	for _, cause := range causes {
		tasks := failed[cause]
		flags := []string{fmt.Sprintf(r.dialect.array, tasks)}
		// These take one range for each submission.
		if r.job.Scheduler == model.GridEngine || r.job.Scheduler == model.PBS {
			flags = nil
			for _, span := range tasks {
				flags = append(flags, fmt.Sprintf(r.dialect.array, span))
			}
		}
		r.say("%s failed, %s: submit again with %s", model.Plural(tasks.Count(), "task"), cause, strings.Join(flags, ", then "))
	}
}
