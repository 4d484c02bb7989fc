package scheduler

import (
	"cmp"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const (
	// A job that has left the queue gets this long to show up in the records of an accounting that answers.
	recordGrace = 45 * time.Second
	// It gets less once the records have the tasks that left after it.
	stragglerGrace = 20 * time.Second
	// An accounting that does not answer is waited for this long.
	accountingPatience = 30 * time.Minute
	// While an array is in the queue, a question about its extent that fails is put only so often.
	maxExtentTries = 3
)

// awaited is one job that Wait follows, or the named parts of one. It decides when to stop; a reckoning says what
// became of the tasks.
type awaited struct {
	cluster  *Cluster
	until    Until
	named    []*model.Job  // less those that are in started
	wanted   model.TaskSet // the indexes of those; empty for the whole job
	hasParts bool          // it is an array or a heterogeneous job

	seen     sightings
	lastLive []*model.Job // the wanted parts that were live in the last listing that had any
	inQueue  bool         // a wanted part was live in the last listing
	goesOn   bool         // any part was, wanted or not
	damaged  bool         // the last listing had unreadable records, so what it lacks may be there still
	listed   bool         // the last listing had every wanted task that is known

	extent       backend.Extent
	extentTries  int
	extentFailed bool
	accounting   accounting

	firstListed time.Time // when an undamaged listing first came
	left        time.Time // when one first had no live part, since the last that did
	graceFrom   time.Time // the later of that and the accounting's last failure

	started []*model.Job // with UntilRunning, the rows of the named parts that have started
	parts   []*model.Job // the rest, as last known
	done    bool
	// unbounded says that it is done with all its known tasks completed, and nothing tells if it had more.
	unbounded bool
}

// accounting is the last answer about a job's records.
type accounting struct {
	asked   time.Time
	records []*model.Job
	absent  bool  // the cluster keeps none
	err     error // an outage, or ErrIncomplete
}

func (h accounting) isDown() bool { return unlessIncomplete(h.err) != nil }

func newAwaited(c *Cluster, named []*model.Job, until Until) *awaited {
	a := &awaited{cluster: c, until: until}
	a.name(named)
	a.parts = a.named
	a.hasParts = a.named[0].Shape != model.Single
	live := only(named, isLive)
	for _, job := range live {
		a.seen.noteExists(job)
	}
	// A typed range takes its state from one of its tasks, so it is no sighting of the others.
	a.seen.note(only(live, func(job *model.Job) bool { return !job.IsRange() }))
	return a
}

func (a *awaited) name(named []*model.Job) {
	namesNoTasks := func(job *model.Job) bool {
		_, namesTasks := model.ParseTasks(job.Task)
		return !namesTasks
	}
	if whole := slices.IndexFunc(named, namesNoTasks); whole >= 0 {
		a.named = named[whole : whole+1]
		a.wanted = nil
		return
	}
	a.named = named
	a.wanted = tasksIn(named)
}

func (a *awaited) base() string  { return a.named[0].Base }
func (a *awaited) hasLeft() bool { return !a.done && !a.inQueue }
func (a *awaited) isWhole() bool { return len(a.wanted) == 0 }

// isWholeArray reports whether tasks that are not known of would count.
func (a *awaited) isWholeArray() bool { return a.isWhole() && a.hasParts && !a.seen.isHeterogeneous() }

// probe names the job in a query.
func (a *awaited) probe() *model.Job {
	if !a.hasParts {
		return a.named[0]
	}
	whole := a.named[0].Whole().Vanished()
	whole.Shape = model.Whole
	whole.Started = 0 // other tasks may have started earlier
	whole.Submitted = a.seen.submitted
	if a.inQueue {
		whole.State = model.Pending
		whole.Cause = model.NoCause
	}
	return whole
}

func (a *awaited) takeListing(rows []*model.Job, damaged bool) {
	listing := a.seen.note(rows)
	a.hasParts = a.hasParts || listing.hasParts()
	if a.until == UntilRunning {
		a.setAsideStarted(listing)
	}
	if a.done {
		return
	}
	shown := listing.within(a.wanted)
	live := only(shown.all(), isLive)
	remembered := a.seen.last.within(a.wanted)
	a.parts = slices.Concat(live, only(remembered.all(), hasEnded))
	a.inQueue = len(live) > 0
	a.goesOn = slices.ContainsFunc(rows, isLive)
	a.damaged = damaged
	a.listed = len(shown.tasks) == len(remembered.tasks) && len(rows) > 0
	switch {
	case a.inQueue:
		a.lastLive = live
		a.left = time.Time{}
	case !damaged && a.left.IsZero():
		a.left = time.Now()
		a.graceFrom = a.left
	}
	if !damaged && a.firstListed.IsZero() {
		a.firstListed = time.Now()
	}
}

// setAsideStarted stops following each named part of which a task runs, or has run while others wait.
func (a *awaited) setAsideStarted(listing taskRows) {
	rows := listing.all()
	goesOn := slices.ContainsFunc(rows, isLive)
	started := backend.IndexParts(only(rows, func(row *model.Job) bool {
		hasRun := row.State == model.Completed || row.State == model.Failed
		return row.State.Active() && row.Cause != model.Leaving || hasRun && goesOn
	}))
	var begun, unbegun []*model.Job
	for _, job := range a.named {
		if len(started.Overlapping(job)) > 0 {
			begun = append(begun, job)
		} else {
			unbegun = append(unbegun, job)
		}
	}
	if len(begun) == 0 {
		return
	}
	begunTasks := tasksIn(begun).Without(tasksIn(unbegun))
	if len(unbegun) == 0 || len(begunTasks) > 0 {
		a.started = append(a.started, listing.within(begunTasks).all()...)
	}
	if len(unbegun) > 0 {
		a.name(unbegun)
		return
	}
	a.parts = nil
	a.done = true
}

// wantsRecords is false where the listing tells all, which spares the accounting a question.
func (a *awaited) wantsRecords() bool {
	return !a.listed || a.mayHaveUnseen() || a.reckon().unsettled
}

// mayHaveUnseen reports whether there may be tasks, or a later job of this number, that only the records can tell of.
func (a *awaited) mayHaveUnseen() bool { return !a.seen.any || a.lacksExtent() }

func (a *awaited) takeRecords(answer accounting) {
	if answer.isDown() {
		answer.records = a.accounting.records
	}
	if answer.isDown() || a.accounting.isDown() {
		a.graceFrom = time.Now() // what was held up needs time to arrive
	}
	a.accounting = answer
	// The id may have been taken for that of an older job, of another kind.
	if !a.seen.any && a.isWhole() && len(answer.records) > 0 {
		a.hasParts = arrange(a.ownRecords()).hasParts()
	}
}

func (a *awaited) lacksExtent() bool { return !a.done && a.isWholeArray() && !a.extent.Sure }

// wantsFirstExtent is true at the start, while the job's own record is there.
func (a *awaited) wantsFirstExtent() bool {
	isDue := a.extentTries == 0 || a.extentFailed && a.extentTries < maxExtentTries
	return a.inQueue && a.wantsExtent() && isDue
}

// wantsLastExtent is true at the end, when accounting may have what it lacked at the start.
func (a *awaited) wantsLastExtent() bool { return a.wantsExtent() && !a.accounting.isDown() }

func (a *awaited) takeExtent(extent backend.Extent, failed bool) {
	a.extentTries++
	a.extentFailed = failed
	// An extent that lacks a task of the array was overruled, or is that of another job.
	if len(extent.Tasks) > 0 && len(a.seen.indexes().Without(extent.Tasks)) == 0 {
		a.extent = extent
	}
}

// conclude settles a job that has no live part, unless more may yet be learnt of it.
func (a *awaited) conclude() {
	r := a.reckon()
	a.parts = r.parts
	a.unbounded = r.mayLackTasks
	asked := cmp.Or(a.accounting.asked, time.Now())
	switch {
	case a.damaged:
		a.done = !r.unsettled && !a.mayHaveUnseen()
	case !r.unsettled && !a.awaitsUnseen(asked, r.parts):
		a.done = true
	case a.accounting.isDown():
		a.done = asked.Sub(a.left) >= accountingPatience
	case r.recordsHaveCaughtUp():
		a.done = asked.Sub(a.graceFrom) >= stragglerGrace
	default:
		a.done = asked.Sub(a.graceFrom) >= recordGrace
	}
}

// awaitsUnseen reports whether something that the queue never showed may still be on its way to the records.
func (a *awaited) awaitsUnseen(asked time.Time, parts []*model.Job) bool {
	if !a.mayHaveUnseen() {
		return false
	}
	now := a.cluster.Now()
	// It had left before the first listing.
	mayBeLate := asked.Sub(a.firstListed) < backend.HistoryLag(a.cluster.backend)
	if !a.isWholeArray() {
		mayBeOldJob := now.Since(parts[0].Ended).Or(numberIsTakenFor) >= numberIsTakenFor
		return mayBeLate && mayBeOldJob
	}
	isYoung := now.Since(a.seen.submitted).Or(recordGrace) < recordGrace
	notYetRecorded := isYoung && !a.accounting.absent && len(a.accounting.records) == 0
	extentMayCome := a.extentFailed && !a.accounting.isDown()
	return mayBeLate || notYetRecorded || extentMayCome
}
