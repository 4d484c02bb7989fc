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

// next is the index of the next listing, and what this one has for each of its jobs. This one is then of no more use:
// its map is filled again, since a second would take 8 MB at 100,000 jobs.
func (x *jobIndex) next(listing []*model.Job) (index *jobIndex, earlier []*model.Job) {
	earlier = make([]*model.Job, len(listing))
	if x == nil {
		return newJobIndex(listing), earlier
	}
	byKey := x.byKey()
	for i, job := range listing {
		earlier[i] = byKey[job.Key()]
	}
	if hasShrunk := len(listing) < len(byKey)/2; hasShrunk {
		return newJobIndex(listing), earlier
	}
	clear(byKey)
	fill(byKey, listing)
	return &jobIndex{func() map[model.Key]*model.Job { return byKey }}, earlier
}

func keyed(jobs []*model.Job) map[model.Key]*model.Job {
	byKey := make(map[model.Key]*model.Job, len(jobs))
	fill(byKey, jobs)
	return byKey
}

func fill(byKey map[model.Key]*model.Job, jobs []*model.Job) {
	for _, job := range jobs {
		byKey[job.Key()] = job
	}
}

func (x *jobIndex) find(key model.Key) *model.Job {
	if x == nil {
		return nil
	}
	return x.byKey()[key]
}
