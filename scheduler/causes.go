package scheduler

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// separateRanges keeps keys unique. Where an array has several unstarted ranges, each is known by its indexes.
func separateRanges(jobs []*model.Job) {
	ranges := map[string]int{}
	for _, job := range jobs {
		if job.Shape == model.Unstarted {
			ranges[job.Base]++
		}
	}
	for i, job := range jobs {
		if job.Shape == model.Unstarted && ranges[job.Base] > 1 {
			jobs[i] = job.Part(job)
		}
	}
}

// causes remembers why jobs are in an error state, by base id, where the listing does not say.
type causes map[string]*model.Job

const maxCausesAtOnce = 500

// explain gives errored jobs their causes, and names them in the jobs that wait for them. It replaces what it changes.
func (known causes) explain(ctx context.Context, b backend.Backend, jobs []*model.Job) []*model.Job {
	errored := map[string]bool{}
	var unexplained []*model.Job
	for _, job := range jobs {
		if job.State != model.Errored || errored[job.Base] {
			continue
		}
		errored[job.Base] = true
		if _, asked := known[job.Base]; !asked && job.Cause == model.ErrorState && len(unexplained) < maxCausesAtOnce {
			unexplained = append(unexplained, job)
		}
	}
	for base := range known {
		if !errored[base] {
			delete(known, base)
		}
	}
	known.fetch(ctx, b, unexplained)
	for i, job := range jobs {
		if cause := known[job.Base]; cause != nil && job.Cause == model.ErrorState {
			explained := *job
			explained.Cause, explained.Why, explained.Reason, explained.Path = cause.Cause, cause.Why, cause.Reason, cause.Path
			explained.WorkDir = cause.WorkDir
			jobs[i] = &explained
		} else if job.Cause == model.WaitsForJob && len(errored) > 0 {
			jobs[i] = behindErrored(job, errored)
		}
	}
	return jobs
}

// fetch leaves the jobs unexplained if it fails: their state is still true, and the next poll asks again.
func (known causes) fetch(ctx context.Context, b backend.Backend, jobs []*model.Job) {
	if len(jobs) == 0 {
		return
	}
	found, err := b.Causes(ctx, jobs)
	if err != nil {
		return
	}
	for _, job := range jobs {
		known[job.Base] = nil
	}
	for _, job := range found {
		if job.State == model.Errored {
			known[job.Base] = job
		}
	}
}

func behindErrored(job *model.Job, errored map[string]bool) *model.Job {
	deps := job.Depends.List()
	at := slices.IndexFunc(deps, func(dep model.Dependency) bool { return errored[model.BaseOf(dep.ID)] })
	if at < 0 {
		return job
	}
	blocked := *job
	blocked.Why = "waits for " + deps[at].ID + ", which is errored"
	return &blocked
}
