package slurm

import (
	"slices"

	"hpcq/parse/model"
)

// endingReasons are those that Slurm gives to a job as it ends.
var endingReasons = []string{
	"NodeDown", "SystemFailure", "ReservationDeleted", "DeadLine", "JobLaunchFailure",
	"NonZeroExitCode", "RaisedSignal", "TimeLimit", "OutOfMemory", "InactiveLimit",
}

// hasPastReason reports whether a job that ran and ended still has the reason of its wait, as accounting keeps it.
func hasPastReason(job *model.Job) bool {
	hasRun := job.Started.Known() || job.State != model.Cancelled
	if !job.State.Ended() || !hasRun || job.Reason == "" || slices.Contains(endingReasons, job.Reason) {
		return false
	}
	if _, isLimit := splitLimitReason(job.Reason); isLimit && job.Cause == model.OutOfTime {
		return false // that limit may be what stopped it
	}
	_, isOfAWait := lookUpReason(job.Reason)
	return isOfAWait
}
