package pbs

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Sampling implements backend.Sampler.
func (b *Backend) Sampling() backend.Sampling { return backend.Sampling{AtOnce: 1, IsInPoll: true} }

// Sample implements backend.Sampler.
func (b *Backend) Sample(ctx context.Context, jobs []*model.Job) (map[model.Key]model.Reading, int, error) {
	out := model.Listing{Cluster: jobs[0].Cluster, Scheduler: jobs[0].Scheduler}
	out.Readings = map[model.Key]model.Reading{}
	err := b.Jobs(ctx, backend.Query{Like: jobs}, &out)
	return out.Readings, 1, err
}
