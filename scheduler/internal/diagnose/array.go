package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// array tells of the tasks that the array's own state does not.
func (r *report) array() {
	if len(r.Parts) < 2 {
		return
	}
	if r.job.State.Active() {
		r.waitingTasks()
		r.quoteLog()
	}
	r.failedTasks()
}

func (r *report) waitingTasks() {
	for _, part := range r.Parts {
		if part.IsRange() && part.State.Waiting() {
			r.say("Tasks %s are %s: %s.", part.Task, part.State, part.Why)
		}
	}
}

// failedTasks groups the failed tasks by their reason, each with the range to submit again.
func (r *report) failedTasks() {
	var reasons []string // in the order of their first tasks
	failed := map[string]model.TaskSet{}
	for _, part := range slices.SortedFunc(slices.Values(r.Parts), model.CompareIDs) {
		if part.State != model.Failed || part.Shape != model.Task {
			continue
		}
		task, valid := model.ParseTasks(part.Task)
		if !valid {
			continue
		}
		reason := cmp.Or(part.Why, "failed")
		if failed[reason] == nil {
			reasons = append(reasons, reason)
		}
		failed[reason] = failed[reason].Append(task[0].First)
	}
	for _, reason := range reasons {
		tasks := failed[reason]
		flags := strings.Join(r.arrayFlags(tasks), ", then ")
		r.say("%s failed, %s: submit again with %s", model.Plural(tasks.Count(), "task"), reason, flags)
	}
}
