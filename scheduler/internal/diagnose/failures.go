package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// failedTasks groups the failed tasks by their cause, each with the range to submit again.
func (r *report) failedTasks() {
	groupOf := map[string]int{}
	for _, part := range slices.SortedFunc(slices.Values(r.Parts), model.CompareIDs) {
		task, valid := model.ParseTasks(part.Task)
		if part.State != model.Failed || part.Shape != model.Task || !valid {
			continue
		}
		cause := cmp.Or(part.Why, "failed")
		if _, seen := groupOf[cause]; !seen {
			groupOf[cause] = len(r.Failures)
			r.Failures = append(r.Failures, model.Failure{Cause: cause, Sample: part})
		}
		group := &r.Failures[groupOf[cause]]
		group.Tasks = group.Tasks.Append(task[0].First)
	}
	for _, group := range r.Failures {
		flags := strings.Join(r.arrayFlags(group.Tasks), ", then ")
		again := r.Place.Locate("submit again")
		r.say("%s failed, %s: %s with %s", model.Plural(group.Tasks.Count(), "task"), group.Cause, again, flags)
	}
}
