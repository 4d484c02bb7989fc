package diagnose

import (
	"cmp"
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// countLostTasks takes into an ended array's outcome the tasks that it was submitted with, and that left no trace.
func (c *Case) countLostTasks() {
	if c.Past == nil || len(c.Parts) == 0 || slices.ContainsFunc(c.Parts, (*model.Job).Live) {
		return
	}
	rest := c.Past.Rest(c.Parts)
	at := slices.IndexFunc(rest, func(part *model.Job) bool { return part.Cause == model.Vanished })
	if at < 0 {
		return
	}
	c.Lost = rest[at].TaskSet()
	whole, _ := model.Summarize(append(slices.Clone(c.Parts), rest[at]))
	job := *c.Job
	if job.State == model.Completed {
		job = *job.Vanished()
		job.ExitCode = model.Opt[int]{}
	}
	job.Why, job.Tasks = whole.Why, whole.Tasks
	c.Job = &job
}

// lostTasks tells of the tasks that countLostTasks found.
func (r *report) lostTasks() {
	if len(r.Lost) == 0 {
		if r.Past != nil && !r.job.Live() && !r.Past.Accounted() && !r.Past.Extent.Sure {
			r.say("That counts only the tasks that the queue remembers. Accounting does not tell if others failed.")
		}
		return
	}
	if !r.Past.Accounted() {
		r.say("%s not in the queue, and accounting does not tell how that came about.", tasksAre(r.Lost))
		return
	}
	r.say("%s in neither the queue nor accounting. A task that is cancelled before it starts leaves no record, "+
		"and the record of one that has just ended may be late.", tasksAre(r.Lost))
	if r.job.State == model.Unknown {
		r.advise("If you need %s, look for the output, and submit again what has none.",
			pick.If(r.Lost.Count() == 1, "that task", "those tasks"))
	}
}

// withoutSpentThrottle drops a cause that a scheduler goes on giving after the array has fallen below its cap.
func (c *Case) withoutSpentThrottle(job *model.Job) *model.Job {
	if job.State != model.Pending || job.Cause != model.Throttled {
		return job
	}
	running := 0
	for _, part := range backend.ByBase(c.Related)[job.Base] {
		if part.State.Active() || part.Cause == model.Leaving {
			running += part.Tasks.Or(1)
		}
	}
	if running >= cmp.Or(int(job.Throttle), 1) {
		return job
	}
	freed := *job
	freed.Cause = model.NoCause
	freed.Why = "below its cap on tasks at a time, and waits to be scheduled"
	return &freed
}
