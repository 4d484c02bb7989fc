package pbs

import (
	"cmp"
	"fmt"
	"strings"

	"hpcq/internal/lazy"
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

// plainStates holds the letters that need no other attribute to be understood.
var plainStates = map[string]meaning{
	"R": {model.Running, model.NoCause, ""},
	"E": {model.Running, model.Leaving, "finishing"},
	"B": {model.Running, model.NoCause, "the array has begun"},
	"S": {model.Suspended, model.NoCause, "paused by an admin or for another job"},
	"U": {model.Suspended, model.NoCause, "paused while its workstation is in use"},
	"W": {model.Pending, model.StartsLater, "set to start later"},
	"T": {model.Pending, model.NoCause, "being moved to another queue"},
	"M": {model.Unknown, model.NoCause, "moved to another server"},
}

// The values of substate that tell more than the state's letter.
const (
	substateHeld        = "20"
	substateDependency  = "22"
	substateLater       = "30"
	substateStageFailed = "37"
	substateDeleted     = "91"
	substateFinished    = "92"
	substateFailed      = "93"
)

func setState(job *model.Job, r *record) {
	job.RawState = r.get("job_state")
	if r.partial && setPartialState(job, r) {
		return
	}
	switch letter := strings.ToUpper(job.RawState); letter {
	case "Q":
		setWait(job, r.get("comment"))
		setReservationWait(job, r)
	case "W":
		setDelay(job, r)
	case "H":
		setHold(job, r)
	case "F", "X", "C":
		setOutcome(job, r)
	default:
		plainStates[letter].apply(job)
	}
}

// setDelay tells a start time that the user set from the one at which the server tries a stage-in again.
func setDelay(job *model.Job, r *record) {
	if r.get("substate") != substateStageFailed {
		plainStates["W"].apply(job)
		return
	}
	var sources []string
	for entry := range strings.SplitSeq(r.get("stagein"), ",") {
		if _, source, ok := strings.Cut(entry, "@"); ok {
			sources = append(sources, source)
		}
	}
	why := "its stage-in failed"
	if len(sources) > 0 {
		why += ", from " + model.Abridge(sources, 2)
	}
	meaning{model.Errored, model.BadInput, why}.apply(job)
}

// setReservationWait is for a reservation's queue, which is stopped until the reservation begins.
func setReservationWait(job *model.Job, r *record) {
	if job.Cause == model.QueueStopped && r.get("reserve_ID") != "" {
		meaning{model.Pending, model.StartsLater, "waits for reservation " + job.Queue + " to begin"}.apply(job)
	}
}

var waitCauses = []struct {
	phrase string
	cause  model.Cause
	why    string
}{
	{"queue not started", model.QueueStopped, "its queue is stopped"},
	{"subjob", throttled.cause, throttled.why},
	{"placement set is too small", model.NoRoom, "no placement set has room for it, and none may be large enough"},
	{"limit", model.UsageLimit, ""},
	{"insufficient amount", model.NoRoom, "waits for free resources"},
	{"not enough", model.NoRoom, "waits for free resources"},
	{"no available resources", model.NoRoom, "waits for free resources"},
	{"too few free", model.NoRoom, "waits for free resources"},
	{"exclusive node", model.NoRoom, "waits for nodes that it can have to itself"},
	{"pack placement", model.NoRoom, "waits for free resources"},
	{"preempt enough", model.NoRoom, "waits for free resources"},
	{"nodes not available", model.NoRoom, "waits for free resources"},
	{"ineligible state", model.NoRoom, ""},
	{"multi-node", model.NoRoom, ""},
	{"primetime", model.OthersAhead, ""},
	{"confirmed reservation", model.NodesDown, "would run into a reservation"},
	{"top job", model.OthersAhead, "other jobs are ahead of it"},
	{"strict", model.OthersAhead, "other jobs are ahead of it"},
	{"draining system", model.OthersAhead, "other jobs are ahead of it"},
	{"dedicated time", model.NodesDown, "would run into a maintenance window"},
}

// setWait reads the scheduler's comment. One that is about something else, such as an earlier run, explains nothing.
func setWait(job *model.Job, comment string) {
	verdict, words, _ := strings.Cut(comment, ": ")
	switch {
	case strings.EqualFold(verdict, "Can Never Run"):
		job.Reason = comment
		neverRuns(words).apply(job)
	case strings.EqualFold(verdict, "Not Running"):
		job.Reason = comment
		notRunning(words).apply(job)
	default:
		meaning{model.Pending, model.NoCause, "waits to be scheduled"}.apply(job)
	}
	// A site's hook words its own limits, so the comment is all there is to go by.
	if job.Cause == model.UsageLimit && strings.Contains(words, "budget") {
		job.LimitKind = model.BudgetLimit
	}
}

func neverRuns(words string) meaning {
	why := "can never run: " + withoutStop(words)
	if short, ok := readShortage(words); ok {
		why = fmt.Sprintf("needs %s %s; only %s exist", short.asked, short.thing, short.total)
	}
	return meaning{model.Errored, model.NeverFits, why}
}

func notRunning(words string) meaning {
	m := meaning{model.Pending, model.UnknownReason, withoutStop(words)}
	lower := strings.ToLower(words)
	for _, known := range waitCauses {
		if strings.Contains(lower, known.phrase) {
			m.cause = known.cause
			m.why = cmp.Or(known.why, m.why)
			break
		}
	}
	if short, ok := readShortage(words); ok {
		m.why = fmt.Sprintf("needs %s %s; %s of %s free", short.asked, short.thing, short.free, short.total)
	}
	return m
}

// shortage is a resource that the scheduler found too little of.
type shortage struct{ thing, asked, free, total string }

var (
	// A space may have been lost where qstat folded the comment.
	shortagePattern = lazy.Compile(`resource:? ?(\w+) ?\(R: ?(\S+?) ?A: ?(\S+?) ?T: ?([^\s)]+)\)`)
	resourceWords   = map[string]string{"ncpus": "CPUs", "ngpus": "GPUs", "mem": "of memory"}
)

func readShortage(words string) (shortage, bool) {
	parts := shortagePattern.FindStringSubmatch(words)
	if parts == nil {
		return shortage{}, false
	}
	thing := cmp.Or(resourceWords[parts[1]], parts[1])
	return shortage{thing: thing, asked: parts[2], free: parts[3], total: parts[4]}, true
}
