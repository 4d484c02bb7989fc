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

type departure struct {
	seen  *model.Job
	rows  []*model.Job // what is shown for it
	left  time.Time
	asked int // len(recordDelays) once it is settled
}

// tracker follows one cluster's jobs from poll to poll.
type tracker struct {
	cluster  *Cluster
	index    map[model.Key]*model.Job // the last listing as parsed; nil before the first
	listed   []*model.Job             // the same, with causes
	unseen   []*model.Job             // missing from a damaged listing, so perhaps still there
	query    backend.Query
	reaimed  bool // a job that is new in the next listing may only be new to the query
	causes   causes
	departed []*departure
	changed  []*model.Job // the user's jobs that changed state, not yet taken
}

func newTracker(c *Cluster) *tracker { return &tracker{cluster: c, causes: causes{}} }

// aim forgets the jobs that the next listing will not cover, so that they are not taken to have left.
func (t *tracker) aim(query backend.Query) {
	if query.User == t.query.User && query.Queue == t.query.Queue {
		return
	}
	t.query, t.reaimed, t.listed, t.unseen = query, true, narrow(slices.Clone(t.listed), query), narrow(t.unseen, query)
	t.departed = slices.DeleteFunc(t.departed, func(d *departure) bool { return len(narrow([]*model.Job{d.seen}, query)) == 0 })
}

// land takes in a listing. cancelled holds what hpcq itself was seen to cancel since the last one.
func (t *tracker) land(ctx context.Context, out *model.Listing, cancelled map[string][]*model.Job, now time.Time) {
	before := t.index
	t.index = make(map[model.Key]*model.Job, len(out.Jobs))
	for _, job := range out.Jobs {
		t.index[job.Key()] = job
	}
	t.departed = slices.DeleteFunc(t.departed, func(d *departure) bool {
		return now.Sub(d.left) > keepDeparted || t.index[d.seen.Key()] != nil
	})
	if t.unseen = t.missing(); out.Unreadable == 0 {
		t.noteDepartures(out.Jobs, cancelled, now)
	}
	t.listed = t.causes.explain(ctx, t.cluster.backend, out.Jobs)
	reaimed := t.reaimed
	if t.reaimed = false; before == nil {
		return
	}
	for _, job := range t.listed {
		if job.User != t.cluster.User || job.State == model.Pending || job.State == model.Held || job.Cause == model.Leaving {
			continue
		}
		if was := before[job.Key()]; (was == nil && !reaimed || was != nil && was.State != job.State) && !slices.ContainsFunc(cancelled[job.Base], job.Overlaps) {
			t.changed = append(t.changed, job)
		}
	}
}

// missing is the live jobs that were known before and are not in the index.
func (t *tracker) missing() (jobs []*model.Job) {
	for _, known := range [][]*model.Job{t.unseen, t.listed} {
		for _, job := range known {
			if job.Live() && len(jobs) < maxDeparted && t.index[job.Key()] == nil {
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

func (t *tracker) noteDepartures(jobs []*model.Job, cancelled map[string][]*model.Job, now time.Time) {
	missing := t.unseen[:min(len(t.unseen), maxDeparted-len(t.departed))]
	if t.unseen = nil; len(missing) == 0 {
		return
	}
	parts := backend.ByBase(narrow(slices.Clone(jobs), backend.Query{Like: missing}))
	for _, job := range missing {
		// A range is gone when its tasks have started, and a task when it is back in its range.
		if slices.ContainsFunc(parts[job.Base], job.Overlaps) {
			continue
		}
		d := &departure{seen: job, rows: []*model.Job{job.Vanished()}, left: now}
		if slices.ContainsFunc(cancelled[job.Base], job.Overlaps) {
			d.rows, d.asked = []*model.Job{asCancelled(job)}, len(recordDelays)
		}
		t.departed = append(t.departed, d)
	}
}

func asCancelled(job *model.Job) *model.Job {
	gone := job.Vanished()
	gone.State, gone.Cause, gone.Why = model.Cancelled, model.NoCause, ""
	return gone
}

// settle asks, in one command, how the departed jobs ended. It reports whether it asked.
func (t *tracker) settle(ctx context.Context, now time.Time) bool {
	var due []*departure
	var query backend.Query
	for _, d := range t.departed {
		if d.asked < len(recordDelays) && now.Sub(d.left) >= recordDelays[d.asked] {
			due, query.Like = append(due, d), append(query.Like, d.seen)
		}
	}
	if len(due) == 0 {
		return false
	}
	records, err := t.cluster.ended(ctx, query)
	parts := backend.ByBase(records)
	for _, d := range due {
		d.asked++
		if ends, all := conclusion(d.seen, parts[d.seen.Base]); all {
			d.rows, d.asked = ends, len(recordDelays)
		} else if errors.Is(err, ErrNoHistory) {
			d.rows[0] = withWhy(d.rows[0], "left the queue; there is no accounting to say how")
		}
		if d.asked == len(recordDelays) && d.seen.User == t.cluster.User {
			t.changed = append(t.changed, d.rows...)
		}
	}
	return true
}

func withWhy(job *model.Job, why string) *model.Job {
	reworded := *job
	reworded.Why = why
	return &reworded
}

// conclusion picks the records that tell how a job ended, and reports whether they account for all its tasks.
func conclusion(seen *model.Job, records []*model.Job) (ends []*model.Job, all bool) {
	var counts model.Counts
	for _, record := range records {
		if record.Concludes(seen) {
			ends = append(ends, record)
			counts.Add(record)
		}
	}
	return ends, counts.Total() >= seen.Tasks.Or(1)
}

func (t *tracker) rows() []*model.Job {
	rows := slices.Clip(t.listed)
	for _, d := range t.departed {
		rows = append(rows, d.rows...)
	}
	return rows
}
