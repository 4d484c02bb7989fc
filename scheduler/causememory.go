package scheduler

import (
	"context"
	"maps"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// A job that no listing has shown for this long may have left its error, and come back to it for another cause.
const causeTrustedFor = 2 * idleInterval

// causeMemory keeps the causes that a cluster's listings have fetched, so that the listings of one command, and the
// rounds of a wait, ask for each only once. The zero causeMemory is empty.
type causeMemory struct {
	mu     sync.Mutex
	byBase map[string]rememberedCause
}

type rememberedCause struct {
	cause *model.Job // nil if it was asked for in vain
	seen  time.Time  // when the job was last seen errored
}

// of gives the causes of those of the jobs that are errored, and asks for the ones that it lacks.
// It takes what it can from details that have come with the jobs.
func (m *causeMemory) of(ctx context.Context, b backend.Backend, jobs []*model.Job, details []model.Detail) causes {
	if _, mustBeAsked := b.(backend.CauseLister); !mustBeAsked {
		return nil
	}
	known := m.recall(erroredBases(jobs))
	for _, detail := range details {
		if detail.Job.State == model.Errored {
			known[detail.Job.Base] = detail.Job
		}
	}
	known.update(ctx, b, jobs, &budget{})
	m.keep(known)
	return known
}

func (m *causeMemory) recall(bases map[string]*model.Job) causes {
	m.mu.Lock()
	defer m.mu.Unlock()
	isOld := func(_ string, kept rememberedCause) bool { return time.Since(kept.seen) > causeTrustedFor }
	maps.DeleteFunc(m.byBase, isOld)
	known := causes{}
	for base := range bases {
		if remembered, asked := m.byBase[base]; asked {
			known[base] = remembered.cause
		}
	}
	return known
}

func (m *causeMemory) keep(known causes) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byBase == nil {
		m.byBase = map[string]rememberedCause{}
	}
	for base, cause := range known {
		m.byBase[base] = rememberedCause{cause: cause, seen: time.Now()}
	}
}

// noteListing forgets the jobs that a listing shows to have left their error.
func (m *causeMemory) noteListing(jobs []*model.Job) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.byBase) == 0 {
		return
	}
	errored := erroredBases(jobs)
	for _, job := range jobs {
		if errored[job.Base] == nil {
			delete(m.byBase, job.Base)
		}
	}
}

// noteSent forgets the jobs whose error an action may have cleared. They can be errored again before any listing.
func (m *causeMemory) noteSent(action model.Action, jobs []*model.Job) {
	if action == model.Cancel || action == model.Hold || action == model.Release {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, job := range jobs {
		delete(m.byBase, job.Base)
	}
}
