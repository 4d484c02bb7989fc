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

// tracker follows one cluster's jobs from poll to poll, within one scope.
type tracker struct {
	cluster  *Cluster
	index    map[model.Key]*model.Job // the last listing as parsed; nil before the first
	listed   []*model.Job             // the same, with causes
	causes   causes
	departed []*departure
	changed  []*model.Job // the user's jobs that changed state, not yet taken
}

func newTracker(c *Cluster) *tracker { return &tracker{cluster: c, causes: causes{}} }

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
	// A job that is missing from a damaged listing may be in the part that could not be read.
	if out.Unreadable == 0 {
		t.noteDepartures(out.Jobs, cancelled, now)
	}
	t.listed = t.causes.explain(ctx, t.cluster.backend, out.Jobs)
	if before == nil {
		return
	}
	for _, job := range t.listed {
		if job.User != t.cluster.User || job.State == model.Pending || job.State == model.Held || job.Cause == model.Leaving {
			continue
		}
		if was := before[job.Key()]; (was == nil || was.State != job.State) && len(overlapping(job, cancelled[job.Base])) == 0 {
			t.changed = append(t.changed, job)
		}
	}
}

func (t *tracker) noteDepartures(jobs []*model.Job, cancelled map[string][]*model.Job, now time.Time) {
	var parts map[string][]*model.Job
	for _, job := range t.listed {
		if !job.Live() || t.index[job.Key()] != nil || len(t.departed) >= maxDeparted {
			continue
		}
		if parts == nil {
			parts = byBase(jobs)
		}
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
	parts := byBase(records)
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
