package slurm

import (
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// meaning is what one of Slurm's states or reasons comes to.
type meaning struct {
	state model.State
	cause model.Cause
	why   string
}

// Slurm reports this signal when it cannot open a job's output file.
const launchFailureSignal = 53

var outOfMemory = meaning{model.Failed, model.OutOfMemory, "ran out of memory"}

var states = []struct {
	code, name string
	meaning
}{
	{"PD", "PENDING", meaning{state: model.Pending}},
	{"R", "RUNNING", meaning{state: model.Running}},
	{"CD", "COMPLETED", meaning{state: model.Completed}},
	{"CA", "CANCELLED", meaning{state: model.Cancelled}},
	{"F", "FAILED", meaning{state: model.Failed}},
	{"CG", "COMPLETING", meaning{model.Running, model.Leaving, "finishing"}},
	{"CF", "CONFIGURING", meaning{model.Running, model.NoCause, "its nodes are starting"}},
	{"RS", "RESIZING", meaning{model.Running, model.NoCause, "changing size"}},
	{"SI", "SIGNALING", meaning{model.Running, model.NoCause, "being signalled"}},
	{"SO", "STAGE_OUT", meaning{model.Running, model.NoCause, "copying its files out"}},
	{"S", "SUSPENDED", meaning{model.Suspended, model.NoCause, "paused by an admin or for another job"}},
	{"ST", "STOPPED", meaning{model.Suspended, model.NoCause, "stopped by a signal"}},
	{"TO", "TIMEOUT", meaning{model.Failed, model.OutOfTime, "ran out of time"}},
	{"OOM", "OUT_OF_MEMORY", outOfMemory},
	{"NF", "NODE_FAIL", meaning{model.Failed, model.NodeFailed, "its node failed"}},
	{"BF", "BOOT_FAIL", meaning{model.Failed, model.NodeFailed, "its node did not boot"}},
	{"PR", "PREEMPTED", meaning{model.Failed, model.Preempted, "gave way to a job of higher priority"}},
	{"DL", "DEADLINE", meaning{model.Failed, model.NoCause, "could not meet its deadline"}},
	{"RQ", "REQUEUED", meaning{model.Pending, model.NoCause, "going back into the queue"}},
	{"RF", "REQUEUE_FED", meaning{model.Pending, model.NoCause, "going back into the queue"}},
	{"EX", "EXPEDITING", meaning{model.Pending, model.NoCause, "going back to the front of the queue"}},
	{"RH", "REQUEUE_HOLD", meaning{model.Held, model.UserHold, "requeued with a hold"}},
	{"SE", "SPECIAL_EXIT", meaning{model.Held, model.UserHold, "requeued with a hold after its exit code"}},
	{"RD", "RESV_DEL_HOLD", meaning{model.Errored, model.NotAllowed, "its reservation was deleted"}},
	{"RV", "REVOKED", meaning{model.Unknown, model.NoCause, "moved to another cluster of the federation"}},
}

// readState takes a code, a name, or a name that a narrow column cut short ("OUT_OF_ME+").
func readState(raw string) meaning {
	word, _, _ := strings.Cut(strings.ToUpper(raw), " ") // "CANCELLED by 1001"
	word = strings.TrimSuffix(word, "+")
	var found meaning
	prefixes := 0
	for _, known := range states {
		if word == known.name || word == known.code {
			return known.meaning
		}
		if len(word) > 3 && strings.HasPrefix(known.name, word) {
			found = known.meaning
			prefixes++
		}
	}
	if prefixes != 1 {
		return meaning{}
	}
	return found
}

func (b *builder) setState(r *record, job *model.Job) {
	found := explanation{meaning: readState(job.RawState)}
	if found.state.Waiting() && job.Reason != "" {
		ofReason := remembered(b.reasons, job.Reason, readReasons)
		if found.state == model.Pending || ofReason.cause == model.Mixed {
			found = ofReason
		} else if ofReason.cause == model.LaunchFailed {
			// The state says only that it is held, as if its owner had done that.
			found.cause = ofReason.cause
			found.why = ofReason.why
		}
	}
	job.State = found.state
	found.explain(job)
	if job.State.Ended() {
		setOutcome(job, r[fieldExit])
	} else {
		detailWait(job, r)
	}
}

// detailWait names the jobs or the throttle that a reason speaks of.
func detailWait(job *model.Job, r *record) {
	switch job.Cause {
	case model.WaitsForJob:
		job.Why = job.Depends.Phrase()
	case model.DeadDependency:
		if strings.Contains(string(job.Depends), "(failed)") {
			job.Why = job.Depends.Phrase()
		}
	case model.Throttled:
		_, throttle, _ := strings.Cut(r.id(), "%")
		if limit, whole := strings.CutSuffix(throttle, "]"); whole {
			job.Why = "runs " + limit + " at a time"
			job.Throttle = int32(text.Int(limit).Or(0))
		}
	}
}

func setOutcome(job *model.Job, exit string) {
	job.ExitCode, job.Signal = exitStatus(exit)
	if job.Signal == model.Some(outOfMemoryMark) {
		job.Signal = model.Opt[int]{}
	}
	if job.State == model.Failed && job.Why == "" {
		failure(job).explain(job)
	}
	// Slurm's 0 means that no exit was recorded: a job that timed out did not exit 0.
	if job.State != model.Completed && job.ExitCode == model.Some(0) {
		job.ExitCode = model.Opt[int]{}
	}
	if job.Shape == model.Unstarted {
		job.Shape = model.Subrange
	}
}

// failure explains a job whose state says only that it failed.
func failure(job *model.Job) explanation {
	signal, code := job.Signal.Or(0), job.ExitCode.Or(0)
	switch {
	case signal == launchFailureSignal:
		return explanation{meaning: meaning{model.Failed, model.BadOutput, "could not open its output file"}}
	case signal != 0:
		return explanation{meaning: meaning{model.Failed, model.Signalled, model.SignalPhrase(signal)}}
	case code != 0:
		return explanation{meaning: meaning{model.Failed, model.BadExit, model.ExitPhrase(code)}}
	}
	if found, known := lookUpReason(job.Reason); known {
		return found
	}
	return explanation{meaning: meaning{why: job.Reason}}
}

// outOfMemoryMark stands in the place of a signal, and is none.
const outOfMemoryMark = 125
