package backend

import (
	"slices"

	"hpcq/parse/model"
)

const (
	// Far below the kernel's limits, which are 128 KiB for one argument and 2 MiB for all.
	maxArgumentBytes = 100_000
	// A busy controller takes only dozens of cancels a second, and a step must end within its timeout.
	maxJobsInStep = 1000
)

// Batch spreads jobs over as few steps as those limits allow. build makes a command from the ids of some of them.
func Batch(jobs []*model.Job, idsOf func(*model.Job) []string, build func(ids []string) []string) []Step {
	var steps []Step
	for len(jobs) > 0 {
		var ids []string
		taken, size := 0, 0
		for taken < min(len(jobs), maxJobsInStep) && size < maxArgumentBytes {
			for _, id := range idsOf(jobs[taken]) {
				ids = append(ids, id)
				size += len(id) + 1
			}
			taken++
		}
		steps = append(steps, Step{Args: build(ids), Jobs: jobs[:taken]})
		jobs = jobs[taken:]
	}
	return steps
}

// Followed builds, for Batch, a command that ends in the ids.
func Followed(command ...string) func(ids []string) []string {
	return func(ids []string) []string { return slices.Concat(command, ids) }
}

// OwnID names a job as a user would.
func OwnID(job *model.Job) []string { return []string{job.ID} }

// BaseID names the whole of the array that a job is part of, by its number.
func BaseID(job *model.Job) []string { return []string{job.Base} }

// SpanIDs names a job, and a range one span at a time, for schedulers that take no list of tasks.
func SpanIDs(job *model.Job, withTask func(job *model.Job, task string) string) []string {
	if !job.IsRange() {
		return OwnID(job)
	}
	spans, _ := model.ParseTasks(job.Task)
	ids := make([]string, len(spans))
	for i, span := range spans {
		ids[i] = withTask(job, span.String())
	}
	return ids
}
