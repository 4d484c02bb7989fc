package gridengine

import (
	"strings"

	"hpcq/parse/model"
)

// meaning is a state, and why a job is in it.
type meaning struct {
	state model.State
	cause model.Cause
	why   string
}

func (m meaning) apply(job *model.Job) {
	job.State = m.state
	job.Cause = m.cause
	job.Why = m.why
}

const stateLetters = "dEhrRsStTqwzPNxm"

func setState(job *model.Job, letters string) {
	job.RawState = letters
	readState(letters, job.Depends).apply(job)
	if job.State == model.Errored && strings.Contains(letters, "h") {
		job.Holds = model.UnnamedHold
	}
}

// readState reads the letters as flags: "hr" is a running job with a hold, and "Eqw" an error.
func readState(letters string, depends model.Depends) meaning {
	has := func(flags string) bool { return strings.ContainsAny(letters, flags) }
	allKnown := strings.Trim(letters, stateLetters) == ""
	switch {
	case !allKnown || has("z"):
		return meaning{state: model.Unknown}
	case has("E"):
		return meaning{model.Errored, model.ErrorState, "in an error state"}
	case has("d") && !has("q"):
		return meaning{model.Running, model.Leaving, "being deleted"}
	case has("sSTPN"):
		return meaning{model.Suspended, model.NoCause, "paused by a person or by its queue"}
	case has("rtxm"):
		return meaning{state: model.Running}
	case has("h") && depends != "":
		return meaning{model.Held, model.WaitsForJob, depends.Phrase()}
	case has("h"):
		return meaning{model.Held, model.UserHold, "on hold"}
	case has("qw"):
		return meaning{model.Pending, model.NoCause, "waits to be scheduled"}
	}
	return meaning{state: model.Unknown}
}
