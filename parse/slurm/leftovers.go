package slurm

import (
	"slices"

	"hpcq/parse/model"
)

// Cancelling the last unstarted tasks of an array by their indexes leaves a record that misnames them.

// arrayKey tells arrays apart in saved output of several clusters.
type arrayKey struct{ cluster, base string }

func arrayOf(job *model.Job) arrayKey { return arrayKey{job.Cluster, job.Base} }

// dropEmptied drops the row in which squeue shows that record as a plain cancelled job, with the array's number.
// Beside the array's tasks it would say that all of them were cancelled.
func dropEmptied(out *model.Listing) {
	looksEmptied := func(job *model.Job) bool { return job.Shape == model.Single && job.State == model.Cancelled }
	hasTasks := map[arrayKey]bool{}
	for _, job := range out.Jobs {
		if looksEmptied(job) {
			hasTasks[arrayOf(job)] = false
		}
	}
	if len(hasTasks) == 0 {
		return
	}
	for _, job := range out.Jobs {
		if _, suspect := hasTasks[arrayOf(job)]; suspect && job.InArray() {
			hasTasks[arrayOf(job)] = true
		}
	}
	isEmptied := func(job *model.Job) bool { return looksEmptied(job) && hasTasks[arrayOf(job)] }
	out.Jobs = slices.DeleteFunc(out.Jobs, isEmptied)
}

// trimEndedRanges takes out of an ended range the tasks that have a record of their own. sacct gives the range as it
// was when it was last stored, with tasks that have since been started or held.
func trimEndedRanges(out *model.Listing) {
	isEndedRange := func(job *model.Job) bool { return job.IsRange() && job.State.Ended() }
	recorded := map[arrayKey]model.TaskSet{}
	for _, job := range out.Jobs {
		if isEndedRange(job) {
			recorded[arrayOf(job)] = nil
		}
	}
	for _, job := range out.Jobs {
		if tasks, wanted := recorded[arrayOf(job)]; wanted && job.Shape == model.Task {
			recorded[arrayOf(job)] = append(tasks, job.TaskSet()...)
		}
	}
	var kept []*model.Job
	for _, job := range out.Jobs {
		if !isEndedRange(job) || trim(job, recorded[arrayOf(job)]) {
			kept = append(kept, job)
		}
	}
	out.Jobs = kept
}

// trim takes tasks out of a range, and reports whether any are left.
func trim(job *model.Job, others model.TaskSet) bool {
	tasks := job.TaskSet()
	rest := tasks.Without(others)
	if rest.Count() == tasks.Count() {
		return true
	}
	if len(rest) > 0 {
		*job = *job.WithTasks(rest)
	}
	return len(rest) > 0
}
