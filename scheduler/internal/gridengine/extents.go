package gridengine

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

var _ backend.ExtentLister = (*Backend)(nil)

// Extents implements backend.ExtentLister.
func (b *Backend) Extents(ctx context.Context, arrays []*model.Job) (map[string]backend.Extent, error) {
	var details []model.Detail
	if slices.ContainsFunc(arrays, (*model.Job).Live) {
		described, err := b.describe(ctx, arrays)
		if err != nil {
			return nil, err
		}
		details = described.Details
	}
	extents := backend.ExtentsIn(details)
	if len(extents) == len(arrays) {
		return extents, nil
	}
	// Unlike qacct, the list of the last jobs to leave has their deleted tasks too.
	departed, err := b.Departures(ctx, backend.Owner(arrays))
	parts := backend.ByBase(departed)
	for _, array := range arrays {
		if extents[array.Base].Sure {
			continue
		}
		tasks := model.TasksOf(parts[array.Base])
		if len(tasks) > 0 {
			extents[array.Base] = backend.Extent{Tasks: tasks}
		}
	}
	return extents, err
}
