package scheduler

import "hpcq/parse/model"

func isLive(job *model.Job) bool    { return job.Live() }
func isWaiting(job *model.Job) bool { return job.State.Waiting() }
func isActive(job *model.Job) bool  { return job.State.Active() }

// only is the jobs that pass a test, in a slice of their own.
func only(jobs []*model.Job, passes func(*model.Job) bool) []*model.Job {
	var kept []*model.Job
	for _, job := range jobs {
		if passes(job) {
			kept = append(kept, job)
		}
	}
	return kept
}

// stateAndWhy reads "pending: other jobs are ahead of it".
func stateAndWhy(job *model.Job) string {
	if job.Why == "" {
		return job.State.String()
	}
	return job.State.String() + ": " + job.Why
}
