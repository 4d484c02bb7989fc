package scheduler

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// causes remembers why jobs are in an error state, by base id, where the listing does not say.
// It holds nil for a job that was asked about in vain.
type causes map[string]*model.Job

const maxCausesAtOnce = 500

// erroredBases has an errored part of each job that has one.
func erroredBases(jobs []*model.Job) map[string]*model.Job {
	errored := map[string]*model.Job{}
	for _, job := range jobs {
		if job.State == model.Errored {
			errored[job.Base] = job
		}
	}
	return errored
}

// update forgets the jobs that are no longer errored, and asks about those that newly are.
// If the budget is spent, or the command fails, they stay unexplained: their state is still true,
// and the next poll tries again.
func (known causes) update(ctx context.Context, b backend.Backend, jobs []*model.Job, spare *budget) {
	errored := erroredBases(jobs)
	for base := range known {
		if errored[base] == nil {
			delete(known, base)
		}
	}
	unexplained := known.unexplained(jobs)
	_, able := b.(backend.CauseLister)
	if len(unexplained) == 0 || !able || !spare.take(immediate) {
		return
	}
	found, err := backend.Causes(ctx, b, unexplained)
	if err != nil {
		return
	}
	for _, job := range unexplained {
		known[job.Base] = nil
	}
	for _, job := range found {
		if job.State == model.Errored {
			known[job.Base] = job
		}
	}
}

// unexplained is one part of each errored job that has not been asked about.
func (known causes) unexplained(jobs []*model.Job) []*model.Job {
	var wanted []*model.Job
	taken := map[string]bool{}
	for _, job := range jobs {
		if job.State != model.Errored || job.Cause != model.ErrorState || len(wanted) == maxCausesAtOnce {
			continue
		}
		if _, asked := known[job.Base]; !asked && !taken[job.Base] {
			taken[job.Base] = true
			wanted = append(wanted, job)
		}
	}
	return wanted
}

// explain gives errored jobs their causes, and names them in the jobs that wait for them. It replaces what it changes.
func (known causes) explain(jobs []*model.Job) {
	errored := erroredBases(jobs)
	if len(errored) == 0 {
		return
	}
	for i, job := range jobs {
		switch {
		case job.Cause == model.ErrorState && known[job.Base] != nil:
			jobs[i] = withCause(job, known[job.Base])
		case job.Cause == model.WaitsForJob:
			jobs[i] = behindErrored(job, errored)
		}
	}
}

func withCause(job, cause *model.Job) *model.Job {
	explained := *job
	explained.Cause = cause.Cause
	explained.Why = cause.Why
	explained.Reason = cause.Reason
	explained.Path = cause.Path
	explained.WorkDir = cause.WorkDir
	return &explained
}

func behindErrored(job *model.Job, errored map[string]*model.Job) *model.Job {
	for _, dep := range job.Depends.List() {
		leader := errored[model.BaseOf(dep.ID)]
		if leader != nil && !kinds.Of(job.Scheduler).NamesOtherServer(dep.ID, leader) {
			return withWhy(job, "waits for "+dep.ID+", which is errored")
		}
	}
	return job
}
