package model

import "time"

// LongestCleanUp is well over what schedulers allow a job to die in, and an epilog to run.
const LongestCleanUp = 5 * time.Minute

// IsStuckLeaving reports whether the job is known to have been ended longer ago than any cleaning up takes.
func (j *Job) IsStuckLeaving(now Time) bool {
	return j.Cause == Leaving && now.Since(j.LeavingSince).Or(0) >= LongestCleanUp
}

// OnceCleared is the node as it will be when the jobs that are leaving it have left.
func (n *Node) OnceCleared() *Node {
	if !n.Completing {
		return n
	}
	cleared := *n
	cleared.Completing = false
	if n.State.Usable() && n.CPUsUsed.Known() {
		cleared.State = LoadState(n.CPUsUsed.Or(0), n.CPUs.Or(0))
	}
	return &cleared
}
