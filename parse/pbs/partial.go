package pbs

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// What follows gives a state to part of a record, in which an attribute that is missing proves nothing.

var exceeded = map[string]meaning{
	"walltime": outOfTime, "mem": outOfMemory, "vmem": outOfMemory, "cput": outOfCPU, "ncpus": outOfCPU,
}

// setPartialState reports whether it has set the state. If not, the part says as much as a whole record would.
func setPartialState(job *model.Job, r *record) bool {
	comment := r.get("comment")
	exit, exited := text.Int(r.get("Exit_status")).Get()
	letter := strings.ToUpper(job.RawState)
	isStateless := letter == ""
	// A job that is to run again keeps the negative status of its last try, and an array that of any subjob.
	_, isFinalCode := pbsExits[exit]
	provesEnd := tellsOfEnd(comment) ||
		exited && job.Shape != model.Whole && (exit >= 0 || isFinalCode && exit < exitNodeLost || hasTorquesExit(r))
	holds := readHolds(r.get("Hold_Types"))
	mayWaitForJob := holds == model.SystemHold && !r.has("substate") && !r.has("depend") && !r.has("comment")
	switch {
	case letter == "F" || letter == "X" || letter == "C" || isStateless && provesEnd:
		setPartialOutcome(job, r)
	case letter == "H" && mayWaitForJob:
		// The one ends by itself and the other does not, so Held would say too much.
		meaning{model.Pending, model.UnknownReason, "held by the server for another job, or by an admin"}.apply(job)
	case !isStateless:
		return false
	case strings.Contains(comment, "too many failed attempts") || strings.HasPrefix(comment, "Job held by ") ||
		holds != 0 && waitComment.MatchString(comment):
		setHold(job, r)
	case waitComment.MatchString(comment):
		setWait(job, comment)
	default:
		meaning{model.Unknown, model.NoCause, "this part of its record does not give its state"}.apply(job)
	}
	return true
}

// hasTorquesExit goes by the spelling: PBS has "Exit_status".
func hasTorquesExit(r *record) bool {
	return slices.ContainsFunc(r.fields, func(field model.Field) bool { return field.Name == "exit_status" })
}

func setPartialOutcome(job *model.Job, r *record) {
	comment := r.get("comment")
	exit, exited := text.Int(r.get("Exit_status")).Get()
	ending, resource := endingOf(comment)
	overLimit, isOverLimit := exceeded[resource]
	isDeleted := ending == "terminated" || r.get("substate") == substateDeleted
	usedItsTime := job.Limit.Known() && job.Elapsed.Or(0) >= job.Limit.Or(0)
	switch {
	case isOverLimit:
		overLimit.apply(job)
	case exit == terminated && usedItsTime:
		outOfTime.apply(job)
	case isDeleted && waitComment.MatchString(comment):
		deletedUnrun.apply(job)
	case isDeleted:
		job.State = model.Cancelled
	case job.Shape == model.Whole && (r.get("substate") == substateFailed || ending == "failed"):
		meaning{model.Failed, model.NoCause, "some of its tasks failed"}.apply(job)
	case exited && (job.Shape != model.Whole || r.get("substate") == substateFinished):
		setExitStatus(job, r, exit, job.RawState == "C" || hasTorquesExit(r))
	case ending == "exceeded":
		meaning{model.Failed, model.OverLimit, "over a limit"}.apply(job)
	case ending == "failed":
		meaning{model.Failed, model.NoCause, "failed; this part of its record does not say how"}.apply(job)
	default:
		meaning{model.Unknown, model.Vanished, "finished; this part of its record does not say how"}.apply(job)
	}
	if job.Cause == model.OutOfMemory {
		setOverrun(job, r, exit)
	}
}

// setExitStatus is for a job of which little but the status is known.
func setExitStatus(job *model.Job, r *record, exit int, torque bool) {
	coded, isCoded := pbsExits[exit]
	if torque {
		coded, isCoded = torqueExits[exit]
	}
	_, wasStopped := pbsStops[exit]
	switch {
	case isCoded:
		coded.apply(job)
	case wasStopped && !torque:
		meaning{model.Unknown, model.NoCause, fmt.Sprintf("%s (code %d)", pbsStops[exit], exit)}.apply(job)
	default:
		setExit(job, r, exit)
	}
	switch {
	case killedAtItsMemory(r, exit):
		outOfMemory.apply(job)
	case exit == terminated:
		job.Why += ", as when it is deleted or runs out of time"
	}
}

// pbsStops are the codes that mean a limit to Torque, and to PBS that the job's run was no failure.
var pbsStops = map[int]string{-11: "stopped, to be run again", -12: "checkpointed and stopped"}
