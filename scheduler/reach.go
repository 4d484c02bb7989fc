package scheduler

import (
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// objection says why an action makes no sense for a job, or why this scheduler cannot take it for that job.
func (c *Cluster) objection(action model.Action, job *model.Job) error {
	if err := Objection(action, job); err != nil {
		return err
	}
	return backend.Objection(c.backend, action, job)
}

// aim names a target as the scheduler needs it for the action. Only an array that was chosen whole is named so.
func (c *Cluster) aim(action model.Action, t target) target {
	if t.ofWhole {
		t.job = c.asAllThatWaits(action, t.job)
	}
	return t
}

// asAllThatWaits is for a part that, with the others that are named, makes up all that waits of its array.
// It names them as that, if the scheduler takes the action in no other way.
func (c *Cluster) asAllThatWaits(action model.Action, part *model.Job) *model.Job {
	if !part.InArray() || !part.State.Waiting() || backend.Objection(c.backend, action, part) == nil {
		return part
	}
	all := *part
	all.Shape = model.Unstarted
	return &all
}

// withinReach sorts freshly listed jobs into those that the scheduler can change as asked, and the rest.
func (c *Cluster) withinReach(
	action model.Action, jobs []*model.Job, listed backend.Parts,
) (reached []*model.Job, beyond []Exclusion) {
	allThatWaits := map[string]bool{}
	for base, parts := range backend.ByBase(only(jobs, isWaiting)) {
		allThatWaits[base] = CountTasks(parts) >= CountTasks(only(listed.Of(base), isWaiting))
	}
	for _, job := range jobs {
		if allThatWaits[job.Base] {
			job = c.asAllThatWaits(action, job)
		}
		if err := backend.Objection(c.backend, action, job); err != nil {
			beyond = append(beyond, Exclusion{job, err})
		} else {
			reached = append(reached, job)
		}
	}
	return reached, beyond
}
