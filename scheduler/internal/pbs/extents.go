package pbs

import (
	"context"
	"errors"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
)

var _ backend.ExtentLister = (*Backend)(nil)

// Extents implements backend.ExtentLister. It reads the arrays' parents, in the history too if one has ended.
func (b *Backend) Extents(ctx context.Context, arrays []*model.Job) (map[string]backend.Extent, error) {
	var ids []string
	anyEnded := false
	for _, array := range arrays {
		ids = append(ids, array.ID)
		anyEnded = anyEnded || !array.Live()
	}
	args := []string{"-f", "-w"}
	switch {
	case b.torque:
		args = []string{"-x"}
	case anyEnded:
		args = []string{"-x", "-f", "-w"}
	}
	var out model.Listing
	err := historyError(b.qstat(ctx, append(args, ids...), pbs.Options{Details: true}, &out))
	if errors.Is(err, backend.ErrNoHistory) {
		err = nil
	}
	return backend.ExtentsIn(out.Details), err
}
