package pbs

import (
	"context"
	"errors"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
)

var _ backend.OutputLister = (*Backend)(nil)

// Outputs implements backend.OutputLister.
func (b *Backend) Outputs(ctx context.Context, jobs []*model.Job) ([]model.Detail, error) {
	out := model.Listing{Cluster: jobs[0].Cluster, Scheduler: jobs[0].Scheduler}
	list := func(flags ...string) error {
		return historyError(b.qstat(ctx, append(flags, wholeIDs(jobs)...), pbs.Options{Details: true}, &out))
	}
	var err error
	if b.torque {
		err = list("-t", "-x")
	} else {
		err = list("-x", "-f", "-w", "-t", "-E")
	}
	if errors.Is(err, backend.ErrNoHistory) {
		err = list("-f", "-w", "-t", "-E") // a live array still has its ended subjobs
	}
	if err != nil {
		return nil, err
	}
	details, _ := backend.OwnDetails(jobs, out.Details)
	b.DoubtOutputs(ctx, details)
	return details, nil
}
