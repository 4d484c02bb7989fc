package backend

import (
	"context"
	"errors"

	"hpcq/parse/model"
)

// Extent is the tasks that an array was submitted with. A task that is deleted before it starts may leave no other
// trace, in the queue or in the history.
type Extent struct {
	Tasks model.TaskSet
	Sure  bool // false where the source may have been overruled, or may hold only some of them
}

// ExtentLister is a scheduler that can tell how arrays were submitted.
type ExtentLister interface {
	// Extents takes whole arrays, and answers by base id for those that it can. An answer may come with an error.
	Extents(ctx context.Context, arrays []*model.Job) (map[string]Extent, error)
}

// Extents asks an ExtentLister.
func Extents(ctx context.Context, b Backend, arrays []*model.Job) (map[string]Extent, error) {
	if able, ok := b.(ExtentLister); ok {
		return able.Extents(ctx, arrays)
	}
	return nil, errors.ErrUnsupported
}

// ExtentsIn is the extents that jobs' own records give.
func ExtentsIn(details []model.Detail) map[string]Extent {
	extents := map[string]Extent{}
	for _, detail := range details {
		if len(detail.Indexes) > 0 {
			extents[detail.Job.Base] = Extent{Tasks: detail.Indexes, Sure: true}
		}
	}
	return extents
}
