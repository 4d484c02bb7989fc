package pbs

import (
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
)

var _ backend.ExtentLister = (*Backend)(nil)

// Extents implements backend.ExtentLister. It reads the arrays' parents, in the history too if one has ended.
func (b *Backend) Extents(ctx context.Context, arrays []*model.Job) (map[string]backend.Extent, error) {
	ids := wholeIDs(arrays)
	args, atOnce := []string{"-f", "-w", "-E"}, max(1, len(ids))
	switch {
	case b.torque:
		args, atOnce = []string{"-x"}, 1 // it prints a document for each id
	case slices.ContainsFunc(arrays, func(array *model.Job) bool { return !array.Live() }):
		args = []string{"-x", "-f", "-w", "-E"}
	}
	var out model.Listing
	for some := range slices.Chunk(ids, atOnce) {
		err := historyError(b.qstat(ctx, slices.Concat(args, some), pbs.Options{Details: true}, &out))
		if err != nil && !errors.Is(err, backend.ErrNoHistory) {
			return backend.ExtentsIn(out.Details), err
		}
	}
	return backend.ExtentsIn(out.Details), nil
}
