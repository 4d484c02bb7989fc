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

const (
	// Sweeps ease from the one interval to the other as the user stays away.
	activeSweep = time.Minute
	idleSweep   = 10 * time.Minute
	// A sweep may find nothing, and qacct reads all its file for each, so they take a hundredth of the time at most.
	sweepRestFactor = 100
	// A sweep reaches this far behind the one before, for records that came late, and never further back than a day.
	latestRecord = 30 * time.Minute
	longestSweep = 24 * time.Hour
	// A job's end may be stamped a little before it is last listed, or by a clock that is behind.
	endMargin = 2 * time.Minute
	// Where there was no accounting, a job that leaves this much later has it looked for again.
	// Grid Engine has none between the rotation of its file and the next record.
	recheckAccounting = time.Hour
)

// sweeps is the state of the search for jobs that failed and were gone before a poll could see them.
type sweeps struct {
	from      model.Time // a failure before this is no news: it has been looked for, or the screen was not open
	last      time.Time
	restUntil time.Time
	failed    time.Time // when the history last could not be read
	absent    time.Time // when it was found not to exist; zero if it does
}

func (s *sweeps) due(now time.Time, current pace) bool {
	interval := min(max(current.idle/2, activeSweep), idleSweep)
	return s.absent.IsZero() && now.Sub(s.last) >= interval && !now.Before(s.restUntil)
}

// done notes a sweep that began at start, and that was to find what ended until upTo.
func (s *sweeps) done(start time.Time, upTo model.Time) {
	s.last = start
	s.restUntil = restAfter(start, sweepRestFactor)
	// Accounting that has been down takes a while to catch up.
	if start.Sub(s.failed) >= latestRecord {
		s.from = max(s.from, upTo-seconds(latestRecord))
	}
}

// noteAnswer takes the error of any reading of the history.
func (s *sweeps) noteAnswer(err error, now time.Time) {
	switch {
	case errors.Is(err, ErrNoHistory):
		s.absent = now
		s.failed = now
	case unlessIncomplete(err) != nil:
		s.failed = now
	default:
		s.absent = time.Time{}
	}
}

func (s *sweeps) knownAbsent(now time.Time) bool {
	return !s.absent.IsZero() && now.Sub(s.absent) < recheckAccounting
}

// restAfter is when a command that has run since start may be run again.
func restAfter(start time.Time, factor time.Duration) time.Time {
	return time.Now().Add(factor * time.Since(start))
}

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
	}
}

// fetchOwnOutcomes asks how the user's departed jobs ended, however many they are, and sweeps too if that is due.
// It returns the number of requests that it made.
func (t *tracker) fetchOwnOutcomes(ctx context.Context, current pace) int {
	now := time.Now()
	due := t.own.due(now)
	sweeping := t.wantsSweep(now, current)
	var records []*model.Job
	var err error
	requests := 1
	switch {
	case sweeping:
		records, requests, err = t.cluster.endedLately(ctx, t.sweepWindow())
	case t.bestNamed(due):
		records, err = t.cluster.ended(ctx, backend.Query{User: t.cluster.User, Like: rowsOf(due)})
	default:
		records, requests, err = t.cluster.endedLately(ctx, t.window(t.listedAt, due))
	}
	t.sweeps.noteAnswer(err, now)
	t.own.restUntil = restAfter(now, restFactor)
	t.takeOwnRecords(records, time.Now())
	t.tell(t.own.countTry(now, errors.Is(err, ErrNoHistory))...)
	if sweeping {
		t.sweeps.done(now, t.listedAt)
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

func (t *tracker) takeOwnRecords(records []*model.Job, now time.Time) {
	records = slices.DeleteFunc(lastAttempts(records), t.cancels.caused)
	t.own.conclude(backend.IndexParts(records), func(d *departure, end *model.Job) {
		t.keep(end, now)
		if d.row.State != model.Cancelled || end.State == model.Failed {
			t.tell(end)
		}
	})
	t.takeUnseenFailures(records, now)
}

// lastAttempts is one record for each job or task: the one that ended last.
func lastAttempts(records []*model.Job) []*model.Job {
	last := make(map[model.Key]*model.Job, len(records))
	for _, record := range records {
		if other := last[record.Key()]; other == nil || record.Ended >= other.Ended {
			last[record.Key()] = record
		}
	}
	return only(records, func(record *model.Job) bool { return last[record.Key()] == record })
}

// takeUnseenFailures finds the jobs that failed with no poll to see them go. The other tasks of their arrays are
// shown with them, so that the counts are true.
func (t *tracker) takeUnseenFailures(records []*model.Job, now time.Time) {
	lately := only(records, func(record *model.Job) bool {
		couldBeListed := record.Submitted <= t.listedAt // one submitted since may be in the queue for another attempt
		return record.Ended >= t.sweeps.from && couldBeListed && inScope(record, t.query)
	})
	t.unseen = uncovered(t.unseen, lately)
	untold := only(lately, func(record *model.Job) bool { return record.State == model.Failed && !t.failures.has(record) })
	if len(untold) == 0 {
		return
	}
	// The record of a job that is still followed, or that is known to have ended later, is of an earlier attempt.
	followed := partsOf(untold, slices.Concat(t.listed, rowsOf(t.own.all)))
	isUnseen := func(record *model.Job) bool {
		kept := t.kept[record.Key()].job
		superseded := kept != nil && kept.State.Ended() && record.Ended <= kept.Ended
		return !superseded && len(followed.Overlapping(record)) == 0
	}
	failed := only(untold, isUnseen)
	if len(failed) == 0 {
		return
	}
	for _, record := range only(narrow(lately, backend.Query{Like: failed}), isUnseen) {
		t.keep(record, now)
	}
	t.tell(failed...)
}

// fetchOthersOutcomes asks, in one command, how other users' departed jobs ended.
// Those that it learns of stay among the departures, so that their number limits how many more are asked about.
func (t *tracker) fetchOthersOutcomes(ctx context.Context) {
	now := time.Now()
	records, err := t.cluster.ended(ctx, backend.Query{Like: rowsOf(t.other.due(now))})
	t.sweeps.noteAnswer(err, now)
	t.other.restUntil = restAfter(now, restFactor)
	var concluded []*departure
	t.other.conclude(backend.IndexParts(records), func(d *departure, end *model.Job) {
		concluded = append(concluded, &departure{row: end, settled: cmp.Or(d.settled, now)})
	})
	t.other.countTry(now, errors.Is(err, ErrNoHistory))
	t.other.all = append(t.other.all, concluded...)
}
