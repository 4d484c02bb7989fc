package scheduler

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
)

// noIndex stands for a job that is no task or component.
const noIndex = -1

// sightings is all that the queue has shown of one job, since the queue itself forgets.
type sightings struct {
	any       bool
	submitted model.Time // the earliest that a row gave
	last      taskRows   // each task's latest row of its own, and the ranges that are no longer live

	waited     model.TaskSet // the tasks that were in a live range
	firstRange *model.Job
	cutShort   bool // a live range did not name all its tasks

	// givenUp is the start of the last attempt after which a task waited again, by its index.
	givenUp map[int]model.Time
}

// noteExists notes that the job was in the queue, by a row that may not be the scheduler's own.
func (s *sightings) noteExists(row *model.Job) {
	s.any = true
	if row.Submitted.Known() {
		s.submitted = min(cmp.Or(s.submitted, row.Submitted), row.Submitted)
	}
}

func (s *sightings) note(rows []*model.Job) taskRows {
	for _, row := range rows {
		s.noteExists(row)
	}
	listed := arrange(rows)
	s.noteRanges(listed.ranges)
	for index, row := range listed.tasks {
		s.last.setTask(index, s.follow(index, s.last.tasks[index], row))
	}
	if bare := listed.bare; bare != nil {
		s.last.bare = s.follow(noIndex, s.last.bare, bare)
		s.cutShort = s.cutShort || bare.IsRange() && bare.Live()
	}
	return listed
}

func (s *sightings) noteRanges(ranges []*model.Job) {
	live := only(ranges, isLive)
	over := only(ranges, func(row *model.Job) bool { return !row.Live() })
	s.last.ranges = joinByState(slices.Concat(s.last.ranges, over))
	if len(live) == 0 {
		return
	}
	s.firstRange = cmp.Or(s.firstRange, live[0])
	waiting := tasksIn(live)
	s.waited = s.waited.Union(waiting)
	for index, before := range s.last.among(waiting) {
		s.giveUp(index, before)
		delete(s.last.tasks, index)
	}
}

// follow is what to remember of a task that had one row, or none, and now has another.
func (s *sightings) follow(index int, before, row *model.Job) *model.Job {
	switch {
	case before == nil:
	case row.State.Waiting():
		s.giveUp(index, before)
	case row.Cause == model.Vanished && before.State.Ended():
		return before // the scheduler has forgotten how it ended
	}
	return row
}

func (s *sightings) giveUp(index int, attempt *model.Job) {
	if !attempt.Started.Known() {
		return
	}
	if s.givenUp == nil {
		s.givenUp = map[int]model.Time{}
	}
	s.givenUp[index] = attempt.Started
}

// outcome picks, of a task's last row and its record, the one that tells how it ended. Either may be nil,
// and so is the result if neither tells.
func (s *sightings) outcome(index int, row, record *model.Job) *model.Job {
	if row != nil && row.State.Ended() {
		ranAgain := record != nil && row.Ended.Known() && record.Started > row.Ended
		if ranAgain {
			return record
		}
		return row
	}
	if record == nil {
		return nil
	}
	isOfEarlierAttempt := record.Started.Known() && record.Started <= s.givenUp[index]
	if isOfEarlierAttempt || row != nil && !record.Concludes(row) {
		return nil
	}
	return record
}

// indexes is those of all the tasks that were listed.
func (s *sightings) indexes() model.TaskSet { return s.last.allIndexes().Union(s.waited) }

// isHeterogeneous reports whether the job's parts are components, which enter and leave the queue together.
func (s *sightings) isHeterogeneous() bool {
	leader := s.last.tasks[0]
	return leader != nil && leader.Shape == model.Component
}
