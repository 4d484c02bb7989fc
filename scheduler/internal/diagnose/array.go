package diagnose

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// progress says how far a whole array has come.
func (r *report) progress() {
	if r.Past == nil || !r.job.Live() {
		return
	}
	measured, isKnown := r.Past.Measure(backend.ByBase(r.Related)[r.job.Base], model.TimeOf(r.Now))
	if sentences := measured.Sentences(); isKnown && sentences != "" {
		r.say("%s", sentences)
	}
}

// array tells of the waiting tasks that the array's own state does not.
func (r *report) array() {
	if len(r.Parts) < 2 {
		return
	}
	r.waitingTasks()
}

// waitingTasks says which tasks wait for which reason, unless the array's own state has said it of them all.
func (r *report) waitingTasks() {
	type wait struct {
		state model.State
		why   string
	}
	var waits []wait // in the order of their first tasks
	waiting := map[wait]model.TaskSet{}
	for _, part := range slices.SortedFunc(slices.Values(r.Parts), model.CompareIDs) {
		tasks := part.TaskSet()
		if !part.State.Waiting() || len(tasks) == 0 {
			continue
		}
		its := wait{part.State, part.Why}
		if waiting[its] == nil {
			waits = append(waits, its)
		}
		waiting[its] = append(waiting[its], tasks...)
	}
	if len(waits) == 1 && r.job.State.Waiting() {
		return
	}
	for _, its := range waits {
		r.say("%s %s%s.", tasksAre(waiting[its].Sorted()), its.state, prefixed(": ", its.why))
	}
	someAreHeld := slices.ContainsFunc(r.Parts, func(part *model.Job) bool { return part.Cause == model.UserHold })
	if someAreHeld && r.job.Cause != model.UserHold {
		r.advise("Its held tasks stay in the queue until they are released.")
	}
}

func tasksAre(tasks model.TaskSet) string {
	if tasks.Count() == 1 {
		return "Task " + tasks.String() + " is"
	}
	return "Tasks " + tasks.String() + " are"
}
