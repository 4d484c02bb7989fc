package scheduler

import (
	"slices"
	"sync"

	"hpcq/parse/model"
)

// jobIndex finds the jobs of a listing by their keys. It is made at the first look-up, which seldom comes before
// the first rows are shown. A nil one has no jobs.
type jobIndex struct {
	byKey func() map[model.Key]*model.Job
}

func newJobIndex(listing []*model.Job) *jobIndex {
	jobs := slices.Clone(listing)
	return &jobIndex{sync.OnceValue(func() map[model.Key]*model.Job { return keyed(jobs) })}
}

func keyed(jobs []*model.Job) map[model.Key]*model.Job {
	byKey := make(map[model.Key]*model.Job, len(jobs))
	for _, job := range jobs {
		byKey[job.Key()] = job
	}
	return byKey
}

func (x *jobIndex) find(key model.Key) *model.Job {
	if x == nil {
		return nil
	}
	return x.byKey()[key]
}
