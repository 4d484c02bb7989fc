package scheduler

import (
	"slices"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const (
	// A listing that is in within this time, or has fewer rows than this, is only ever shown whole.
	firstArrivalsAfter = 50 * time.Millisecond
	fewestArrivals     = 100
	// Each showing sorts all that has come, and takes a core from the reading of the rest.
	arrivalsEvery = 700 * time.Millisecond
)

// arrivals is the jobs of a cluster's first listing, as they are read. The screen has them as a Partial stand-in.
type arrivals struct {
	poller *poller
	scope  Scope
	query  backend.Query

	mu     sync.Mutex
	jobs   []*model.Job
	next   *time.Timer // nil unless a showing is due
	wait   time.Duration
	isOver bool
}

// showArrivals does so until stop is called, unless there are whole rows to show, of a poll or of the cache.
func (p *poller) showArrivals(out *model.Listing, scope Scope, query backend.Query) (stop func()) {
	if out.Previous != nil || p.tracker.cluster.Origin != Live {
		return func() {}
	}
	a := &arrivals{poller: p, scope: scope, query: query, wait: firstArrivalsAfter}
	out.Added = a.add
	return a.stop
}

// add leaves out a job that has ended: only the whole listing tells whether its record stands for anything.
func (a *arrivals) add(job *model.Job) {
	if !job.Live() || !inScope(job, a.query) {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.jobs = append(a.jobs, job)
	if a.next == nil && len(a.jobs) >= fewestArrivals {
		a.next = time.AfterFunc(a.wait, a.show)
	}
}

func (a *arrivals) show() {
	p := a.poller
	defer p.watch.survivePanic()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.isOver {
		return
	}
	a.next, a.wait = nil, arrivalsEvery
	jobs := slices.Clone(a.jobs)
	separateRanges(jobs)
	p.watch.change(func() {
		c := p.snapshot.Cluster
		p.arrived = &Remembered{
			Cluster: c.Name, Jobs: jobs, Scope: a.scope, Polled: time.Now(), AsOf: c.Now(), Partial: true,
		}
	})
}

func (a *arrivals) stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.isOver = true
	a.jobs = nil
}

// addArrivals lets what has come of a listing stand in for a cluster that has nothing else to show.
func (w *Watch) addArrivals(update *Update) {
	for i, p := range slices.Concat(w.pollers...) {
		snapshot := &update.Snapshots[i]
		hasNoRows := p.isUnanswered() && len(snapshot.Remembered) == 0
		if hasNoRows && p.arrived != nil && p.arrived.Scope == w.scope {
			snapshot.Remembered = []Remembered{*p.arrived}
		}
	}
}
