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
		taken := 0
		for size := 0; taken < min(len(jobs), maxJobsInStep) && size < maxArgumentBytes; taken++ {
			for _, id := range idsOf(jobs[taken]) {
				ids, size = append(ids, id), size+len(id)+1
			}
		}
		steps, jobs = append(steps, Step{Args: build(ids), Jobs: jobs[:taken]}), jobs[taken:]
	}
	return steps
}

// Bases lists the distinct base ids of the jobs.
func Bases(jobs []*model.Job) []string {
	var bases []string
	seen := map[string]bool{}
	for _, job := range jobs {
		if !seen[job.Base] {
			seen[job.Base], bases = true, append(bases, job.Base)
		}
	}
	return bases
}

// DetailOf picks the detail that describes the job: its own or, failing that, one of a part that overlaps it.
func DetailOf(job *model.Job, details []model.Detail) (model.Detail, error) {
	best := -1
	for i, detail := range details {
		if detail.Job.Key().Task == job.Key().Task && detail.Job.Base == job.Base {
			best = i
		} else if detail.Job.Overlaps(job) && (best < 0 || details[best].Job.Task != job.Task && details[best].Job.State != job.State) {
			best = i
		}
	}
	if best < 0 {
		return model.Detail{}, ErrGone
	}
	return details[best], nil
}

// Owner is the user whom all the jobs belong to. It is empty if there is no one such user.
func Owner(jobs []*model.Job) string {
	if len(jobs) == 0 || slices.ContainsFunc(jobs, func(job *model.Job) bool { return job.User != jobs[0].User }) {
		return ""
	}
	return jobs[0].User
}

// SpanIDs names a job, and a range one span at a time, for schedulers that take no list of tasks.
func SpanIDs(job *model.Job, withTask func(job *model.Job, task string) string) []string {
	if !job.IsRange() {
		return []string{job.ID}
	}
	spans, _ := model.ParseTasks(job.Task)
	ids := make([]string, len(spans))
	for i, span := range spans {
		ids[i] = withTask(job, span.String())
	}
	return ids
}

// Overlapping is those of the parts that share a task with the job, in a slice of their own.
func Overlapping(job *model.Job, parts []*model.Job) []*model.Job {
	return slices.DeleteFunc(slices.Clone(parts), func(part *model.Job) bool { return !job.Overlaps(part) })
}

// ByBase groups jobs by their base id, which puts the parts of an array together.
func ByBase(jobs []*model.Job) map[string][]*model.Job {
	parts := map[string][]*model.Job{}
	for _, job := range jobs {
		parts[job.Base] = append(parts[job.Base], job)
	}
	return parts
}
