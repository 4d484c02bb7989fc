package pbs

import (
	"fmt"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var (
	outOfTime    = meaning{model.Failed, model.OutOfTime, "ran out of time"}
	outOfMemory  = meaning{model.Failed, model.OutOfMemory, "ran out of memory"}
	outOfCPU     = meaning{model.Failed, model.OverLimit, "used more CPU than it asked for"}
	deletedUnrun = meaning{model.Cancelled, model.NoCause, "deleted before it ran"}
)

const (
	exitNodeLost         = -20 // this and those above it may be followed by another run
	exitOverVirtual      = -26
	torqueExitOverMemory = -10
)

// The negative exit codes, which the two families number differently.
var (
	pbsExits = map[int]meaning{
		-14:             {model.Failed, model.NodeFailed, "one of its nodes failed"},
		exitNodeLost:    {model.Failed, model.NodeFailed, "its node failed"},
		-24:             outOfCPU,
		-25:             outOfCPU,
		exitOverVirtual: outOfMemory,
		-27:             outOfMemory,
		-28:             outOfCPU,
		-29:             outOfTime,
	}
	torqueExits = map[int]meaning{torqueExitOverMemory: outOfMemory, -11: outOfTime, -12: outOfCPU}
)

// The exit status of a job that a signal ended is that signal above signalBase.
const (
	signalBase = 256
	terminated = signalBase + 15
)

// setOutcome trusts the substate over the exit status, which an array gets from any of its subjobs.
func setOutcome(job *model.Job, r *record) {
	substate, comment := r.get("substate"), r.get("comment")
	exit, exited := text.Int(r.get("Exit_status")).Get()
	torque := strings.EqualFold(job.RawState, "C")
	exits := pbsExits
	if torque {
		exits = torqueExits
	}
	coded, isCoded := exits[exit]

	tableRow := r.get("queue") != "" && r.get("mtime") == "" && !exited
	unrecordedSubjob := job.Shape == model.Task && !torque && copiesParent(r)
	deletedWaiting := !exited && (substate == substateDeleted || torque && !job.Started.Known())
	usedItsTime := job.Limit.Known() && job.Elapsed.Or(0) >= job.Limit.Or(0)
	timedOut := strings.Contains(comment, "exceeded resource walltime") || exit == terminated && usedItsTime
	deletedRunning := substate == substateDeleted || strings.Contains(comment, "and terminated") ||
		torque && exit == terminated
	ending, _ := endingOf(comment)
	switch {
	case tableRow && ending != "" && ending != "finished":
		setPartialOutcome(job, r)
	case tableRow:
		meaning{model.Unknown, model.Vanished, "finished; this listing does not say how"}.apply(job)
	case unrecordedSubjob:
		withoutRecord(job, substate, comment).apply(job)
		job.Started = 0
	case deletedWaiting:
		deletedUnrun.apply(job)
		job.Started = 0
	case isCoded:
		coded.apply(job)
	case timedOut:
		outOfTime.apply(job)
	case deletedRunning && endedWithReservation(r):
		why := "stopped by the server, as when its reservation " + job.Queue + " ends"
		meaning{model.Failed, model.ReservationEnded, why}.apply(job)
	case deletedRunning:
		job.State = model.Cancelled
	case job.Shape != model.Whole && killedAtItsMemory(r, exit):
		setExit(job, r, exit)
		outOfMemory.apply(job)
	case job.Shape == model.Whole && substate == substateFailed:
		meaning{model.Failed, model.NoCause, "some of its tasks failed"}.apply(job)
	case !exited:
		withoutExit(job, substate).apply(job)
	default:
		setExit(job, r, exit)
	}
	if job.Cause == model.OutOfMemory {
		setOverrun(job, r, exit)
	}
}

// endedWithReservation is for a job that was deleted while it ran. The server does that under root's name.
func endedWithReservation(r *record) bool {
	return r.get("reserve_ID") != "" && strings.Contains(r.get("comment"), "terminated by root@")
}

// withoutRecord is what can be said of an ended subjob that only copies its parent. The server drops a subjob's own
// record if it keeps no history, or when the array is deleted, so the subjob may have run unless the array never began.
func withoutRecord(subjob *model.Job, substate, comment string) meaning {
	switch {
	case !subjob.Started.Known():
		return deletedUnrun
	case comment == "Subjob terminated":
		return meaning{model.Cancelled, model.NoCause, ""}
	case comment == "Subjob failed":
		return meaning{model.Failed, model.NoCause, "failed; the server kept no record of how"}
	case substate == substateDeleted:
		return meaning{model.Unknown, model.Vanished, "its array was deleted, with any record of whether it ran"}
	}
	return meaning{model.Unknown, model.Vanished, "ended or was deleted; the server kept no record of it"}
}

func withoutExit(job *model.Job, substate string) meaning {
	switch {
	case substate == substateFinished && job.Depends != "":
		return meaning{model.Cancelled, model.NoCause, "deleted, since its dependency could not be met"}
	case substate == substateFinished && !job.Started.Known() && job.Shape == model.Single:
		return meaning{model.Cancelled, model.NoCause, "dropped by the server, as when no queue will take it"}
	case substate == substateFinished && !job.Started.Known():
		return deletedUnrun
	}
	return meaning{model.Unknown, model.Vanished, "finished, with no exit status"}
}

func setExit(job *model.Job, r *record, exit int) {
	switch {
	case exit < 0:
		meaning{model.Failed, model.LaunchFailed, fmt.Sprintf("could not be started (code %d)", exit)}.apply(job)
	case exit > signalBase:
		meaning{model.Failed, model.Signalled, model.SignalPhrase(exit - signalBase)}.apply(job)
		job.Signal = model.Some(exit - signalBase)
	case exit > 0:
		meaning{model.Failed, model.BadExit, model.ExitPhrase(exit)}.apply(job)
		job.ExitCode = model.Some(exit)
	case r.get("Stageout_status") == "0":
		undelivered.apply(job)
		job.ExitCode = model.Some(0)
		job.Path = localPath(r.get("Output_Path"))
	default:
		job.State = model.Completed
		job.ExitCode = model.Some(0)
	}
}
