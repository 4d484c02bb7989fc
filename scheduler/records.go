package scheduler

import (
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// takeOwnRecords takes in what accounting says of the user's jobs.
func (t *tracker) takeOwnRecords(records []*model.Job, now time.Time) {
	records = slices.DeleteFunc(lastAttempts(records), t.cancels.caused)
	t.own.conclude(backend.IndexParts(records), func(d *departure, end *model.Job) {
		t.keep(end, now)
		if d.row.State != model.Cancelled || end.State == model.Failed {
			t.tell(end)
		}
	})
	t.takeUnseenEnds(records, now)
	t.unseen = uncovered(t.unseen, only(records, func(record *model.Job) bool { return record.Ended >= t.sweeps.from }))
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

// takeUnseenEnds takes the records of jobs that ended with no poll to see them go. It tells the failures.
// The other tasks of their arrays, and of arrays that are on screen, are shown too, so that the counts are true.
func (t *tracker) takeUnseenEnds(records []*model.Job, now time.Time) {
	unseen := t.neverSeen(records)
	isNews := func(record *model.Job) bool { return record.State == model.Failed && !t.failures.has(record) }
	failed := backend.ByBase(only(unseen, isNews))
	going := t.stillGoing(unseen)
	onScreen := maps.Clone(going)
	for key := range t.kept {
		onScreen[key.Base] = true
	}
	for _, record := range unseen {
		// An older task may have had its time on screen.
		lateTask := onScreen[record.Base] && record.Ended > t.listedAt-seconds(keepEnded)
		if lateTask || failed[record.Base] != nil {
			t.keep(record, now)
		}
		if isNews(record) || lateTask && going[record.Base] {
			t.tell(record)
		}
	}
}

// neverSeen is the records, since the sweeps' bound and within the scope, that no row stands for.
// That of a job which is still followed, or which is known to have ended later, is of an earlier attempt.
func (t *tracker) neverSeen(records []*model.Job) []*model.Job {
	lately := only(records, func(record *model.Job) bool {
		couldBeListed := record.Submitted <= t.listedAt // one submitted since may be in the queue for another attempt
		kept := t.kept[record.Key()].job
		superseded := kept != nil && kept.State.Ended() && record.Ended <= kept.Ended
		return record.Ended >= t.sweeps.from && couldBeListed && !superseded && inScope(record, t.query)
	})
	followed := partsOf(lately, slices.Concat(t.listed, rowsOf(t.own.all)))
	return only(lately, func(record *model.Job) bool { return len(followed.Overlapping(record)) == 0 })
}
