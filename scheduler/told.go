package scheduler

import (
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// tell adds jobs of the user's to the changes. A failure is told once, whoever finds it.
func (t *tracker) tell(jobs ...*model.Job) {
	for _, job := range jobs {
		if job.State == model.Failed {
			if t.failures.has(job) {
				continue
			}
			t.failures.add(job, t.listedAt)
		}
		t.changed = append(t.changed, job)
	}
}

// takeChanged hands over the changes. It holds ends back while a cancel that may have caused them is under way,
// and while their array is over and its other ends are being looked up, so that it is summed up once.
func (t *tracker) takeChanged(cancelling bool) []*model.Job {
	if len(t.changed) == 0 {
		return nil
	}
	unsettled := t.unsettledArrays()
	var ready, held []*model.Job
	for _, job := range t.changed {
		switch {
		case job.Live():
			ready = append(ready, job)
		case t.cancels.caused(job):
		case cancelling || unsettled[job.Base]:
			held = append(held, job)
		default:
			ready = append(ready, job)
		}
	}
	t.changed = held
	return ready
}

// awaitedTasks is the parts of the user's jobs that have left the queue, and whose end is being looked up.
func (t *tracker) awaitedTasks() []*model.Job {
	var awaited []*model.Job
	for _, d := range t.own.all {
		if d.awaited() && d.row.Shape != model.Single {
			awaited = append(awaited, d.row)
		}
	}
	return awaited
}

// unsettledArrays is the base ids of the arrays that have left the queue, and of which some end is awaited.
func (t *tracker) unsettledArrays() map[string]bool {
	awaited := t.awaitedTasks()
	going := t.stillGoing(awaited)
	unsettled := map[string]bool{}
	for _, row := range awaited {
		unsettled[row.Base] = !going[row.Base]
	}
	for base, array := range t.arrays {
		unsettled[base] = unsettled[base] || array.outcomeIsOpen()
	}
	return unsettled
}

// toldFailures is the user's failures that are no news, for as long as a sweep could come upon them.
type toldFailures map[model.Key]toldFailure

type toldFailure struct{ ended, noted model.Time }

func (told toldFailures) add(job *model.Job, now model.Time) {
	told[job.Key()] = toldFailure{ended: job.Ended, noted: max(now, job.Ended)}
}

// has reports false for the failure of a later attempt.
func (told toldFailures) has(job *model.Job) bool {
	known, found := told[job.Key()]
	ranAgain := known.ended.Known() && job.Started > known.ended
	return found && !ranAgain
}

// forgetBefore spares the jobs that are still listed: PBS may date a subjob's end anew when its array ends.
func (told toldFailures) forgetBefore(limit model.Time, listed func(model.Key) *model.Job, now model.Time) {
	for key, known := range told {
		switch {
		case listed(key) != nil:
			known.noted = max(known.noted, now)
			told[key] = known
		case known.noted+seconds(endMargin) < limit:
			delete(told, key)
		}
	}
}

// ownCancels is what hpcq itself was seen to cancel.
// A job may take many polls to go, and its record may call it failed.
type ownCancels []ownCancel

type ownCancel struct {
	jobs    backend.Parts
	begun   model.Time
	revived map[string]bool // the base ids that have been queued again
}

// The clocks of the login node and of a job's node may be this far apart.
const clockSlack = 3 * time.Second

func (c *ownCancels) add(report Report, begun model.Time) {
	var jobs []*model.Job
	for _, outcome := range report.Outcomes {
		if wasEnded(outcome) {
			jobs = append(jobs, outcome.Job)
		}
	}
	if len(jobs) > 0 {
		*c = append(*c, ownCancel{jobs: backend.IndexParts(jobs), begun: begun, revived: map[string]bool{}})
	}
}

func (c *ownCancels) forgetBefore(limit model.Time) {
	*c = slices.DeleteFunc(*c, func(cancel ownCancel) bool { return cancel.begun+seconds(latestRecord) < limit })
}

// revive takes a job that is live and not leaving. If it was cancelled, its next end is news.
func (c *ownCancels) revive(job *model.Job) {
	for _, cancel := range *c {
		if cancel.covers(job) {
			cancel.revived[job.Base] = true
		}
	}
}

// caused reports whether a cancel ended the job. That of an array did not end the tasks that had ended before it.
func (c *ownCancels) caused(job *model.Job) bool {
	return slices.ContainsFunc(*c, func(cancel ownCancel) bool {
		endedBefore := job.Ended.Known() && job.Ended+seconds(clockSlack) < cancel.begun
		byItself := endedBefore && job.Shape != model.Single && job.State != model.Cancelled
		return cancel.covers(job) && !byItself
	})
}

func (c ownCancel) covers(job *model.Job) bool {
	return !c.revived[job.Base] && len(c.jobs.Overlapping(job)) > 0
}

// countCancels has the clusters know of the plan's cancels while they are under way, until done is called.
func (p *Plan) countCancels() (done func()) {
	count := func(change int32) {
		for _, b := range p.jobBatches() {
			if actions[b.change.Action].ends {
				b.cluster.cancelling.Add(change)
			}
		}
	}
	count(1)
	return func() { count(-1) }
}

// cancelling reports whether the user has cancelled a job that the tracker has yet to hear of.
func (p *poller) cancelling() bool {
	endedAny := func(report Report) bool { return slices.ContainsFunc(report.Outcomes, wasEnded) }
	return p.tracker.cluster.cancelling.Load() > 0 || slices.ContainsFunc(p.reports, endedAny)
}
