package pbs

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

func setState(job *model.Job, r *record) {
	job.RawState = r.get("job_state")
	comment := r.get("comment")
	switch strings.ToUpper(job.RawState) {
	case "R":
		job.State = model.Running
	case "E":
		job.State, job.Cause, job.Why = model.Running, model.Leaving, "finishing"
	case "B":
		job.State, job.Why = model.Running, "the array has begun"
	case "S":
		job.State, job.Why = model.Suspended, "paused by an admin or for another job"
	case "U":
		job.State, job.Why = model.Suspended, "paused while its workstation is in use"
	case "W":
		job.State, job.Cause, job.Why = model.Pending, model.StartsLater, "set to start later"
	case "T":
		job.State, job.Why = model.Pending, "being moved to another queue"
	case "M":
		job.Why = "moved to another server"
	case "Q":
		setWait(job, comment)
	case "H":
		setHold(job, r, comment)
	case "F", "X", "C":
		setOutcome(job, r, comment)
	}
}

var shortage = regexp.MustCompile(`resource:? (\w+) \(R: (\S+) A: (\S+) T: ([^\s)]+)\)`)

var waitCauses = []struct {
	phrase string
	cause  model.Cause
	why    string
}{
	{"queue not started", model.QueueStopped, "its queue is stopped"},
	{"subjob", model.Throttled, "runs only a few tasks at a time"},
	{"limit", model.UsageLimit, ""},
	{"insufficient amount", model.NoRoom, "waits for free resources"},
	{"not enough", model.NoRoom, "waits for free resources"},
	{"no available resources", model.NoRoom, "waits for free resources"},
	{"top job", model.OthersAhead, "other jobs are ahead of it"},
	{"strict", model.OthersAhead, "other jobs are ahead of it"},
	{"draining system", model.OthersAhead, "other jobs are ahead of it"},
	{"dedicated time", model.NodesDown, "would run into a maintenance window"},
}

// setWait reads the scheduler's comment. One that is about something else, such as an earlier run, explains nothing.
func setWait(job *model.Job, comment string) {
	job.State, job.Why = model.Pending, "waits to be scheduled"
	verdict, words, _ := strings.Cut(comment, ": ")
	never := strings.EqualFold(verdict, "Can Never Run")
	if !never && !strings.EqualFold(verdict, "Not Running") {
		return
	}
	job.Reason, job.Why = comment, strings.TrimSuffix(words, ".")
	for _, known := range waitCauses {
		if strings.Contains(strings.ToLower(words), known.phrase) {
			job.Cause, job.Why = known.cause, cmp.Or(known.why, job.Why)
			break
		}
	}
	if never {
		job.State, job.Cause, job.Why = model.Errored, model.NeverFits, "can never run: "+strings.TrimSuffix(words, ".")
	}
	// A site's hook words its own limits, so the comment is all there is to go by.
	if job.Cause == model.UsageLimit && strings.Contains(words, "budget") {
		job.LimitKind = model.BudgetLimit
	}
	if parts := shortage.FindStringSubmatch(words); parts != nil {
		thing := cmp.Or(map[string]string{"ncpus": "CPUs", "ngpus": "GPUs", "mem": "of memory"}[parts[1]], parts[1])
		if job.Why = fmt.Sprintf("needs %s %s; %s of %s free", parts[2], thing, parts[3], parts[4]); never {
			job.Why = fmt.Sprintf("needs %s %s; only %s exist", parts[2], thing, parts[4])
		}
	}
}

func setHold(job *model.Job, r *record, comment string) {
	const dependencyHold = "22"
	job.State = model.Held
	switch holds := r.get("Hold_Types"); {
	case strings.Contains(comment, "too many failed attempts"):
		job.State, job.Cause, job.Why, job.Reason = model.Errored, model.LaunchFailed, "held after too many failed starts", comment
	case strings.Contains(holds, "u"):
		job.Cause, job.Why = model.UserHold, "held by its owner"
	case r.get("substate") == dependencyHold || job.Depends != "":
		job.Cause, job.Why = model.WaitsForJob, job.Depends.Phrase()
	case strings.ContainsAny(holds, "so"):
		job.Cause, job.Why, job.Reason = model.AdminHold, "held by an admin or the server", comment
	default:
		job.Cause, job.Why = model.UserHold, "on hold"
	}
}

type exitMeaning struct {
	cause model.Cause
	why   string
}

var (
	outOfTime   = exitMeaning{model.OutOfTime, "ran out of time"}
	outOfMemory = exitMeaning{model.OutOfMemory, "ran out of memory"}
	outOfCPU    = exitMeaning{model.Signalled, "used more CPU than it asked for"}

	// The negative exit codes, which the two families number differently.
	pbsExits    = map[int]exitMeaning{-29: outOfTime, -28: outOfCPU, -27: outOfMemory, -26: outOfMemory, -25: outOfCPU, -24: outOfCPU, -20: {model.NodeFailed, "its node failed"}}
	torqueExits = map[int]exitMeaning{-12: outOfCPU, -11: outOfTime, -10: outOfMemory}
)

// setOutcome trusts the substate over the exit status, which a subjob that never ran copies from its array.
func setOutcome(job *model.Job, r *record, comment string) {
	const deleted, finished, failed, sigterm = "91", "92", "93", 256 + 15
	substate, torque := r.get("substate"), strings.EqualFold(job.RawState, "C")
	exit, exited := text.Int(r.get("Exit_status")).Get()
	neverRan := job.Shape == model.Task && !torque && r.get("array_index") == "" && r.get("exec_host") == ""
	meaning := pbsExits[exit]
	if torque {
		meaning = torqueExits[exit]
	}
	job.State = model.Failed
	switch {
	case r.get("queue") != "" && r.get("mtime") == "" && !exited:
		job.State, job.Cause, job.Why = model.Unknown, model.Vanished, "finished; this listing does not say how"
	case neverRan || !exited && (substate == deleted || torque && !job.Started.Known()):
		job.State, job.Why, job.Started = model.Cancelled, "deleted before it ran", 0
	case meaning.why != "":
		job.Cause, job.Why = meaning.cause, meaning.why
	case strings.Contains(comment, "exceeded resource walltime") || exit == sigterm && job.Limit.Known() && job.Elapsed.Or(0) >= job.Limit.Or(0):
		job.Cause, job.Why = outOfTime.cause, outOfTime.why
	case substate == deleted || strings.Contains(comment, "and terminated") || torque && exit == sigterm:
		job.State = model.Cancelled
	case job.Shape == model.Whole && substate == failed:
		job.Why = "some of its tasks failed"
	case !exited && substate == finished && job.Depends != "":
		job.State, job.Why = model.Cancelled, "deleted, since a job that it needed failed"
	case !exited && substate == finished && !job.Started.Known():
		job.State, job.Why = model.Cancelled, "deleted before it ran"
	case !exited:
		job.State, job.Cause, job.Why = model.Unknown, model.Vanished, "finished, with no exit status"
	case exit < 0:
		job.Cause, job.Why = model.LaunchFailed, fmt.Sprintf("could not be started (code %d)", exit)
	case exit > 256:
		job.Cause, job.Why, job.Signal = model.Signalled, model.SignalPhrase(exit-256), model.Some(exit-256)
	case exit > 0:
		job.Cause, job.Why, job.ExitCode = model.BadExit, model.ExitPhrase(exit), model.Some(exit)
	case r.get("Stageout_status") == "0":
		job.Cause, job.Why, job.ExitCode = model.BadOutput, "ran, but its output could not be delivered", model.Some(0)
		job.Path = localPath(r.get("Output_Path"))
	default:
		job.State, job.ExitCode = model.Completed, model.Some(0)
	}
}
