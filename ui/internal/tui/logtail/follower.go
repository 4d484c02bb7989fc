// Package logtail follows the output of the job under a list's cursor.
package logtail

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

const (
	maxRemembered = 50 // logs
	// While nobody is at the keys, an array of short tasks must not take all the requests that there are to spare.
	idleLookUpEvery = 5 * time.Minute
	// Finding the files of a job that has ended may take the accounting too.
	requestsForEnded = 4
)

// Follower remembers where jobs write, and the end of what they wrote. It does one thing at a time.
// The zero Follower is ready for use.
type Follower struct {
	logs map[model.Key]*jobLog

	row    listing.Row
	writer *model.Job // of that row; nil if it has no log
	// last is the log that was last read for that row. It stays on show while the next member's waits to be looked up.
	last *jobLog
	// isNewRow has the log tried at once, so that coming back to a job is a way to try again after a failure.
	isNewRow bool

	isBusy     bool
	alarm      part.Latest
	alarmAt    time.Time
	idleSince  time.Time // zero while someone is at the keys
	idleLookUp time.Time
}

// HasLog reports whether any job of the row has started.
func (f *Follower) HasLog(s part.State, row listing.Row) bool {
	f.turnTo(row)
	return f.writer != nil && !s.Saved
}

// turnTo goes through a fold's members only when the row is new.
func (f *Follower) turnTo(row listing.Row) {
	if row == f.row {
		return
	}
	if f.row.Job == nil || row.Key() != f.row.Key() {
		f.last, f.isNewRow = nil, true
	}
	f.row = row
	f.writer = writerOf(row, func(job *model.Job) bool { return f.known(job) != nil })
}

func (f *Follower) known(job *model.Job) *jobLog {
	if log := f.logs[job.Key()]; log != nil && log.isOf(job) {
		return log
	}
	return nil
}

// remember makes room by forgetting the log that was shown longest ago.
func (f *Follower) remember(log *jobLog) {
	if f.logs == nil {
		f.logs = map[model.Key]*jobLog{}
	}
	if len(f.logs) >= maxRemembered {
		byShown := func(a, b *jobLog) int { return a.lastShown.Compare(b.lastShown) }
		delete(f.logs, slices.MinFunc(slices.Collect(maps.Values(f.logs)), byShown).job.Key())
	}
	f.logs[log.job.Key()] = log
}

// Follow starts whatever is due for the row's log. It is called after every message while the cursor rests there,
// and no command is run in any other way.
func (f *Follower) Follow(s part.State, row listing.Row) part.Request {
	if !f.HasLog(s, row) {
		return nil
	}
	log := f.known(f.writer)
	if log == nil {
		log = newJobLog(s, f.writer)
		f.remember(log)
	}
	log.see(s, f.writer)
	f.idleSince = pick.If(s.Attended, time.Time{}, cmp.Or(f.idleSince, s.Now))
	if f.isNewRow && s.Attended {
		log.pace.hurry()
	}
	f.isNewRow = false
	at := slices.IndexFunc(s.Snapshots, func(one scheduler.Snapshot) bool { return one.Name == log.job.Cluster })
	if f.isBusy || at < 0 || s.Snapshots[at].Cluster == nil {
		return nil
	}
	snapshot := s.Snapshots[at]
	if !log.isLocated {
		log.takeKnown(snapshot.Cluster)
	}
	due, isWanted := log.pace.next(f.idleSince, snapshot.Polled)
	switch {
	case !isWanted:
		return nil
	case due.After(s.Now):
		return f.wakeAt(s, due)
	case log.isLocated:
		f.last = log
		return f.start(log.read(snapshot.Cluster))
	case f.mayLookUp(s, snapshot, log.job):
		return f.start(log.locate(snapshot.Cluster))
	}
	return nil
}

// mayLookUp keeps to the budget of requests while nobody is at the keys, and spares a scheduler that is in trouble.
func (f *Follower) mayLookUp(s part.State, snapshot scheduler.Snapshot, job *model.Job) bool {
	switch {
	case snapshot.Err != nil:
		return false
	case s.Attended:
		return true
	case s.Now.Sub(f.idleLookUp) < idleLookUpEvery:
		return false
	case !snapshot.Cluster.BorrowRequests(pick.If(job.Live(), 1, requestsForEnded)):
		return false
	}
	f.idleLookUp = s.Now
	return true
}

// wakeAt has a message come at a time, after which Follow is called as after any.
func (f *Follower) wakeAt(s part.State, due time.Time) part.Request {
	if due.Equal(f.alarmAt) {
		return nil
	}
	f.alarmAt = due
	return f.alarm.After(due.Sub(s.Now), nil)
}

func (f *Follower) start(work part.Work) part.Request {
	f.isBusy = true
	return part.Do(func(ctx context.Context) part.Finish {
		finish := work(ctx)
		return func(s part.State) part.Request {
			f.isBusy = false
			return finish(s)
		}
	})
}

// SwitchStream turns from the stdout of the row's job to its stderr, or back.
func (f *Follower) SwitchStream(s part.State, row listing.Row) part.Request {
	if !f.HasLog(s, row) {
		return nil
	}
	log := f.known(f.writer)
	switch {
	case log == nil || !log.isLocated:
		return nil
	case !log.hasTwoFiles():
		return part.Inform("job " + log.job.ID + " has no separate file for its stderr")
	}
	log.want(!log.showsStderr())
	log.userChose = true
	return nil
}
