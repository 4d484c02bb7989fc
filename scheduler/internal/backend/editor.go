package backend

import (
	"context"
	"errors"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Editor is a scheduler in which the request of a waiting job can be changed.
type Editor interface {
	// Records reads those of the jobs, and of the other parts of their arrays, in a few commands however many they are.
	// A job that has left the queue has none.
	Records(ctx context.Context, jobs []*model.Job) ([]rules.Record, error)
	// EditSteps aims the commands of a rewrite at jobs, and runs none of them.
	EditSteps(rewrite rules.Rewrite, jobs []*model.Job) []Step
}

// Records asks an Editor.
func Records(ctx context.Context, b Backend, jobs []*model.Job) ([]rules.Record, error) {
	if able, ok := b.(Editor); ok {
		return able.Records(ctx, jobs)
	}
	return nil, errors.ErrUnsupported
}

// EditSteps asks an Editor.
func EditSteps(b Backend, rewrite rules.Rewrite, jobs []*model.Job) ([]Step, error) {
	if able, ok := b.(Editor); ok {
		return able.EditSteps(rewrite, jobs), nil
	}
	return nil, errors.ErrUnsupported
}
