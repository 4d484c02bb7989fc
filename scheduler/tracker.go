package scheduler

import (
	"context"
	"errors"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const (
	// A job that leaves the queue stays on screen this long, which is about what Slurm does by itself.
	keepDeparted = 5 * time.Minute
	maxDeparted  = 200
)

// Accounting lags, so a missing record is asked for again, this long after the job left.
var recordDelays = []time.Duration{0, 15 * time.Second, time.Minute}

// departure is a job that has left the queue.
type departure struct {
	seen    *model.Job
	rows    []*model.Job // what is shown for it
	left    time.Time
	asked   int
	settled bool // no more will be learnt of it
}

func (d *departure) due(now time.Time) bool {
	return !d.settled && now.Sub(d.left) >= recordDelays[d.asked]
}

// tracker follows one cluster's jobs from poll to poll.
type tracker struct {
	cluster      *Cluster
	index        map[model.Key]*model.Job // the last listing as parsed; nil before the first
	listed       []*model.Job             // the same, with causes
	unseen       []*model.Job             // missing from a damaged listing, so perhaps still there
	query        backend.Query
	queryChanged bool // a job that is new in the next listing may only be new to the query
	causes       causes
	splits       splits
	departed     []*departure
	changed      []*model.Job // the user's jobs that changed state, not yet taken
}

func newTracker(c *Cluster) *tracker { return &tracker{cluster: c, causes: causes{}, splits: splits{}} }

// setQuery forgets the jobs that the next listing will not cover, so that they are not taken to have left.
func (t *tracker) setQuery(query backend.Query) {
	if query.User == t.query.User && query.Queue == t.query.Queue {
		return
	}
	t.query = query
	t.queryChanged = true
	t.listed = narrow(slices.Clone(t.listed), query)
	t.unseen = narrow(t.unseen, query)
	t.departed = slices.DeleteFunc(t.departed, func(d *departure) bool { return !inScope(d.seen, query) })
}

// ownCancels is the jobs that hpcq itself was seen to cancel, by base id.
type ownCancels map[string][]*model.Job

func (c ownCancels) cover(job *model.Job) bool { return slices.ContainsFunc(c[job.Base], job.Overlaps) }

// takeListing takes in a poll, and the actions since the last one. It asks for causes, if the budget allows.
func (t *tracker) takeListing(ctx context.Context, out *model.Listing, acted []Report, spare *budget) {
	now := time.Now()
	cancelled := ownCancels{}
	for _, report := range acted {
		for _, outcome := range report.Outcomes {
			base := outcome.Job.Base
			delete(t.causes, base) // it may have errored again, for another reason
			delete(t.splits, base)
			if wasEnded(outcome) {
				cancelled[base] = append(cancelled[base], outcome.Job)
			}
		}
	}
	t.splits.apply(ctx, t.cluster.backend, out, spare)
	before := t.index
	t.index = make(map[model.Key]*model.Job, len(out.Jobs))
	for _, job := range out.Jobs {
		t.index[job.Key()] = job
	}
	t.departed = slices.DeleteFunc(t.departed, func(d *departure) bool {
		cameBack := t.index[d.seen.Key()] != nil
		return cameBack || d.settled && now.Sub(d.left) > keepDeparted
	})
	t.unseen = t.missing()
	if out.Unreadable == 0 {
		t.noteDepartures(out.Jobs, cancelled, now)
	}
	t.causes.update(ctx, t.cluster.backend, out.Jobs, spare)
	t.causes.explain(out.Jobs)
	t.listed = out.Jobs
	if before != nil {
		t.noteChanges(before, cancelled)
	}
	t.queryChanged = false
}

func (t *tracker) noteChanges(before map[model.Key]*model.Job, cancelled ownCancels) {
	for _, job := range t.listed {
		worthTelling := job.State != model.Pending && job.State != model.Held && job.Cause != model.Leaving
		if job.User != t.cluster.User || !worthTelling {
			continue
		}
		was := before[job.Key()]
		arrived := was == nil && !t.queryChanged
		moved := was != nil && was.State != job.State
		if (arrived || moved) && !cancelled.cover(job) {
			t.changed = append(t.changed, job)
		}
	}
}

func (t *tracker) takeChanged() []*model.Job {
	changed := t.changed
	t.changed = nil
	return changed
}

// missing is the live jobs that were known before and are not in the index.
func (t *tracker) missing() []*model.Job {
	var jobs []*model.Job
	for _, known := range [][]*model.Job{t.unseen, t.listed} {
		for _, job := range known {
			if job.Live() && len(jobs) < maxDeparted && t.index[job.Key()] == nil {
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

func (t *tracker) noteDepartures(jobs []*model.Job, cancelled ownCancels, now time.Time) {
	missing := t.unseen[:min(len(t.unseen), maxDeparted-len(t.departed))]
	t.unseen = nil
	if len(missing) == 0 {
		return
	}
	parts := backend.ByBase(narrow(slices.Clone(jobs), backend.Query{Like: missing}))
	for _, job := range missing {
		// A range is gone when its tasks have started, and a task when it is back in its range.
		if slices.ContainsFunc(parts[job.Base], job.Overlaps) {
			continue
		}
		d := &departure{seen: job, rows: []*model.Job{job.Vanished()}, left: now}
		if cancelled.cover(job) {
			d.rows = []*model.Job{asCancelled(job)}
			d.settled = true
		}
		t.departed = append(t.departed, d)
	}
}

func (t *tracker) wantsOutcomes(now time.Time, _ pace) bool {
	return slices.ContainsFunc(t.departed, func(d *departure) bool { return d.due(now) })
}

// fetchOutcomes asks, in one command, how the departed jobs ended.
func (t *tracker) fetchOutcomes(ctx context.Context, now time.Time) {
	var due []*departure
	var query backend.Query
	for _, d := range t.departed {
		if d.due(now) {
			due = append(due, d)
			query.Like = append(query.Like, d.seen)
		}
	}
	records, err := t.cluster.ended(ctx, query)
	parts := backend.ByBase(records)
	for _, d := range due {
		ends, all := conclusion(d.seen, parts[d.seen.Base])
		switch {
		case all:
			d.rows = ends
		case errors.Is(err, ErrNoHistory):
			d.rows[0] = withWhy(d.rows[0], "left the queue; there is no accounting to say how")
		}
		d.asked++
		d.settled = all || d.asked == len(recordDelays)
		if d.settled && d.seen.User == t.cluster.User {
			t.changed = append(t.changed, d.rows...)
		}
	}
}

func (t *tracker) rows() []*model.Job {
	rows := slices.Clip(t.listed)
	for _, d := range t.departed {
		rows = append(rows, d.rows...)
	}
	return rows
}
