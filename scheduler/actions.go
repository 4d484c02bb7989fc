package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// ActionWords is how an action is spoken of.
type ActionWords struct {
	Verb    string // "cancel"
	Done    string // "cancelled"
	Summary string // "Cancel jobs"; empty for an action that only a diagnosis offers
	Warning string // a consequence to read before saying yes, if there is one
}

// action is all that hpcq knows of one model.Action, apart from each backend's command for it.
// Every function must be set: nothing is chosen, allowed or judged by a default.
type action struct {
	ActionWords

	// routine lets one task of the user's own go without a question.
	routine bool
	// ends says that the job is meant to leave the queue.
	ends bool
	// preventsStart says that the action has failed on a waiting task that has started all the same.
	preventsStart bool
	// takesPaths says that the change can give the job a new working directory or output path.
	takesPaths bool
	// alone keeps a fix from being applied to several jobs at once.
	alone bool

	// mayLinger says why a job may not show a change that the scheduler took, if there is such a case.
	mayLinger string

	// reach picks the jobs that the action names, of what the user chose.
	reach func(Choice) []*model.Job
	// objection says why the action makes no sense for a job that is in the queue.
	objection func(*model.Job) error
	// overtaken says why a job that has changed since it was chosen is spared, where the action would still suit it.
	overtaken func(seen, current *model.Job) error
	// shows reports whether a part that is still in the queue is as the change would leave it.
	shows func(change model.Change, before, part *model.Job) bool
	// missed says why the action came too late, given the job's parts when none of them is unchanged.
	// It is empty if the action did not.
	missed func(parts []*model.Job) string
}

var fixWords = ActionWords{Verb: "fix", Done: "fixed"}

var actions = map[model.Action]action{
	model.Cancel: {
		ActionWords:   ActionWords{Verb: "cancel", Done: "cancelled", Summary: "Cancel jobs"},
		routine:       true,
		ends:          true,
		preventsStart: true,
		reach:         Choice.targets,
		objection:     noObjection,
		overtaken:     neverOvertaken,
		shows: func(_ model.Change, before, part *model.Job) bool {
			spared := before.IsRange() && before.State.Waiting() && !part.State.Waiting()
			return part.Cause == model.Leaving || spared
		},
		missed: endedByItself,
	},
	model.Hold: {
		ActionWords:   ActionWords{Verb: "hold", Done: "held", Summary: "Keep jobs from starting"},
		routine:       true,
		preventsStart: true,
		reach:         Choice.waitingParts,
		objection: func(job *model.Job) error {
			if job.State.Active() {
				return errors.New("it has started, and a hold only keeps a job from starting")
			}
			return nil
		},
		overtaken: neverOvertaken,
		shows: func(_ model.Change, before, part *model.Job) bool {
			// An errored job stays errored under a hold, which shows only in the scheduler's own state.
			erroredAsBefore := part.State == model.Errored && part.RawState == before.RawState
			return part.State != model.Pending && !erroredAsBefore
		},
		missed: stoppedWaiting,
	},
	model.Release: {
		ActionWords: ActionWords{Verb: "release", Done: "released", Summary: "Let held jobs start"},
		routine:     true,
		reach:       Choice.waitingParts,
		objection: func(job *model.Job) error {
			switch {
			case hasHold(job):
				return nil
			case isMixed(job):
				return errMixed
			}
			return fmt.Errorf("it is %s, not held", job.State)
		},
		overtaken: neverOvertaken,
		shows: func(_ model.Change, before, part *model.Job) bool {
			// Some schedulers show a job that waits for another as held, once the hold itself is gone.
			onlyWaits := part.Cause == model.WaitsForJob && before.Cause != model.WaitsForJob
			return !hasHold(part) || onlyWaits
		},
		missed: neverMissed,
	},
	model.Requeue: {
		ActionWords: ActionWords{
			Verb: "requeue", Done: "requeued", Summary: "Stop running jobs and queue them again",
			Warning: "What is running is stopped, and starts again from the beginning.",
		},
		reach: Choice.liveTasks,
		objection: func(job *model.Job) error {
			switch {
			case !job.State.Active():
				return errors.New("it has not started")
			case job.Cause == model.Leaving:
				return errors.New("it is already ending")
			}
			return nil
		},
		overtaken: func(seen, current *model.Job) error {
			if seen.Shape != model.Whole && !seen.IsRange() && seen.Started.Known() && current.Started > seen.Started {
				return errors.New("it has been restarted since it was chosen")
			}
			return nil
		},
		shows: func(_ model.Change, before, part *model.Job) bool {
			restarted := part.Started > before.Started
			return !part.State.Active() || part.Cause == model.Leaving || restarted
		},
		missed: leftTheQueue,
	},
	model.Suspend: {
		ActionWords: ActionWords{
			Verb: "suspend", Done: "suspended", Summary: "Pause running jobs",
			Warning: "A suspended job keeps its memory, and does no work until it is resumed.",
		},
		reach: Choice.liveTasks,
		objection: func(job *model.Job) error {
			switch {
			case job.State == model.Suspended:
				return errors.New("it is already suspended")
			case job.State != model.Running:
				return fmt.Errorf("it is %s, not running", job.State)
			case job.Cause == model.Leaving:
				return errors.New("it is already ending")
			}
			return nil
		},
		overtaken: neverOvertaken,
		shows:     func(_ model.Change, _, part *model.Job) bool { return part.State == model.Suspended },
		missed:    leftTheQueue,
	},
	model.Resume: {
		ActionWords: ActionWords{
			Verb: "resume", Done: "resumed", Summary: "Let suspended jobs go on",
			Warning: "Other jobs may have been given a suspended job's CPUs meanwhile.",
		},
		mayLinger: "it may be waiting for room, for a limit, or for its queue to be resumed",
		reach:     Choice.liveTasks,
		objection: func(job *model.Job) error {
			if job.State != model.Suspended {
				return fmt.Errorf("it is %s, not suspended", job.State)
			}
			return nil
		},
		overtaken: neverOvertaken,
		shows:     func(_ model.Change, _, part *model.Job) bool { return part.State == model.Running },
		missed:    neverMissed,
	},
	model.ClearError: {
		ActionWords: fixWords,
		takesPaths:  true,
		reach:       Choice.waitingParts,
		objection:   needsNoFix,
		overtaken:   recovered,
		shows:       func(_ model.Change, _, part *model.Job) bool { return part.State != model.Errored },
		missed:      neverMissed,
	},
	model.LowerTime: {
		ActionWords: fixWords,
		reach:       Choice.waitingParts,
		objection:   needsNoFix,
		overtaken:   recovered,
		shows: func(change model.Change, _, part *model.Job) bool {
			return part.Limit == model.Some(change.Limit) || part.State.Active()
		},
		missed: neverMissed,
	},
	model.AddGPUs: {
		ActionWords: fixWords,
		reach:       Choice.waitingParts,
		objection:   needsNoFix,
		overtaken:   recovered,
		shows:       func(change model.Change, _, part *model.Job) bool { return part.GPUs.Or(0) >= change.GPUs },
		missed:      neverMissed,
	},
	model.Edit: {
		ActionWords: ActionWords{Verb: "edit", Done: "changed", Summary: "Change what waiting jobs ask for"},
		reach:       Choice.waitingParts,
		objection: func(job *model.Job) error {
			if job.State.Active() {
				return errors.New("it has started, and only the request of a waiting job can be changed")
			}
			return nil
		},
		overtaken: neverOvertaken,
		// A row shows too little of a request, so confirmByRecords judges this.
		shows:  func(model.Change, *model.Job, *model.Job) bool { return true },
		missed: neverMissed,
	},
	// PrepareReruns plans it, and its own batches judge it.
	model.Rerun: {
		ActionWords: ActionWords{Verb: "rerun", Done: "run again", Summary: "Run ended jobs again"},
		reach:       Choice.targets,
		objection:   func(*model.Job) error { return errNotEnded },
		overtaken:   neverOvertaken,
		shows:       func(_ model.Change, _, part *model.Job) bool { return part.Live() },
		missed:      neverMissed,
	},
	model.DropDependency: {
		ActionWords: fixWords,
		alone:       true,
		reach:       Choice.waitingParts,
		objection:   needsNoFix,
		overtaken:   recovered,
		shows: func(_ model.Change, _, part *model.Job) bool {
			return !slices.ContainsFunc(part.Depends.List(), func(dep model.Dependency) bool { return dep.Dead })
		},
		missed: neverMissed,
	},
}

var errUnknownAction = errors.New("hpcq has no such action")

// WordsOf is how an action is spoken of.
func WordsOf(action model.Action) ActionWords {
	declared, known := actions[action]
	if !known {
		return ActionWords{Verb: "change", Done: "changed"}
	}
	return declared.ActionWords
}

// Describe reads "12 cancelled", or "12 not cancelled: Access denied".
func Describe(outcome model.Outcome) string {
	words := WordsOf(outcome.Change.Action)
	switch outcome.Result {
	case model.Done:
		return strings.TrimSuffix(outcome.Job.ID+" "+words.Done+"; "+outcome.Words, "; ")
	case model.Unconfirmed:
		return words.Verb + " " + outcome.Job.ID + ": outcome unknown (" + outcome.Words + ")"
	}
	return outcome.Job.ID + " not " + words.Done + ": " + outcome.Words
}

// Objection says why an action makes no sense for a job, if it does not. Such a job is never sent to the scheduler:
// holding a running job, or releasing one that is not held, succeeds there and does something else.
func Objection(action model.Action, job *model.Job) error {
	declared, known := actions[action]
	switch {
	case !known:
		return errUnknownAction
	case job.Cause == model.Vanished:
		return errLeftQueue
	case job.State.Ended():
		return alreadyEnded(job)
	}
	return declared.objection(job)
}

func alreadyEnded(job *model.Job) error { return fmt.Errorf("it has already ended (%s)", job.State) }

func noObjection(*model.Job) error { return nil }

// needsNoFix keeps a fix from a job that runs, which a lower time limit, for one, could end.
func needsNoFix(job *model.Job) error {
	if job.State.Active() {
		return errors.New("it has started, so it needs no fix")
	}
	return nil
}

func neverOvertaken(_, _ *model.Job) error { return nil }

func recovered(seen, current *model.Job) error {
	if seen.State == model.Errored && current.State != model.Errored {
		return errRecovered
	}
	return nil
}

// hasHold counts the hold that a scheduler puts on a job that it could not launch, and one that an error hides.
func hasHold(job *model.Job) bool {
	return job.State == model.Held || job.Cause == model.LaunchFailed || job.Holds == model.UnnamedHold
}

// neverMissed is for an action that lets a job go on: that it has then started, or ended, is what was wanted.
func neverMissed([]*model.Job) string { return "" }

func leftTheQueue(parts []*model.Job) string {
	if !slices.ContainsFunc(parts, isLive) {
		return "it has left the queue"
	}
	return ""
}

func stoppedWaiting(parts []*model.Job) string {
	if slices.ContainsFunc(parts, isLive) && !slices.ContainsFunc(parts, isWaiting) {
		return "it has started"
	}
	return leftTheQueue(parts)
}

func endedByItself(parts []*model.Job) string {
	// One that is listed with no outcome says no more than one that is gone.
	isCancelled := func(part *model.Job) bool { return part.State == model.Cancelled || part.Cause == model.Vanished }
	if len(parts) == 0 || slices.ContainsFunc(parts, isLive) || slices.ContainsFunc(parts, isCancelled) {
		return ""
	}
	return "it had already ended (" + parts[0].State.String() + ")"
}
