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
	// Caveat is what the outcome cannot vouch for. It comes once, just before Wait returns.
	Caveat string
	// HasLeft says that the jobs have all left the queue, and only their records are awaited.
	HasLeft bool
}

const briskInterval = 5 * time.Second

// Wait polls until each job has reached the point or one is errored, and returns their parts as last known.
// Every task that it knows of is among them, and one whose outcome it could not learn is Unknown.
// It sits out outages, and fails only when the context ends, a host keeps refusing the login,
// or a task that was named is none of its array's.
func (f *Fleet) Wait(
	ctx context.Context, jobs []*model.Job, until Until, interval time.Duration, progress func(Progress),
) ([]*model.Job, error) {
	var clusters []*Cluster
	byCluster := map[*Cluster][]*awaited{}
	var all []*awaited
	for _, named := range byJob(jobs) {
		c := f.Cluster(named[0].Cluster)
		if byCluster[c] == nil {
			clusters = append(clusters, c)
		}
		a := newAwaited(c, named, until)
		all = append(all, a)
		byCluster[c] = append(byCluster[c], a)
	}
	rounds := newRounds(clusters)
	start := time.Now()
	for {
		failure := rounds.ask(ctx, func(ctx context.Context, c *Cluster) error {
			return c.follow(ctx, unfinished(byCluster[c]))
		})
		parts := knownParts(all)
		counts := countStates(parts)
		if err := neverSubmitted(all); err != nil {
			return parts, err
		}
		if counts[model.Errored] > 0 || len(unfinished(all)) == 0 {
			if caveat := rangeCaveat(all); caveat != "" {
				progress(Progress{Counts: counts, Caveat: caveat})
			}
			return parts, nil
		}
		if err := rounds.hopeless(); err != nil {
			return parts, err
		}
		mayBeQueued := func(a *awaited) bool { return a.left.IsZero() }
		progress(Progress{Counts: counts, Err: failure, HasLeft: !slices.ContainsFunc(unfinished(all), mayBeQueued)})
		// A short job is noticed soon, and a long one costs a poll a minute.
		eased := min(max(briskInterval, time.Since(start)/10), idleInterval)
		if !slices.ContainsFunc(parts, isLive) {
			eased = briskInterval // only records are awaited, and not for long
		}
		if !rounds.rest(ctx, cmp.Or(interval, eased)) {
			return parts, context.Cause(ctx)
		}
	}
}

// byJob puts the parts of each job together, in the order in which the jobs first come.
func byJob(jobs []*model.Job) [][]*model.Job {
	var groups [][]*model.Job
	places := map[model.Key]int{}
	for _, job := range jobs {
		place, known := places[baseKey(job)]
		if !known {
			place = len(groups)
			places[baseKey(job)] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], job)
	}
	return groups
}

// baseKey is the key that all the parts of a job share.
func baseKey(job *model.Job) model.Key { return model.Key{Cluster: job.Cluster, Base: job.Base} }

func unfinished(all []*awaited) []*awaited {
	return those(all, func(a *awaited) bool { return !a.done })
}

func those(all []*awaited, passes func(*awaited) bool) []*awaited {
	return slices.DeleteFunc(slices.Clone(all), func(a *awaited) bool { return !passes(a) })
}

func knownParts(all []*awaited) []*model.Job {
	var parts []*model.Job
	for _, a := range all {
		parts = append(parts, a.started...)
		parts = append(parts, a.parts...)
	}
	return parts
}

func countStates(parts []*model.Job) model.Counts {
	var counts model.Counts
	for _, part := range parts {
		counts.Add(part)
	}
	return counts
}

func queryFor(all []*awaited) backend.Query {
	var query backend.Query
	for _, a := range all {
		query.Like = append(query.Like, a.probe())
	}
	return query
}

// follow is one round: the queue, then the records of what has left it.
func (c *Cluster) follow(ctx context.Context, open []*awaited) error {
	if len(open) == 0 {
		return nil
	}
	listed, damage := c.list(ctx, queryFor(open))
	if err := unlessIncomplete(damage); err != nil {
		return err
	}
	rows := backend.ByBase(listed)
	for _, a := range open {
		a.takeListing(rows[a.base()], damage != nil)
	}
	gone := those(open, (*awaited).hasLeft)
	failure := c.readRecords(ctx, those(gone, (*awaited).wantsRecords))
	c.readExtents(ctx, those(open, (*awaited).wantsFirstExtent))
	c.readExtents(ctx, those(gone, (*awaited).wantsLastExtent))
	if ctx.Err() != nil {
		return ctx.Err() // what it cut short is no answer
	}
	for _, a := range gone {
		a.conclude()
	}
	return cmp.Or(failure, damage)
}

// recordBatches keeps arrays few enough to be named, since a history of all jobs lacks some of their tasks, or all.
func recordBatches(gone []*awaited) [][]*awaited {
	plain := those(gone, func(a *awaited) bool { return !a.hasParts })
	if len(plain) <= maxNamed {
		return slices.Collect(slices.Chunk(gone, maxNamed))
	}
	arrays := those(gone, func(a *awaited) bool { return a.hasParts })
	return append(slices.Collect(slices.Chunk(arrays, maxNamed)), plain)
}

// readRecords asks no further once the accounting has failed to answer.
func (c *Cluster) readRecords(ctx context.Context, gone []*awaited) error {
	var failure error
	for _, batch := range recordBatches(gone) {
		answer := accounting{asked: time.Now(), err: failure}
		var records []*model.Job
		if unlessIncomplete(failure) == nil {
			records, answer.err = c.ended(ctx, recordsQuery(batch))
		}
		if lacksHistory(answer.err) {
			answer = accounting{asked: answer.asked, absent: true}
		}
		failure = cmp.Or(answer.err, failure)
		byBase := backend.ByBase(records)
		for _, a := range batch {
			answer.records = byBase[a.base()]
			a.takeRecords(answer)
		}
	}
	return failure
}

// recordsQuery names the owner where that is sure, since a scheduler may otherwise print everyone's records.
func recordsQuery(batch []*awaited) backend.Query {
	query := queryFor(batch)
	if !slices.ContainsFunc(batch, func(a *awaited) bool { return !a.seen.any }) {
		query.User = backend.Owner(query.Like)
	}
	return query
}

func lacksHistory(err error) bool { return errors.Is(err, ErrNoHistory) || backend.IsMissing(err) }

func (c *Cluster) readExtents(ctx context.Context, arrays []*awaited) {
	for batch := range slices.Chunk(arrays, maxNamed) {
		var probes []*model.Job
		for _, a := range batch {
			probes = append(probes, a.extentProbe())
		}
		extents, err := backend.Extents(ctx, c.backend, probes)
		failed := err != nil && !errors.Is(err, errors.ErrUnsupported)
		for _, a := range batch {
			a.takeExtent(extents[a.base()], failed)
		}
	}
}
