package demo

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Extents implements backend.ExtentLister.
func (b *Backend) Extents(_ context.Context, arrays []*model.Job) (map[string]backend.Extent, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	asked := backend.ByBase(arrays)
	extents := map[string]backend.Extent{}
	for _, j := range b.cluster.jobs {
		if asked[j.Base] != nil && len(j.indexes) > 0 {
			extents[j.Base] = backend.Extent{Tasks: j.indexes, Sure: true}
		}
	}
	return extents, nil
}
