package slurm

import (
	"time"

	"hpcq/parse/model"
)

// Ends for which Slurm gives the state of another.
var (
	rejected         = meaning{model.Failed, model.Rejected, "refused when it was submitted"}
	reservationEnded = meaning{model.Failed, model.ReservationEnded, "stopped when its reservation ended"}
	stoppedEarly     = meaning{model.Failed, model.OverLimit, "stopped before its own time limit"}
)

// correctEnding needs the job's times as well as its state.
func correctEnding(job *model.Job, r *record) {
	switch {
	case job.State != model.Failed:
	case wasRejected(job, r):
		explanation{meaning: rejected}.explain(job)
		if fault, known := lookUpReason(job.Reason); known {
			job.Why += ": " + fault.why
		}
		forgetRun(job)
	case timedOutEarly(job) && isInReservation(r):
		explanation{meaning: reservationEnded}.explain(job)
	case timedOutEarly(job):
		explanation{meaning: stoppedEarly, limit: model.BudgetLimit}.explain(job)
	case job.Cause == model.NodeFailed || r[fieldHosts] == noHosts:
		job.ExitCode = model.Opt[int]{} // Slurm's own 1, and not the script's
	}
}

const noHosts = "None assigned"

// wasRejected knows the record that Slurm keeps of a job which sbatch turned down: failed at once, on no node.
func wasRejected(job *model.Job, r *record) bool {
	onlyFailed := readState(job.RawState) == meaning{state: model.Failed}
	// A table may lack the column of nodes. squeue leaves it blank, and shows Slurm's own code as signal 1.
	hadNoNode := r[fieldHosts] == noHosts || job.Hosts == "" && job.Signal == model.Some(1)
	waited, timed := job.Ended.Since(job.Submitted).Get()
	return onlyFailed && hadNoNode && timed && waited <= time.Second
}

// forgetRun drops what Slurm makes up for a job that never ran.
func forgetRun(job *model.Job) {
	job.Started = 0
	job.ExitCode = model.Opt[int]{}
	job.Signal = model.Opt[int]{}
}

// timedOutEarly reports whether a job is TIMEOUT though it had time left, so that asking for more would not help.
func timedOutEarly(job *model.Job) bool {
	const slack = time.Minute
	elapsed, timed := job.Elapsed.Get()
	hadTimeLeft := job.Unlimited || elapsed+slack < job.Limit.Or(0)
	return job.Cause == model.OutOfTime && timed && elapsed > 0 && hadTimeLeft
}

// isInReservation takes a name or a number: sacct may have lost the name of a reservation that is over.
func isInReservation(r *record) bool {
	return present(r[fieldReservation]) != "" && r[fieldReservation] != "0"
}
