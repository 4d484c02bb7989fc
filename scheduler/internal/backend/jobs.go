package backend

import (
	"slices"

	"hpcq/parse/model"
)

// Bases lists the distinct base ids of the jobs.
func Bases(jobs []*model.Job) []string {
	var bases []string
	seen := map[string]bool{}
	for _, job := range jobs {
		if !seen[job.Base] {
			seen[job.Base] = true
			bases = append(bases, job.Base)
		}
	}
	return bases
}

// DetailOf picks the detail that describes the job: its own or, failing that, one of a part that overlaps it.
func DetailOf(job *model.Job, details []model.Detail) (model.Detail, error) {
	var best *model.Detail
	for i, detail := range details {
		isOwn := detail.Job.Base == job.Base && detail.Job.Key().Task == job.Key().Task
		bestIsClose := best != nil && (best.Job.Task == job.Task || best.Job.State == job.State)
		if isOwn || detail.Job.Overlaps(job) && !bestIsClose {
			best = &details[i]
		}
	}
	if best == nil {
		return model.Detail{}, ErrGone
	}
	return *best, nil
}

// Owner is the user whom all the jobs belong to. It is empty if there is no one such user.
func Owner(jobs []*model.Job) string {
	if len(jobs) == 0 || slices.ContainsFunc(jobs, func(job *model.Job) bool { return job.User != jobs[0].User }) {
		return ""
	}
	return jobs[0].User
}

// Overlapping is those of the parts that share a task with the job, in a slice of their own.
func Overlapping(job *model.Job, parts []*model.Job) []*model.Job {
	var shared []*model.Job
	for _, part := range parts {
		if job.Overlaps(part) {
			shared = append(shared, part)
		}
	}
	return shared
}

// ByBase groups jobs by their base id, which puts the parts of an array together.
func ByBase(jobs []*model.Job) map[string][]*model.Job {
	parts := map[string][]*model.Job{}
	for _, job := range jobs {
		parts[job.Base] = append(parts[job.Base], job)
	}
	return parts
}
