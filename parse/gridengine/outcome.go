package gridengine

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// The values of qacct's "failed" that say how a job ended.
const (
	notFailed         = 0
	failedMigrating   = 24
	failedRescheduled = 25 // by exit 99, by qmod -r, or for a host that was lost
	failedOutputFile  = 26
	failedShell       = 27
	failedWorkDir     = 28
	failedByExit100   = 30
	failedAtSomeLimit = 37 // on time or on memory
	failedAtTime      = 44
	failedAtMemory    = 46
	failedAfterStart  = 100 // usually by a signal
)

// The signals by which a job is stopped, or warned that it will be.
const (
	sigkill = 9
	sigusr1 = 10
	sigusr2 = 12
	sigxcpu = 24
)

var (
	killedAtLimit = meaning{model.Failed, model.OverLimit, "killed at a limit on time or memory"}
	killedByQdel  = meaning{model.Cancelled, model.NoCause, "killed, as by qdel"}
	outOfTime     = meaning{model.Failed, model.OutOfTime, "ran out of time"}
	outOfMemory   = meaning{model.Failed, model.OutOfMemory, "ran out of memory"}
)

// noLaterRun ends the words for an attempt that was to be followed by another, until that one's record is read.
const noLaterRun = "; no later run is recorded"

// ending is what a record says of how one attempt ended.
type ending struct {
	use
	ran           bool
	failed, exit  int
	deletedBy     string // Univa's word for it
	inReservation bool
}

// setOutcome reads "failed" before "exit_status": a job that never started has exit status 0.
func (e ending) setOutcome() {
	job := e.job
	if e.ran {
		job.ExitCode = model.Some(e.exit)
	}
	if e.failed != notFailed && e.exit > model.SignalExit {
		job.Signal = model.Some(e.exit - model.SignalExit)
	}
	if e.failed == failedWorkDir {
		job.Path = job.WorkDir
	}
	e.outcome().apply(job)
	if job.Cause == model.OutOfMemory {
		job.Overrun = e.overrun()
	}
}

func (e ending) outcome() meaning {
	job := e.job
	byDaemon := strings.HasPrefix(e.deletedBy, "execd") || strings.HasPrefix(e.deletedBy, "qmaster")
	// A script may catch the signal and exit as it likes.
	killed := byDaemon || e.failed == failedAtSomeLimit || e.failed == failedAfterStart
	signal := job.Signal.Or(0)
	stoppedByScheduler := byDaemon || e.failed == failedAtSomeLimit ||
		killed && slices.Contains([]int{sigkill, sigusr1, sigusr2, sigxcpu}, signal)
	_, reachedMemory := e.reachedMemory()
	switch {
	case e.failed == failedAtMemory:
		return outOfMemory
	case e.failed == failedAtTime, killed && e.reachedTime("h_rt"):
		return outOfTime
	case e.deletedBy != "" && !byDaemon:
		return meaning{model.Cancelled, model.NoCause, "deleted by " + e.deletedBy}
	case e.failed == failedRescheduled, e.failed == failedMigrating:
		return e.rescheduled()
	case stoppedByScheduler && reachedMemory:
		return outOfMemory
	case stoppedByScheduler && e.reachedTime("s_rt"):
		return meaning{model.Failed, model.OutOfSoftTime, "ran out of time at its soft limit, s_rt"}
	case stoppedByScheduler && e.reachedCPUTime():
		return meaning{model.Failed, model.OverLimit, "used more CPU time than it asked for"}
	case byDaemon, e.failed == failedAtSomeLimit:
		return killedAtLimit
	case killed && signal == sigkill && e.inReservation:
		return meaning{model.Cancelled, model.NoCause, "killed, as by qdel or at the end of its reservation"}
	case killed && signal == sigkill:
		return killedByQdel
	case killed && signal != 0:
		return meaning{model.Failed, model.Signalled, model.SignalPhrase(signal)}
	}
	return e.unkilled()
}

// rescheduled is no outcome: the job went back into the queue, where it may still be, or was deleted without a record.
func (e ending) rescheduled() meaning {
	const asksToBeRescheduled = 99
	why := "rescheduled"
	if e.exit == asksToBeRescheduled {
		why += " by exit 99"
	}
	return meaning{model.Unknown, model.Vanished, why + noLaterRun}
}

// unkilled is the outcome of a job that ended by itself, or never began.
func (e ending) unkilled() meaning {
	switch {
	case e.failed == notFailed && e.exit == 0:
		return meaning{state: model.Completed}
	case e.failed == notFailed:
		return meaning{model.Failed, model.BadExit, model.ExitPhrase(e.exit)}
	case e.failed == failedByExit100:
		return meaning{model.Failed, model.NoCause, "exit 100, which put it in an error state"}
	case e.failed == failedOutputFile:
		return meaning{model.Failed, model.BadOutput, "could not open its output file"}
	case e.failed == failedShell:
		return meaning{model.Failed, model.BadShell, "could not find its shell"}
	case e.failed == failedWorkDir:
		return meaning{model.Failed, model.BadWorkDir, "could not enter its working directory"}
	case !e.ran:
		return meaning{model.Failed, model.LaunchFailed, "could not start: " + e.job.Reason}
	}
	return meaning{model.Failed, model.NoCause, e.job.Reason}
}
