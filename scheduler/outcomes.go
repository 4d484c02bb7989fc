package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/share"
)

// mayYetBeRecorded reports whether sweeps still need a departure that was given up on: they would not reach back
// to its start otherwise.
func (t *tracker) mayYetBeRecorded(d *departure) bool {
	wasRunning := d.row.Started.Known() && d.row.State == model.Unknown
	return wasRunning && d.leftAt >= t.sweeps.from && t.sweeps.absent.IsZero()
}

func (t *tracker) wantsOwnOutcomes(now time.Time, _ pace) bool { return len(t.own.due(now)) > 0 }

func (t *tracker) wantsOthersOutcomes(now time.Time, _ pace) bool { return len(t.other.due(now)) > 0 }

func (t *tracker) wantsSweep(now time.Time, current pace) bool {
	listsOwn := t.query.User == "" || t.query.User == t.cluster.User
	return listsOwn && t.cluster.Origin != Saved && t.sweeps.due(now, current)
}

// giveUpWithoutAccounting settles what has left, where it is known that asking is no use.
func (t *tracker) giveUpWithoutAccounting(now time.Time) {
	if t.sweeps.knownAbsent(now) {
		t.tell(t.own.countTry(now, true)...)
		t.other.countTry(now, true)
		t.closeArrays(t.arraysToClose(), nil)
	}
}

// fetchOwnOutcomes asks how the user's departed jobs ended, however many they are, and sweeps too if that is due.
// It returns the number of requests that it made.
func (t *tracker) fetchOwnOutcomes(ctx context.Context, current pace) int {
	ctx, cost := t.cluster.stops.measureCost(ctx)
	now := time.Now()
	due := t.own.due(now)
	sweeping := t.wantsSweep(now, current)
	var records []*model.Job
	var err error
	var readWhole []*model.Job
	requests := 1
	switch {
	case sweeping:
		records, requests, err = t.cluster.endedLately(ctx, t.sweepWindow())
	case t.bestNamed(due):
		named := t.withEndedArraysWhole(rowsOf(due))
		records, err = t.cluster.ended(ctx, backend.Query{User: t.cluster.User, Like: named})
		if err == nil {
			readWhole = named
		}
	default:
		records, requests, err = t.cluster.endedLately(ctx, t.window(t.listedAt, due))
	}
	t.sweeps.noteAnswer(err, now)
	t.own.restUntil = restAfter(cost(), restFactor)
	t.takeOwnRecords(records, time.Now())
	t.tell(t.own.countTry(now, errors.Is(err, ErrNoHistory))...)
	t.followArrays(time.Now()) // the records may have brought one that no poll saw
	t.closeArrays(narrowToBases(t.arraysToClose(), readWhole), records)
	if sweeping {
		t.sweeps.done(now, cost(), t.listedAt)
		t.sweeps.last = share.AsOf(ctx, now) // so that windows come to sweep together
	}
	return requests
}

// bestNamed reports whether to ask by id, which is exact, and not by time. An id brings every task of its array,
// so that is a last resort while the array goes on losing tasks.
func (t *tracker) bestNamed(due []*departure) bool {
	rows := rowsOf(due)
	if len(backend.Bases(rows)) > maxNamed {
		return false
	}
	going := t.stillGoing(rows)
	isLastChance := func(d *departure) bool { return d.lastTry() && d.row.Started.Known() }
	return len(going) == 0 || slices.ContainsFunc(due, isLastChance)
}

// stillGoing is the base ids, among those of the jobs, that have a live part in the listing.
func (t *tracker) stillGoing(jobs []*model.Job) map[string]bool {
	parts := partsOf(jobs, t.listed)
	going := map[string]bool{}
	for _, base := range backend.Bases(jobs) {
		if slices.ContainsFunc(parts.Of(base), isLive) {
			going[base] = true
		}
	}
	return going
}

func (t *tracker) sweepWindow() backend.Window {
	window := t.window(t.sweeps.from, t.own.all)
	window.StartedFrom = earliestStart(window.StartedFrom, t.unseen)
	return window
}

// window holds the ends of the departures, and all the user's since from.
func (t *tracker) window(from model.Time, departed []*departure) backend.Window {
	for _, d := range departed {
		from = min(from, d.seenAt)
	}
	from -= seconds(endMargin)
	return backend.Window{User: t.cluster.User, EndedFrom: from, StartedFrom: earliestStart(from, rowsOf(departed))}
}

func earliestStart(latest model.Time, jobs []*model.Job) model.Time {
	for _, job := range jobs {
		if job.Started.Known() {
			latest = min(latest, job.Started)
		}
	}
	return latest
}

// fetchOthersOutcomes asks, in one command, how other users' departed jobs ended.
// Those that it learns of stay among the departures, so that their number limits how many more are asked about.
func (t *tracker) fetchOthersOutcomes(ctx context.Context) {
	ctx, cost := t.cluster.stops.measureCost(ctx)
	now := time.Now()
	records, err := t.cluster.ended(ctx, backend.Query{Like: rowsOf(t.other.due(now))})
	t.sweeps.noteAnswer(err, now)
	t.other.restUntil = restAfter(cost(), restFactor)
	var concluded []*departure
	t.other.conclude(backend.IndexParts(records), func(d *departure, end *model.Job) {
		concluded = append(concluded, &departure{row: end, settled: cmp.Or(d.settled, now)})
	})
	t.other.countTry(now, errors.Is(err, ErrNoHistory))
	t.other.all = append(t.other.all, concluded...)
}
