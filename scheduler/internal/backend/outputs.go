package backend

import (
	"context"
	"errors"

	"hpcq/parse/model"
)

// OutputLister is a scheduler that can tell where many tasks wrote for the price of one.
type OutputLister interface {
	// Outputs takes ended tasks of one array, or one job, and runs a fixed number of commands.
	// It gives a Detail for each, in their order, which may hold only the Job and what tells of its output.
	// Paths that are not known are empty.
	Outputs(ctx context.Context, jobs []*model.Job) ([]model.Detail, error)
}

// Outputs asks for each job's Detail where the backend is no OutputLister.
func Outputs(ctx context.Context, b Backend, jobs []*model.Job) ([]model.Detail, error) {
	if able, ok := b.(OutputLister); ok && len(jobs) > 0 {
		return able.Outputs(ctx, jobs)
	}
	details := make([]model.Detail, len(jobs))
	for i, job := range jobs {
		detail, err := b.Detail(ctx, job)
		if err != nil && !errors.Is(err, ErrGone) {
			return nil, err
		}
		detail.Job = job
		details[i] = detail
	}
	return details, nil
}

// OwnDetails gives each job its own among the details, and never that of its array. A job that has none gets an
// empty one, and its index is among the missing.
func OwnDetails(jobs []*model.Job, details []model.Detail) (own []model.Detail, missing []int) {
	byID := map[string]model.Detail{}
	for _, detail := range details {
		byID[detail.Job.ID] = detail
	}
	for i, job := range jobs {
		detail, found := byID[job.ID]
		if !found {
			missing = append(missing, i)
		}
		detail.Job = job
		own = append(own, detail)
	}
	return own, missing
}
