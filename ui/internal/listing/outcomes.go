package listing

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/spell"
	"hpcq/parse/model"
)

// outcome is a value of outcome:, which is one way for a job to end.
type outcome struct {
	name       string
	otherNames []string // what schedulers and their users call it
	state      model.State
	causes     []model.Cause // nil for any
}

var outcomes = []outcome{
	{"timeout", []string{"timed-out", "out-of-time", "time"}, model.Failed, []model.Cause{
		model.OutOfTime, model.OutOfSoftTime,
	}},
	{"oom", []string{"out-of-memory", "memory"}, model.Failed, []model.Cause{model.OutOfMemory}},
	{"exit", nil, model.Failed, []model.Cause{model.BadExit}},
	{"signal", nil, model.Failed, []model.Cause{model.Signalled}},
	{"node-fail", []string{"node-failed", "node"}, model.Failed, []model.Cause{model.NodeFailed}},
	{"preempted", nil, model.Failed, []model.Cause{model.Preempted}},
	{"launch", nil, model.Failed, []model.Cause{
		model.LaunchFailed, model.BadWorkDir, model.BadOutput, model.BadInput, model.BadShell, model.Rejected,
	}},
	{"failed", nil, model.Failed, nil},
	{"cancelled", nil, model.Cancelled, nil},
	{"completed", nil, model.Completed, nil},
}

func outcomeNames() []string {
	names := make([]string, len(outcomes))
	for i := range outcomes {
		names[i] = outcomes[i].name
	}
	return names
}

// outcomeNamed gives the usual name for any of an outcome's names, in any letter case and with _ for -.
func outcomeNamed(typed string) (name string, found bool) {
	typed = strings.ReplaceAll(strings.ToLower(typed), "_", "-")
	for _, o := range outcomes {
		if typed == o.name || slices.Contains(o.otherNames, typed) {
			return o.name, true
		}
	}
	return "", false
}

func readOutcome(typed string) (string, error) {
	if name, found := outcomeNamed(typed); found {
		return name, nil
	}
	return "", notOneOf(typed, "an outcome", outcomeNames())
}

func readState(typed string) (string, error) {
	if state, known := model.ParseState(typed); known {
		return state.String(), nil
	}
	if name, isOutcome := outcomeNamed(typed); isOutcome {
		return "", fmt.Errorf("%q is not a state, but a way to fail; write %s", typed, OutcomeQualifier.with(name))
	}
	return "", notOneOf(typed, "a state", model.Names(model.States()))
}

// notOneOf is the error for a value that is none of a few names.
func notOneOf(typed, what string, names []string) error {
	guess := ""
	if nearest, found := spell.Nearest(typed, names); found {
		guess = " (did you mean " + nearest + "?)"
	}
	return fmt.Errorf("%q is not %s%s; use one of %s", typed, what, guess, strings.Join(names, ", "))
}

func hasOutcome(job *model.Job, name string) bool {
	if !job.State.Ended() {
		return false
	}
	for i := range outcomes {
		if o := &outcomes[i]; o.name == name {
			return job.State == o.state && (o.causes == nil || slices.Contains(o.causes, job.Cause))
		}
	}
	return false
}
