package model

import (
	"cmp"
	"math"
	"time"
)

// Vanished is the job after it left the queue with no known outcome.
func (j *Job) Vanished() *Job {
	gone := *j
	gone.State, gone.Cause, gone.Why, gone.RawState, gone.Reason = Unknown, Vanished, "left the queue; outcome unknown", "", ""
	gone.Elapsed, gone.Estimated, gone.Path = Opt[time.Duration]{}, 0, ""
	gone.LimitKind = OtherLimit
	if gone.Shape == Unstarted {
		gone.Shape = Subrange
	}
	return &gone
}

// Part is the tasks that named names, with everything else taken from the range that they are in.
func (j *Job) Part(named *Job) *Job {
	part := *j
	part.ID, part.Task, part.Shape, part.Tasks = named.ID, named.Task, named.Shape, named.Tasks
	if part.Shape == Unstarted {
		part.Shape = Subrange
	}
	return &part
}

// Concludes reports whether an accounting record tells how the job, last seen in the queue as seen, ended.
// The record of an earlier attempt, or of an old job with the same number, does not. Nor does one that shows an array
// as a plain job, as Slurm's does for a moment.
func (j *Job) Concludes(seen *Job) bool {
	if !j.State.Ended() || !j.Overlaps(seen) || (j.Shape == Single) != (seen.Shape == Single) {
		return false
	}
	if !j.Started.Known() {
		return j.Ended.Known() && j.Ended >= seen.Submitted || j.State == Cancelled
	}
	return j.Started >= seen.Submitted && cmp.Or(j.Ended, j.Started) >= seen.Started
}

// CPUShare is the part of its CPUs that the job kept busy, from 0 to 1.
func (j *Job) CPUShare() (float64, bool) {
	offered := j.Elapsed.Or(0).Seconds() * float64(j.CPUs.Or(0))
	if offered == 0 || !j.CPUTime.Known() {
		return 0, false
	}
	return j.CPUTime.Or(0).Seconds() / offered, true
}

// Enough is a request with room to spare for a completed job that used under a third of what it asked for.
// Each resource is zero where the gap is narrow, or the job too short for its usage to have been sampled.
func (j *Job) Enough() Request {
	var enough Request
	elapsed := j.Elapsed.Or(0)
	if j.State != Completed || elapsed < time.Minute {
		return enough
	}
	if share, ok := j.CPUShare(); ok && share < 1.0/3 && j.CPUs.Or(0) > 1 && j.GPUs.Or(0) == 0 {
		enough.CPUs = max(1, int(math.Ceil(1.25*share*float64(j.CPUs.Or(0)))))
	}
	// The peak is that of one process, which says little of a job on several nodes.
	if peak := j.PeakMemory.Or(0); peak > 0 && 3*peak < j.Memory.Or(0) && j.Memory.Or(0) > 2*GiB && j.Nodes.Or(1) == 1 {
		enough.Memory = (peak*3/2/GiB + 1) * GiB
	}
	if limit := j.Limit.Or(0); 3*elapsed < limit && limit >= time.Hour {
		enough.Time = (elapsed * 3 / 2).Truncate(15*time.Minute) + 15*time.Minute
	}
	return enough
}
