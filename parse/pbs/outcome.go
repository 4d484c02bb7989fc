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
	outOfCPU     = meaning{model.Failed, model.Signalled, "used more CPU than it asked for"}
	deletedUnrun = meaning{model.Cancelled, model.NoCause, "deleted before it ran"}
)

// The negative exit codes, which the two families number differently.
var (
	pbsExits = map[int]meaning{
		-20: {model.Failed, model.NodeFailed, "its node failed"},
		-24: outOfCPU,
		-25: outOfCPU,
		-26: outOfMemory,
		-27: outOfMemory,
		-28: outOfCPU,
		-29: outOfTime,
	}
	torqueExits = map[int]meaning{-10: outOfMemory, -11: outOfTime, -12: outOfCPU}
)

// The exit status of a job that a signal ended is that signal above signalBase.
const (
	signalBase = 256
	terminated = signalBase + 15
)

// setOutcome trusts the substate over the exit status, which a subjob that never ran copies from its array.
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
	unrunSubjob := job.Shape == model.Task && !torque && r.get("array_index") == "" && r.get("exec_host") == ""
	deletedWaiting := !exited && (substate == substateDeleted || torque && !job.Started.Known())
	usedItsTime := job.Limit.Known() && job.Elapsed.Or(0) >= job.Limit.Or(0)
	timedOut := strings.Contains(comment, "exceeded resource walltime") || exit == terminated && usedItsTime
	deletedRunning := substate == substateDeleted || strings.Contains(comment, "and terminated") ||
		torque && exit == terminated
	switch {
	case tableRow:
		meaning{model.Unknown, model.Vanished, "finished; this listing does not say how"}.apply(job)
	case unrunSubjob || deletedWaiting:
		deletedUnrun.apply(job)
		job.Started = 0
	case isCoded:
		coded.apply(job)
	case timedOut:
		outOfTime.apply(job)
	case deletedRunning:
		job.State = model.Cancelled
	case job.Shape == model.Whole && substate == substateFailed:
		meaning{model.Failed, model.NoCause, "some of its tasks failed"}.apply(job)
	case !exited:
		withoutExit(job, substate).apply(job)
	default:
		setExit(job, r, exit)
	}
}

func withoutExit(job *model.Job, substate string) meaning {
	switch {
	case substate == substateFinished && job.Depends != "":
		return meaning{model.Cancelled, model.NoCause, "deleted, since a job that it needed failed"}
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
		meaning{model.Failed, model.BadOutput, "ran, but its output could not be delivered"}.apply(job)
		job.ExitCode = model.Some(0)
		job.Path = localPath(r.get("Output_Path"))
	default:
		job.State = model.Completed
		job.ExitCode = model.Some(0)
	}
}
