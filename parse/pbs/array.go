package pbs

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// arrayWait gathers what keeps the queued subjobs of one array from starting, since their own state is always Q.
// The parent tells it. A listing of one user's jobs has no parents, but there a subjob that has never run
// copies its parent's holds, substate and arguments.
type arrayWait struct {
	base       string
	fromParent bool
	told       bool       // by the parent, or by a copy of it
	stopped    *model.Job // the array, if it is held or set to start later
	limit      int        // on the subjobs that run at once; zero if none is known
	running    int
}

// note takes in the next record of the listing, with the job that was made of it.
func (a *arrayWait) note(job *model.Job, r *record) {
	if job.Base != a.base {
		*a = arrayWait{base: job.Base}
	}
	switch {
	case job.Shape == model.Whole:
		a.noteParent(job, r)
	case a.fromParent || job.Shape != model.Task:
	case job.State.Active():
		a.running++
	case !a.told && isQueued(job) && copiesParent(r):
		a.noteCopy(job, r)
	}
}

func (a *arrayWait) noteParent(parent *model.Job, r *record) {
	a.fromParent = true
	a.told = true
	a.limit = text.Int(r.get("max_run_subjobs")).Or(0)
	a.running = runningSubjobs(r).Or(0)
	if parent.State.Waiting() && !isQueued(parent) {
		a.stopped = new(*parent)
	}
}

var limitArgument = lazy.Compile(`(?:(?:^|\s)-J\s*[\d:-]+%|max_run_subjobs=)(\d+)`)

func (a *arrayWait) noteCopy(subjob *model.Job, r *record) {
	a.told = true
	if found := limitArgument.FindStringSubmatch(r.get("Submit_arguments")); found != nil {
		a.limit = text.Int(found[1]).Or(0)
	}
	switch {
	case readHolds(r.get("Hold_Types")) != 0:
		a.stopped = new(*subjob)
		setHold(a.stopped, r)
		a.stopped.Reason = strings.Clone(a.stopped.Reason) // the record lasts only for this call
	case r.get("substate") == substateLater:
		a.stopped = new(*subjob)
		plainStates["W"].apply(a.stopped)
	}
}

// explain gives a queued subjob, or a range of them, the reason for which its array waits.
func (a *arrayWait) explain(job *model.Job) {
	if job.Base != a.base || !job.InArray() || !isQueued(job) {
		return
	}
	// A limit that was read from the arguments may have been raised since.
	atLimit := a.limit > 0 && (a.running == a.limit || a.fromParent && a.running > a.limit)
	switch {
	case a.stopped != nil:
		meaning{a.stopped.State, a.stopped.Cause, a.stopped.Why}.apply(job)
		job.Reason = a.stopped.Reason
		job.Holds = a.stopped.Holds
		job.Depends = a.stopped.Depends
		job.LimitKind = model.OtherLimit
	case atLimit && job.State == model.Pending:
		throttled.apply(job)
		job.Throttle = int32(a.limit)
	}
}

func isQueued(job *model.Job) bool { return strings.EqualFold(job.RawState, "Q") }

// copiesParent reports whether a subjob's record is made up by the server, which has none of the subjob's own.
func copiesParent(r *record) bool {
	return !r.torque && !r.partial && r.get("array_index") == "" && r.get("exec_host") == ""
}

// runningSubjobs reads a parent's "Queued:11 Running:2 Exiting:0 Expired:7".
func runningSubjobs(r *record) model.Opt[int] {
	_, rest, _ := strings.Cut(r.get("array_state_count"), "Running:")
	count, _, _ := strings.Cut(rest, " ")
	return text.Int(count)
}
