package backend

import (
	"context"
	"errors"

	"hpcq/parse/model"
)

// RunLister is a scheduler that keeps a record of a job's earlier runs, and does not give them with its Detail.
type RunLister interface {
	// EarlierRuns lists the runs after which the job, or any task of its array, was queued again, oldest first.
	EarlierRuns(ctx context.Context, job *model.Job) ([]model.Run, error)
}

// EarlierRuns asks a RunLister.
func EarlierRuns(ctx context.Context, b Backend, job *model.Job) ([]model.Run, error) {
	if able, ok := b.(RunLister); ok {
		return able.EarlierRuns(ctx, job)
	}
	return nil, errors.ErrUnsupported
}
