package demo

import (
	"strconv"

	"hpcq/parse/model"
)

// status is a job's state, with the reason for it.
type status struct {
	state  model.State
	cause  model.Cause
	reason string // in the scheduler's words
	why    string // in hpcq's
}

var (
	behindOthers = status{
		state: model.Pending, cause: model.OthersAhead, reason: "Priority", why: "other jobs are ahead of it",
	}
	lacksRoom = status{
		state: model.Pending, cause: model.NoRoom, reason: "Resources", why: "waits for free resources",
	}
	heldByOwner = status{
		state: model.Held, cause: model.UserHold, reason: "JobHeldUser", why: "held by its owner",
	}
)

func throttledTo(tasks int) status {
	return status{
		state: model.Pending, cause: model.Throttled,
		reason: "JobArrayTaskLimit", why: "runs " + strconv.Itoa(tasks) + " at a time",
	}
}

// fate is how a job will end.
type fate struct {
	status
	exit   model.Opt[int]
	stderr string
}

var (
	succeeds  = fate{status: status{state: model.Completed}, exit: model.Some(0)}
	cancelled = fate{status: status{state: model.Cancelled}}
	timesOut  = fate{
		status: status{state: model.Failed, cause: model.OutOfTime, why: "ran out of time"},
		stderr: "error: *** JOB CANCELLED DUE TO TIME LIMIT ***\n",
	}
	exceedsMemory = fate{
		status: status{state: model.Failed, cause: model.OutOfMemory, why: "ran out of memory"},
		stderr: "error: Detected 1 oom_kill event in this job\n",
	}
	lacksModule = fate{
		status: status{state: model.Failed, cause: model.BadExit, why: "exit 1"},
		exit:   model.Some(1),
		stderr: `Traceback (most recent call last):
  File "prepare.py", line 3, in <module>
    import scanpy
ModuleNotFoundError: No module named 'scanpy'
`,
	}
	crashes = fate{
		status: status{state: model.Failed, cause: model.BadExit, why: model.ExitPhrase(139)},
		exit:   model.Some(139),
		stderr: "run.sh: line 9: 48211 Segmentation fault      ./simulate\n",
	}
)

var rawStates = map[model.State]struct{ slurm, gridEngine string }{
	model.Errored:   {slurm: "PENDING", gridEngine: "Eqw"},
	model.Failed:    {slurm: "FAILED", gridEngine: "failed:0"},
	model.Running:   {slurm: "RUNNING", gridEngine: "r"},
	model.Suspended: {slurm: "SUSPENDED", gridEngine: "s"},
	model.Pending:   {slurm: "PENDING", gridEngine: "qw"},
	model.Held:      {slurm: "PENDING", gridEngine: "hqw"},
	model.Completed: {slurm: "COMPLETED", gridEngine: "failed:0"},
	model.Cancelled: {slurm: "CANCELLED", gridEngine: "failed:100"},
	model.Unknown:   {slurm: "REVOKED", gridEngine: "z"},
}

func (c *cluster) setStatus(j *job, s status) {
	j.State = s.state
	j.Cause = s.cause
	j.Reason = s.reason
	j.Why = s.why
	if c.scheduler != model.GridEngine {
		j.RawState = rawStates[s.state].slurm
		return
	}
	// Grid Engine estimates no start, and lists a reason only for an error.
	j.RawState = rawStates[s.state].gridEngine
	j.Estimated = 0
	if s.state != model.Errored {
		j.Reason = ""
	}
}
