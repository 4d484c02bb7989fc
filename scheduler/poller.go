package scheduler

import (
	"context"
	"errors"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// poller polls one cluster. Its fields are guarded by the Watch's lock.
type poller struct {
	watch *Watch
	host  *host
	wake  chan struct{}

	snapshot Snapshot
	rows     []*model.Job // as polled
	polled   Scope        // what they answer
	reports  []Report     // of actions that no poll has seen yet
	forced   bool
	tried    Scope
	ended    time.Time
	took     time.Duration
	failures int
}

func (w *Watch) newPoller(h *host, first Snapshot) *poller {
	return &poller{watch: w, host: h, wake: make(chan struct{}, 1), snapshot: first}
}

func (p *poller) run(ctx context.Context) {
	defer p.watch.survivePanic()
	c := p.snapshot.Cluster
	t := newTracker(c)
	var nodesAsked time.Time
	for more := true; more; more = p.rest(ctx) {
		scope, pace := p.begin()
		t.aim(c.query(scope))
		err := p.poll(ctx, t, scope)
		if p.finish(err); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			continue
		}
		if t.settle(ctx, time.Now()) {
			p.watch.change(func() { p.publish(t) })
		}
		if time.Since(nodesAsked) >= pace.nodesInterval() {
			nodesAsked = time.Now()
			p.pollNodes(ctx, c)
		}
	}
}

func (p *poller) begin() (scope Scope, current pace) {
	p.watch.change(func() {
		p.snapshot.Asking, p.forced, p.tried = time.Now(), false, p.watch.scope
		scope, current = p.tried, p.pace()
	})
	return scope, current
}

func (p *poller) poll(ctx context.Context, t *tracker, scope Scope) error {
	c, start := t.cluster, time.Now()
	out := c.newListing()
	out.Previous = t.index
	if err := c.poll(ctx, c.query(scope), out); err != nil {
		return err
	}
	took := time.Since(start)
	seen := p.reportsBefore(start)
	cancelled := map[string][]*model.Job{}
	for _, report := range seen {
		for _, outcome := range report.Outcomes {
			delete(t.causes, outcome.Job.Base) // it may have errored again, for another reason
			if outcome.Change.Action == model.Cancel && outcome.Result == model.Done {
				cancelled[outcome.Job.Base] = append(cancelled[outcome.Job.Base], outcome.Job)
			}
		}
	}
	t.land(ctx, out, cancelled, time.Now())
	hides := scope.All && c.HidesOthers(ctx, t.listed)
	p.watch.change(func() {
		s := &p.snapshot
		p.polled, s.Polled, s.AsOf, s.Warning, s.HidesOthers, s.Err = scope, time.Now(), c.Now(), out.Warning, hides, nil
		if err := out.Incomplete(); err != nil {
			s.Warning = err.Error()
		}
		p.took, p.reports = took, p.reports[len(seen):]
		p.watch.pending.Settled = append(p.watch.pending.Settled, settled(seen, out, c.query(scope))...)
		p.publish(t)
	})
	return nil
}

// reportsBefore returns the reports that a poll begun at start has seen the effects of.
func (p *poller) reportsBefore(start time.Time) []Report {
	p.watch.mu.Lock()
	defer p.watch.mu.Unlock()
	n := 0
	for n < len(p.reports) && p.reports[n].finished.Before(start) {
		n++
	}
	return slices.Clone(p.reports[:n])
}

// settled judges the actions whose outcome was unknown, if the listing would have shown their jobs.
func settled(reports []Report, out *model.Listing, query backend.Query) []model.Outcome {
	var outcomes []model.Outcome
	var parts map[string][]*model.Job
	for _, report := range reports {
		for _, outcome := range report.Outcomes {
			if outcome.Result != model.Unconfirmed || out.Unreadable > 0 || len(narrow([]*model.Job{outcome.Job}, query)) == 0 {
				continue
			}
			if parts == nil {
				parts = backend.ByBase(out.Jobs)
			}
			outcomes = append(outcomes, judge(outcome.Change, outcome.Job, reply{}, parts[outcome.Job.Base]))
		}
	}
	return outcomes
}

func (p *poller) publish(t *tracker) {
	p.rows = t.rows()
	p.watch.pending.Changed, t.changed = append(p.watch.pending.Changed, t.changed...), nil
	p.compose()
}

// compose lays what actions have since found over the polled rows.
func (p *poller) compose() {
	jobs, s := p.rows, &p.snapshot
	// A listing of everyone's jobs answers any scope, with no other poll.
	if s.Scope = p.polled; p.polled == (Scope{All: true}) && p.watch.scope != p.polled {
		s.Scope, jobs = p.watch.scope, narrow(slices.Clone(jobs), s.Cluster.query(p.watch.scope))
	}
	for _, report := range p.reports {
		if report.parts == nil {
			continue
		}
		touched := map[string]bool{}
		var fresh []*model.Job
		for _, outcome := range report.Outcomes {
			job := outcome.Job
			parts, asked := report.parts[job.Base]
			gone := outcome.Change.Action == model.Cancel && outcome.Result == model.Done && !slices.ContainsFunc(parts, job.Overlaps)
			if (asked || gone) && !touched[job.Base] {
				touched[job.Base], fresh = true, append(fresh, parts...)
			}
			if gone {
				fresh = append(fresh, asCancelled(job))
			}
		}
		jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *model.Job) bool { return touched[job.Base] })
		jobs = append(jobs, narrow(fresh, s.Cluster.query(s.Scope))...)
	}
	s.Jobs = jobs
	s.Version++
}

func (p *poller) pollNodes(ctx context.Context, c *Cluster) {
	nodes, err := c.Nodes(ctx)
	p.watch.change(func() {
		if p.snapshot.NodesErr = err; unlessIncomplete(err) == nil {
			p.snapshot.Nodes = nodes
		}
		p.snapshot.Version++
	})
}

func (p *poller) finish(err error) {
	p.watch.change(func() {
		if p.failures++; err == nil {
			p.failures = 0
		}
		p.ended, p.snapshot.Asking, p.snapshot.Err = time.Now(), time.Time{}, err
		p.snapshot.NextTry = p.due()
	})
}

func (p *poller) pace() pace {
	current := pace{fixed: p.watch.interval, idle: max(0, p.ended.Sub(p.watch.touched)), took: p.took, failures: p.failures}
	if c := p.snapshot.Cluster; c != nil {
		current.floor = c.policy.minInterval
	}
	return current
}

// due is when the next poll starts. It is zero if only the user can ask for one.
func (p *poller) due() time.Time {
	link, isLink := errors.AsType[*shell.LinkError](p.snapshot.Err)
	c := p.snapshot.Cluster
	switch current := p.pace(); {
	case p.forced:
		return p.ended
	case isLink && link.Final:
		return time.Time{}
	case p.snapshot.Scope != p.watch.scope && p.tried != p.watch.scope && p.failures == 0:
		return p.ended.Add(max(current.floor, restFactor*current.took))
	case c != nil && c.Origin == Saved:
		return time.Time{}
	case c != nil && c.Origin == Simulated && current.fixed == 0:
		return p.ended.Add(current.interval() / 5) // it costs nobody anything, and should be seen to move
	default:
		return p.ended.Add(current.interval())
	}
}

// rest waits until the next poll is due. It reports false if the context ended first.
func (p *poller) rest(ctx context.Context) bool {
	for ctx.Err() == nil {
		p.watch.mu.Lock()
		due := p.due()
		p.snapshot.NextTry = due
		p.watch.mu.Unlock()
		var alarm <-chan time.Time
		if !due.IsZero() {
			alarm = time.After(time.Until(due))
		}
		select {
		case <-alarm:
			return true
		case <-p.wake:
		case <-ctx.Done():
		}
	}
	return false
}
