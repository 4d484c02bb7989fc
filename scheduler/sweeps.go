package scheduler

import (
	"errors"
	"time"

	"hpcq/parse/model"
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
func (s *sweeps) done(start time.Time, cost time.Duration, upTo model.Time) {
	s.last = start
	s.restUntil = restAfter(cost, sweepRestFactor)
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

// restAfter is when a command that has just run may be run again.
func restAfter(cost, factor time.Duration) time.Time {
	return time.Now().Add(factor * cost)
}
