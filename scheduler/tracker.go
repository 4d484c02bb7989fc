package scheduler

import (
	"context"
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const (
	// A job stays on screen this long once its end is known, which is what Slurm does unless a site says less.
	keepEnded = 5 * time.Minute
	// All of the user's jobs are followed out of the queue. Of other users', this many are followed, and as many kept.
	maxOthers = maxNamed
	// While listings stay damaged, no more than this many missing jobs are remembered.
	maxUnseen = 100_000
)

// tracker follows one cluster's jobs from poll to poll.
type tracker struct {
	cluster *Cluster
	query   backend.Query

	index      *jobIndex    // the last listing as parsed; nil before the first
	listed     []*model.Job // the same, with causes
	listedAt   model.Time   // when it began, on the cluster's clock
	wholeAt    model.Time   // the same for the last one that was not damaged
	comparable bool         // the query has been listed whole, so a job that appears is new
	causes     causes
	splits     splits

	unseen     []*model.Job // missing from a damaged listing, so perhaps still there
	own, other departures
	kept       map[model.Key]keptRow // the user's jobs that have ended
	keptOthers map[model.Key]keptRow // other users' jobs that have failed

	arrays          ownArrays
	arraysRestUntil time.Time // reading their records takes at most a tenth of the time

	sweeps   sweeps
	failures toldFailures
	cancels  ownCancels
	changed  []*model.Job // the user's jobs that changed state, not yet taken
}

// keptRow is a job that has ended. It is shown for a while, whether or not the scheduler still lists it.
type keptRow struct {
	job   *model.Job
	until time.Time
}

// newTracker takes a nil cluster for a host that has not been reached.
func newTracker(c *Cluster) *tracker {
	t := &tracker{
		cluster: c, causes: causes{}, splits: splits{}, failures: toldFailures{}, arrays: ownArrays{},
		kept: map[model.Key]keptRow{}, keptOthers: map[model.Key]keptRow{},
	}
	if c != nil {
		t.wholeAt = c.Now()
		t.sweeps = sweeps{last: time.Now(), from: t.wholeAt + 1}
	}
	return t
}

func (t *tracker) isOwn(job *model.Job) bool { return job.User == t.cluster.User }

// setQuery forgets the jobs that the next listing will not cover, so that they are not taken to have left.
// Those of the user's that have left already are still followed.
func (t *tracker) setQuery(query backend.Query) {
	if query.User == t.query.User && query.Queue == t.query.Queue {
		return
	}
	t.query = query
	t.comparable = false
	t.listed = narrow(slices.Clone(t.listed), query)
	t.unseen = narrow(t.unseen, query)
	t.other.drop(func(d *departure) bool { return !inScope(d.row, query) })
}

// takeListing takes in a poll that began at start, and the actions since the last one.
// It asks for causes, if the budget allows.
func (t *tracker) takeListing(ctx context.Context, out *model.Listing, start time.Time, acted []Report, spare *budget) {
	now := time.Now()
	for _, report := range acted {
		t.cancels.add(report, t.cluster.timeAt(report.begun))
		for _, outcome := range report.Outcomes {
			delete(t.causes, outcome.Job.Base) // it may have errored again, for another reason
			delete(t.splits, outcome.Job.Base)
		}
	}
	t.splits.apply(ctx, t.cluster.taskSource(), out, spare)
	var before []*model.Job
	t.index, before = t.index.next(out.Jobs)
	t.listedAt = t.cluster.timeAt(start)
	t.forgetOld(now)
	missing := t.missing(out.Jobs)
	if out.Unreadable == 0 {
		t.unseen = nil
		t.noteDepartures(missing, now)
		t.wholeAt = t.listedAt
	} else {
		t.unseen = missing[max(0, len(missing)-maxUnseen):]
	}
	t.causes.update(ctx, t.cluster.causeSource(), out.Jobs, spare)
	t.causes.explain(out.Jobs)
	t.listed = out.Jobs
	t.noteChanges(before, now)
	t.followArrays(now)
	t.giveUpWithoutAccounting(now)
	t.comparable = t.comparable || out.Unreadable == 0
}

func (t *tracker) forgetOld(now time.Time) {
	outdated := func(key model.Key, kept keptRow) bool {
		listed := t.index.find(key)
		return !now.Before(kept.until) || listed != nil && listed.State != kept.job.State
	}
	maps.DeleteFunc(t.kept, outdated)
	maps.DeleteFunc(t.keptOthers, outdated)
	t.sweeps.from = max(t.sweeps.from, t.listedAt-seconds(longestSweep))
	t.own.drop(func(d *departure) bool { return !d.shown(now) && !t.mayYetBeRecorded(d) })
	t.other.drop(func(d *departure) bool { return !d.shown(now) || t.index.find(d.row.Key()) != nil })
	t.failures.forgetBefore(t.sweeps.from, t.index.find, t.listedAt)
	t.cancels.forgetBefore(t.sweeps.from)
}

// missing is the jobs and tasks that were live, and that no row of the listing has.
// A task that goes from its range into a row of its own, or back, is not missing.
func (t *tracker) missing(listing []*model.Job) []*model.Job {
	var suspects []*model.Job
	roomForOthers := maxOthers - len(t.other.all)
	for _, known := range [][]*model.Job{t.unseen, t.listed} {
		for _, job := range known {
			own := t.isOwn(job)
			if !job.Live() || !own && roomForOthers <= 0 {
				continue
			}
			current := t.index.find(job.Key())
			switch {
			case own && (current == nil || current.Task != job.Task):
				suspects = append(suspects, job)
			case current == nil:
				suspects = append(suspects, job)
				roomForOthers--
			}
		}
	}
	return uncovered(suspects, listing)
}

// uncovered is the tasks of the jobs that none of the rows has.
func uncovered(jobs, rows []*model.Job) []*model.Job {
	if len(jobs) == 0 {
		return nil
	}
	parts := partsOf(jobs, rows)
	var rest []*model.Job
	for _, job := range jobs {
		if left := parts.Uncovered(job); left != nil {
			rest = append(rest, left)
		}
	}
	return rest
}

// partsOf indexes those of the rows that have the base id of one of the jobs.
func partsOf(jobs, rows []*model.Job) backend.Parts {
	if len(jobs) == 0 {
		return backend.IndexParts(nil)
	}
	return backend.IndexParts(narrow(slices.Clone(rows), backend.Query{Like: jobs}))
}

func (t *tracker) noteDepartures(missing []*model.Job, now time.Time) {
	for _, job := range missing {
		d := &departure{row: job.Vanished(), seenAt: t.wholeAt, leftAt: t.cluster.timeAt(now), left: now}
		if t.isOwn(job) {
			t.own.all = append(t.own.all, d)
		} else {
			t.other.all = append(t.other.all, d)
		}
	}
	t.own.settleCancelled(t.cancels, now)
	t.other.settleCancelled(t.cancels, now)
}

// noteChanges compares the user's jobs, and others' failures, with what the listing before had for each.
func (t *tracker) noteChanges(before []*model.Job, now time.Time) {
	var fresh []*model.Job
	for i, job := range t.listed {
		own := t.isOwn(job)
		if !own && job.State != model.Failed {
			continue
		}
		was := before[i]
		moved := was != nil && was.State != job.State
		if was != nil && !moved && was.Task == job.Task {
			continue
		}
		if !job.Live() {
			t.keep(job, now)
		}
		if own {
			fresh = append(fresh, job)
			t.noteChange(job, moved || was == nil && t.comparable)
		}
	}
	t.forgetReturned(fresh)
}

// noteChange takes a job of the user's whose row differs. Unless the change was witnessed, the job may have been
// like this since before the screen opened.
func (t *tracker) noteChange(job *model.Job, witnessed bool) {
	if job.Cause == model.Leaving {
		return
	}
	if job.Live() {
		delete(t.failures, job.Key())
		t.cancels.revive(job)
	}
	failedMeanwhile := job.State == model.Failed && job.Ended >= t.sweeps.from && job.Ended <= t.cluster.Now()
	switch {
	case job.State == model.Pending || job.State == model.Held:
	case witnessed || failedMeanwhile:
		t.tell(job)
	case job.State == model.Failed:
		t.failures.add(job, t.listedAt)
	}
}

// forgetReturned drops what was remembered of jobs that the queue lists again.
func (t *tracker) forgetReturned(fresh []*model.Job) {
	if len(fresh) == 0 || len(t.own.all)+len(t.kept) == 0 {
		return
	}
	parts := backend.IndexParts(fresh)
	t.own.cut(func(d *departure) *model.Job { return parts.Uncovered(d.row) })
	maps.DeleteFunc(t.kept, func(_ model.Key, kept keptRow) bool {
		return slices.ContainsFunc(parts.Overlapping(kept.job), isLive)
	})
}

func (t *tracker) keep(job *model.Job, now time.Time) {
	row := keptRow{job: job, until: now.Add(keepEnded)}
	switch {
	case t.isOwn(job):
		t.kept[job.Key()] = row
	case len(t.keptOthers) < maxOthers:
		t.keptOthers[job.Key()] = row
	}
}

// rows is the listing, and the jobs that have lately gone from it.
func (t *tracker) rows() []*model.Job {
	gone := t.gone(time.Now())
	gone = append(gone, t.restOfArrays(gone)...)
	slices.SortFunc(gone, model.CompareIDs)
	return append(slices.Clip(t.listed), narrow(gone, t.query)...)
}

func (t *tracker) gone(now time.Time) []*model.Job {
	gone := slices.Concat(t.own.rows(now), t.other.rows(now))
	for _, kept := range []map[model.Key]keptRow{t.kept, t.keptOthers} {
		for key, row := range kept {
			if t.index.find(key) == nil {
				gone = append(gone, row.job)
			}
		}
	}
	return gone
}

func seconds(d time.Duration) model.Time { return model.Time(d / time.Second) }

// timeAt is what the cluster's clock showed at a moment of this machine's.
func (c *Cluster) timeAt(moment time.Time) model.Time {
	return model.TimeOf(c.now().Add(-time.Since(moment)))
}
