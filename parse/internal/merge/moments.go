package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// agree reports whether two sightings can be of one moment, though one may say more.
func agree(a, b *model.Job) bool {
	switch {
	case isStateless(a) || isStateless(b) || isFailedStart(a, b) || isFailedStart(b, a):
		return true
	case a.State.Waiting() && b.State.Waiting():
		return waitAlike(a, b) && !reasonsDiffer(a, b)
	case a.State == model.Unknown || b.State == model.Unknown: // as PBS's F, which does not tell how it ended
		return a.State == b.State || a.State.Ended() || b.State.Ended()
	case failuresDiffer(a, b):
		return false
	case a.State.Ended() && b.State.Ended():
		// Only the record's use shows that what the queue calls cancelled was killed for its memory.
		causes := []model.Cause{a.Cause, b.Cause}
		states := []model.State{a.State, b.State}
		wasKilled := slices.Contains(causes, model.OutOfMemory) && slices.Contains(states, model.Cancelled)
		return a.State == b.State || a.RawState == b.RawState || wasKilled
	}
	return a.State == b.State || isGuess(a) && b.State.Active() || isGuess(b) && a.State.Active()
}

// failuresDiffer reports whether two endings have different values of Grid Engine's "failed".
func failuresDiffer(a, b *model.Job) bool {
	return hasFailureCode(a) && hasFailureCode(b) && a.RawState != b.RawState
}

func hasFailureCode(job *model.Job) bool { return strings.HasPrefix(job.RawState, "failed:") }

func isStateless(job *model.Job) bool { return job.State == model.Unknown && job.RawState == "" }

// isGuess reports whether a job is only taken to wait, as from the notes that qstat -j prints for every job.
func isGuess(job *model.Job) bool {
	return job.Scheduler == model.GridEngine && job.RawState == "" && job.State == model.Pending
}

// isFailedStart reports whether a record is that of the attempt which left a job of Grid Engine in error.
func isFailedStart(listed, record *model.Job) bool {
	neverRan := !record.Started.Known() && record.Elapsed.Or(0) == 0
	isInError := listed.Scheduler == model.GridEngine && listed.State == model.Errored
	return isInError && record.State == model.Failed && neverRan
}

// waitAlike allows for a listing without reasons, which shows as pending what a reason shows to be held or stuck.
func waitAlike(a, b *model.Job) bool {
	switch {
	case a.State == b.State || a.Scheduler == model.Slurm:
		return true
	case a.Scheduler == model.GridEngine:
		return isGuess(a) && b.State == model.Held || isGuess(b) && a.State == model.Held
	}
	return a.RawState == b.RawState || a.RawState == "" || b.RawState == ""
}

func reasonsDiffer(a, b *model.Job) bool {
	if tellingness(a) < specific || tellingness(b) < specific || a.Reason == "" || b.Reason == "" {
		return false
	}
	return a.Cause != b.Cause && differ(plainReason(a), plainReason(b))
}

// plainReason undoes scontrol's underscores.
func plainReason(job *model.Job) string { return strings.ReplaceAll(job.Reason, "_", " ") }

// How much a cause says.
const (
	silent = iota
	vague
	specific
)

func tellingness(job *model.Job) int {
	switch job.Cause {
	case model.NoCause:
		return silent
	case model.UnknownReason, model.ErrorState, model.BadExit, model.Signalled, model.Vanished, model.Mixed:
		return vague
	case model.UserHold:
		if job.Reason == "" { // the letter of any hold
			return vague
		}
	}
	return specific
}

// tellsMore reports whether, of two sightings that agree, the first says more of the job's state.
func tellsMore(a, b *model.Job) bool {
	switch {
	case (a.State == model.Unknown) != (b.State == model.Unknown):
		return b.State == model.Unknown
	case a.State != b.State && isGuess(a) != isGuess(b):
		return isGuess(b)
	case a.Reason != "" && b.Reason != "" && !differ(plainReason(a), plainReason(b)):
		return whole(plainReason(b), plainReason(a)) != plainReason(b)
	}
	return cmp.Or(tellingness(a)-tellingness(b), cmp.Compare(len(a.Reason+a.Why), len(b.Reason+b.Why))) > 0
}

// compareMoments is above zero if a is the later, and zero if nothing tells.
// The order in a message does not: people also tell of how things are, and then of how they were.
func compareMoments(a, b *sighting) int {
	if ours, theirs := a.report(), b.report(); ours != nil && theirs != nil {
		return ours.Made.Compare(theirs.Made)
	}
	if stage(&a.Job) > stage(&b.Job) {
		return -compareMoments(b, a)
	}
	switch {
	case stage(&a.Job) == stage(&b.Job) && a.Ended.Known() && b.Ended.Known():
		return cmp.Compare(a.Ended, b.Ended)
	case stage(&a.Job) == stage(&b.Job):
		return b.quoted - a.quoted
	case cameBack(a, b):
		return 1
	}
	return -1
}

// stage is how far a job has come.
func stage(job *model.Job) int {
	switch {
	case job.State.Waiting():
		return 0
	case job.State.Active():
		return 1
	}
	return 2
}

// cameBack reports whether a job shows that it was put back in the queue after the run that another sighting is of.
func cameBack(now, run *sighting) bool {
	last := cmp.Or(run.Ended, run.Started)
	isNewer := last.Known() && max(now.Submitted, now.Started) > last
	wasRequeued := now.detail != nil && run.detail != nil && now.detail.Restarts > run.detail.Restarts
	endedForRequeue := run.Cause == model.NodeFailed || run.Cause == model.Preempted
	isBackForFault := now.Cause == model.LaunchFailed || now.Pausing
	return isNewer || wasRequeued || isBackForFault || now.quoted < run.quoted || endedForRequeue && now.at > run.at
}

// stateWords reads "pending (Priority)".
func stateWords(job *model.Job) string {
	words := job.State.String()
	if job.State == model.Unknown {
		words = "in state " + job.RawState
	}
	if job.State == model.Failed && hasFailureCode(job) {
		words += " (" + job.RawState + ")"
	}
	if job.State.Waiting() && job.Reason != "" {
		words += fmt.Sprintf(" (%.60s)", job.Reason)
	}
	return words
}
