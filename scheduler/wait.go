package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Until is the point in a job's life that Wait waits for.
type Until uint8

// The points to wait for.
const (
	UntilEnded Until = iota
	UntilRunning
)

// Progress is how far a Wait has come.
type Progress struct {
	Counts model.Counts
	Err    error // the outage that it is sitting out, if any
}

// A job that has left the queue gets this long to show up in the accounting records.
const recordGrace = 45 * time.Second

// awaited is one job, or array, that Wait follows.
type awaited struct {
	job   *model.Job
	parts []*model.Job
	live  []*model.Job // as last seen in the queue
	left  time.Time
	done  bool
}

// Wait polls until each job has reached the point or one is errored, and returns their parts as last known.
// A job that left without a trace is Unknown. It sits out outages, and fails only when the context ends.
func (f *Fleet) Wait(
	ctx context.Context, jobs []*model.Job, until Until, interval time.Duration, progress func(Progress),
) ([]*model.Job, error) {
	var all []*awaited
	var clusters []*Cluster
	var current pace
	byCluster := map[*Cluster][]*awaited{}
	for _, job := range jobs {
		c := f.Cluster(job.Cluster)
		if byCluster[c] == nil {
			clusters = append(clusters, c)
			current.floor = max(current.floor, c.policy.minInterval)
		}
		a := &awaited{job: job, parts: []*model.Job{job}, done: job.State.Ended() && job.Shape != model.Whole}
		all = append(all, a)
		byCluster[c] = append(byCluster[c], a)
	}
	follow := func(c *Cluster) ([]struct{}, error) { return nil, c.follow(ctx, byCluster[c], until) }
	start := time.Now()
	for {
		asked := time.Now()
		_, failures := Gather(clusters, follow)
		var status Progress
		var parts []*model.Job
		for _, a := range all {
			parts = append(parts, a.parts...)
		}
		for _, part := range parts {
			status.Counts.Add(part)
		}
		if status.Counts[model.Errored] > 0 || len(unfinished(all)) == 0 {
			return parts, nil
		}
		if len(failures) == 0 {
			current.failures = 0
			current.took = time.Since(asked)
		} else if ctx.Err() == nil {
			current.failures++
			status.Err = failures[0]
		}
		progress(status)
		// A short job is noticed soon, and a long one costs a poll a minute.
		current.fixed = cmp.Or(interval, min(max(5*time.Second, time.Since(start)/10), idleInterval))
		if !sleep(ctx, current.interval()) {
			return parts, context.Cause(ctx)
		}
	}
}

func unfinished(all []*awaited) []*awaited {
	return slices.DeleteFunc(slices.Clone(all), func(a *awaited) bool { return a.done })
}

func (c *Cluster) follow(ctx context.Context, all []*awaited, until Until) error {
	open := unfinished(all)
	if len(open) == 0 {
		return nil
	}
	listed, err := c.list(ctx, queryFor(open))
	if err != nil {
		return err
	}
	parts := backend.ByBase(listed)
	var gone []*awaited
	for _, a := range open {
		shown := backend.Overlapping(a.job, parts[a.job.Base])
		live := only(shown, isLive)
		a.parts = slices.Concat(shown, a.forgotten(shown))
		switch {
		case len(live) > 0:
			a.live = live
			a.left = time.Time{}
			a.done = until == UntilRunning && slices.ContainsFunc(live, isActive)
		case len(a.parts) == 1 && a.parts[0].Task == a.job.Task && a.job.Shape != model.Whole:
			a.done = true
		default:
			gone = append(gone, a)
		}
	}
	if len(gone) == 0 {
		return nil
	}
	records, err := c.ended(ctx, queryFor(gone))
	parts = backend.ByBase(records)
	failed := err != nil && !errors.Is(err, ErrNoHistory)
	for _, a := range gone {
		a.conclude(parts[a.job.Base], !failed)
	}
	if failed {
		return err
	}
	return nil
}

// forgotten is the tasks that were seen to end and have since been dropped from the queue.
func (a *awaited) forgotten(shown []*model.Job) []*model.Job {
	listed := map[string]bool{"": true}
	for _, part := range shown {
		listed[part.Task] = true
	}
	return only(a.parts, func(part *model.Job) bool { return part.State.Ended() && !listed[part.Task] })
}

func queryFor(all []*awaited) backend.Query {
	var query backend.Query
	for _, a := range all {
		query.Like = append(query.Like, a.job)
	}
	return query
}

// conclude settles a job that is no longer live, once every part that was last seen in the queue is accounted for.
func (a *awaited) conclude(records []*model.Job, answered bool) {
	if a.left.IsZero() {
		a.left = time.Now()
	}
	if a.live == nil && a.job.Live() {
		a.live = []*model.Job{a.job}
	}
	anyTask := *a.job
	if anyTask.Shape != model.Single && anyTask.Shape != model.Task {
		anyTask.Started = 0 // tasks that ended before the wait began count too
	}
	listed := map[string]bool{}
	for _, part := range a.parts {
		listed[part.Task] = true
	}
	for _, record := range records {
		if !listed[record.Task] && record.Concludes(&anyTask) {
			a.parts = append(a.parts, record)
		}
	}
	ends := a.parts
	a.done = answered
	for _, seen := range a.live {
		if _, all := conclusion(seen, ends); !all {
			a.parts = append(a.parts, seen.Vanished())
			a.done = answered && time.Since(a.left) >= recordGrace
		}
	}
}
