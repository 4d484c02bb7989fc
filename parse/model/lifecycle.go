package model

import (
	"cmp"
	"time"
)

// Vanished is the job after it left the queue with no known outcome.
func (j *Job) Vanished() *Job {
	gone := *j
	gone.State = Unknown
	gone.Cause = Vanished
	gone.Why = "left the queue; outcome unknown"
	gone.RawState = ""
	gone.Reason = ""
	gone.Path = ""
	gone.Elapsed = Opt[time.Duration]{}
	gone.Estimated = 0
	gone.LimitKind = OtherLimit
	if gone.Shape == Unstarted {
		gone.Shape = Subrange
	}
	return &gone
}

// Part is the tasks that named names, with everything else taken from the range that they are in.
func (j *Job) Part(named *Job) *Job {
	part := *j
	part.ID = named.ID
	part.Task = named.Task
	part.Shape = named.Shape
	part.Tasks = named.Tasks
	if part.Shape == Unstarted {
		part.Shape = Subrange
	}
	return &part
}

// TaskSet is the indexes of a task or a range. It is empty for any other job, and for a range that was cut short.
func (j *Job) TaskSet() TaskSet {
	if !j.InArray() {
		return nil
	}
	tasks, _ := ParseTasks(j.Task)
	return tasks
}

// WithTasks is those tasks of the job's array, with everything else taken from the job. The set must not be empty.
func (j *Job) WithTasks(tasks TaskSet) *Job {
	part := *j
	part.ID = schedulers[j.Scheduler].tasksID(j, tasks)
	part.Task = tasks.String()
	part.Tasks = Some(tasks.Count())
	part.Shape = Subrange
	if tasks.Count() == 1 {
		part.Shape = Task
	}
	return &part
}

// Concludes reports whether an accounting record tells how the job, last seen in the queue as seen, ended.
// The record of an earlier attempt, or of an old job with the same number, does not. Nor does one that shows an array
// as a plain job, as Slurm's does for a moment.
func (j *Job) Concludes(seen *Job) bool {
	sameKind := (j.Shape == Single) == (seen.Shape == Single)
	if !j.State.Ended() || !sameKind || !j.Overlaps(seen) {
		return false
	}
	if !j.Started.Known() {
		endedSinceSubmitted := j.Ended.Known() && j.Ended >= seen.Submitted
		return endedSinceSubmitted || j.State == Cancelled
	}
	return j.Started >= seen.Submitted && cmp.Or(j.Ended, j.Started) >= seen.Started
}

// MayFollow reports whether a record may be of a later run of an earlier one's job, whose id it has.
// A requeue counts as a new submission, and no number comes round as fast as this.
func (j *Job) MayFollow(earlier *Job) bool {
	lastSeen := max(earlier.Submitted, earlier.Ended)
	return j.User == earlier.User && j.Submitted >= earlier.Submitted && j.Submitted.Since(lastSeen).Or(0) < NumberLasts
}

// NumberLasts is a time within which no scheduler gives a job's number to another.
const NumberLasts = 30 * 24 * time.Hour
