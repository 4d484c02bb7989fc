package gridengine

import (
	"strings"

	"hpcq/parse/model"
)

// The values of qacct's "failed" that say how a job ended.
const (
	notFailed         = 0
	failedOutputFile  = 26
	failedWorkDir     = 28
	failedAtSomeLimit = 37 // on time or on memory
	failedAtTime      = 44
	failedAtMemory    = 46
	failedAfterStart  = 100 // usually by a signal
)

var killedAtLimit = meaning{model.Failed, model.Signalled, "killed at a limit on time or memory"}

// setOutcome reads "failed" before "exit_status": a job that never started has exit status 0.
func setOutcome(job *model.Job, failed, exit int) {
	const signalBase = 128
	if job.Started.Known() {
		job.ExitCode = model.Some(exit)
	}
	if failed != notFailed && exit > signalBase {
		job.Signal = model.Some(exit - signalBase)
	}
	if failed == failedWorkDir {
		job.Path = job.WorkDir
	}
	outcome(job, failed, exit).apply(job)
}

func outcome(job *model.Job, failed, exit int) meaning {
	const sigkill = 9
	killed := failed == failedAtSomeLimit || failed == failedAfterStart
	usedItsTime := job.Limit.Known() && job.Elapsed.Or(0) >= job.Limit.Or(0)
	usedItsMemory := job.Memory.Known() && job.PeakMemory.Or(0) >= job.Memory.Or(0)
	switch {
	case failed == notFailed && exit == 0:
		return meaning{state: model.Completed}
	case failed == notFailed:
		return meaning{model.Failed, model.BadExit, model.ExitPhrase(exit)}
	case failed == failedAtTime, killed && usedItsTime:
		return meaning{model.Failed, model.OutOfTime, "ran out of time"}
	case failed == failedAtMemory, failed == failedAtSomeLimit && usedItsMemory:
		return meaning{model.Failed, model.OutOfMemory, "ran out of memory"}
	case failed == failedAtSomeLimit:
		return killedAtLimit
	case failed == failedAfterStart && job.Signal.Or(0) == sigkill:
		return meaning{model.Cancelled, model.NoCause, "killed, as by qdel"}
	case failed == failedAfterStart && job.Signal.Known():
		return meaning{model.Failed, model.Signalled, model.SignalPhrase(job.Signal.Or(0))}
	case failed == failedOutputFile:
		return meaning{model.Failed, model.BadOutput, "could not open its output file"}
	case failed == failedWorkDir:
		return meaning{model.Failed, model.BadWorkDir, "could not enter its working directory"}
	case !job.Started.Known():
		return meaning{model.Failed, model.LaunchFailed, "could not start: " + job.Reason}
	}
	return meaning{model.Failed, model.NoCause, job.Reason}
}

// setDeletedBy takes Univa's word for who deleted a job, whose script may have caught the signal and exited 0.
func setDeletedBy(job *model.Job, who string) {
	// Its own daemons delete a job at a limit.
	byDaemon := strings.HasPrefix(who, "execd")
	switch {
	case who == "" || job.Cause == model.OutOfTime || job.Cause == model.OutOfMemory:
	case !byDaemon:
		meaning{model.Cancelled, model.NoCause, "deleted by " + who}.apply(job)
	case job.State == model.Cancelled:
		killedAtLimit.apply(job)
	}
}
