package views

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/period"
)

// jobSet finds which of its jobs share a task with another job, without going through every task of an array.
type jobSet struct {
	byKey   map[model.Key]*model.Job
	byArray map[model.Key][]*model.Job
	broad   map[model.Key][]*model.Job // by array: those that are not one task
}

func newJobSet(jobs []*model.Job) jobSet {
	set := jobSet{
		byKey:   make(map[model.Key]*model.Job, len(jobs)),
		byArray: map[model.Key][]*model.Job{},
		broad:   map[model.Key][]*model.Job{},
	}
	for _, job := range jobs {
		array := listing.ArrayKey(job)
		set.byKey[job.Key()] = job
		set.byArray[array] = append(set.byArray[array], job)
		if job.Shape != model.Task {
			set.broad[array] = append(set.broad[array], job)
		}
	}
	return set
}

func (set jobSet) overlaps(job *model.Job) bool {
	array := listing.ArrayKey(job)
	if job.Shape == model.Task {
		return set.byKey[job.Key()] != nil || slices.ContainsFunc(set.broad[array], job.Overlaps)
	}
	return slices.ContainsFunc(set.byArray[array], job.Overlaps)
}

// records is what accounting answered. It is never changed.
type records struct {
	scope scheduler.Scope
	span  time.Duration // how far back they go
	jobs  []*model.Job
	set   jobSet
	// answered is when each cluster that has told of all the span was last asked, on its own clock.
	answered map[string]model.Time
}

func newRecords(scope scheduler.Scope, span time.Duration, jobs []*model.Job) *records {
	return &records{scope: scope, span: span, jobs: jobs, set: newJobSet(jobs), answered: map[string]model.Time{}}
}

// renewed asks the clusters for the span. The receiver is what they answered before, or nil.
func (r *records) renewed(
	ctx context.Context, clusters []*scheduler.Cluster, scope scheduler.Scope, span time.Duration,
) (*records, []scheduler.Failure) {
	asked := map[string]model.Time{}
	for _, c := range clusters {
		asked[c.Name] = c.Now()
	}
	jobs, failures := scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]*model.Job, error) {
		return r.renewedOn(ctx, c, scope, span)
	})
	next := newRecords(scope, span, jobs)
	next.answered = asked
	for _, failure := range failures {
		next.answered[failure.Cluster] = r.answeredAt(failure.Cluster, scope, span)
	}
	return next, failures
}

// hidden is what the clusters that answered keep from the records.
func (r *records) hidden(ctx context.Context, clusters []*scheduler.Cluster) []scheduler.Hidden {
	return hiddenOn(clusters, func(c *scheduler.Cluster) scheduler.Hidden {
		if !r.answered[c.Name].Known() && len(r.of(c, r.scope)) == 0 {
			return scheduler.Hidden{}
		}
		return c.Hidden(ctx, model.OthersHistory, r.scope)
	})
}

// answeredAt is unknown unless the records hold all that the cluster then had of the scope and the span.
func (r *records) answeredAt(cluster string, scope scheduler.Scope, span time.Duration) model.Time {
	if r == nil || r.scope != scope || r.span < span {
		return 0
	}
	return r.answered[cluster]
}

// renewedOn spares accounting a long history that it has told already, and asks again only for the last day of that.
func (r *records) renewedOn(
	ctx context.Context, c *scheduler.Cluster, scope scheduler.Scope, span time.Duration,
) ([]*model.Job, error) {
	if c.Origin == scheduler.Saved {
		return c.HistoryIn(ctx, scope, scheduler.Period{})
	}
	whole := scheduler.Period{From: before(c.Now(), span)}
	asked := scheduler.Period{From: max(whole.From, before(r.answeredAt(c.Name, scope, span), period.Usual))}
	fresh, err := c.HistoryIn(ctx, scope, asked)
	kept := slices.DeleteFunc(r.of(c, scope), whole.Excludes)
	if err != nil && len(fresh) == 0 {
		return kept, err // a failure is not an empty history
	}
	told := newJobSet(fresh)
	isRenewed := func(job *model.Job) bool { return !asked.Excludes(job) || told.overlaps(job) }
	return append(slices.DeleteFunc(kept, isRenewed), fresh...), err
}

func before(t model.Time, span time.Duration) model.Time { return t - model.Time(span/time.Second) }

// of is the records of one cluster, if there are any for that scope.
func (r *records) of(c *scheduler.Cluster, scope scheduler.Scope) []*model.Job {
	if r == nil || r.scope != scope {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.jobs), func(job *model.Job) bool { return job.Cluster != c.Name })
}

// lack reports whether a job that a poll shows as ended is missing, or has only the record of an earlier run.
func (r *records) lack(seen *model.Job) bool {
	if record := r.set.byKey[seen.Key()]; record != nil && !seen.IsRange() {
		return seen.Ended > record.Ended && !record.Concludes(seen)
	}
	return !r.set.overlaps(seen)
}

// unrecorded is the ended jobs that the records lack: those in the snapshots, and those that earlier polls showed.
func (r *records) unrecorded(snapshots []scheduler.Snapshot, earlier []*model.Job) []*model.Job {
	var polled []*model.Job
	tooOld := map[string]model.Time{}
	for _, snapshot := range snapshots {
		tooOld[snapshot.Name] = before(snapshot.AsOf, r.span)
		if snapshot.Scope == r.scope {
			polled = append(polled, snapshot.Jobs...)
		}
	}
	if len(earlier) > 0 {
		// The poll has the last word on a job, which may have been requeued.
		earlier = slices.DeleteFunc(slices.Clone(earlier), newJobSet(polled).overlaps)
	}
	var jobs []*model.Job
	for _, job := range append(polled, earlier...) {
		expired := job.Ended.Known() && job.Ended < tooOld[job.Cluster]
		if job.State.Ended() && !expired && r.lack(job) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// with is the records and the unrecorded jobs, each of which replaces the record of its earlier run.
func (r *records) with(unrecorded []*model.Job) []*model.Job {
	later := newJobSet(unrecorded)
	return append(slices.DeleteFunc(slices.Clone(r.jobs), later.overlaps), unrecorded...)
}
