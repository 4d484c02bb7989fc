package backend

import (
	"context"
	"errors"

	"hpcq/parse/model"
)

// Sampler is a scheduler that can be asked what its running jobs use.
type Sampler interface {
	Sampling() Sampling
	// Sample reads the use of running jobs, and counts the requests that this took. A job that it could not
	// measure is left out.
	Sample(ctx context.Context, jobs []*model.Job) (readings map[model.Key]model.Reading, requests int, err error)
}

// Sampling is what a Sampler can do.
type Sampling struct {
	AtOnce   int  // the most jobs in one request; zero if it can sample none
	OwnOnly  bool // only a job's owner, or root, may ask
	IsInPoll bool // the poll's readings have all that it could tell
}

// SamplingOf is the zero Sampling for a backend that is no Sampler.
func SamplingOf(b Backend) Sampling {
	if able, ok := b.(Sampler); ok {
		return able.Sampling()
	}
	return Sampling{}
}

// Sample asks a Sampler.
func Sample(ctx context.Context, b Backend, jobs []*model.Job) (map[model.Key]model.Reading, int, error) {
	if able, ok := b.(Sampler); ok {
		return able.Sample(ctx, jobs)
	}
	return nil, 0, errors.ErrUnsupported
}

// TrendKeeper is a backend that has the past use of its jobs at hand.
type TrendKeeper interface {
	// Trend runs no command.
	Trend(job *model.Job) model.Trend
}
