package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Matching is the jobs that a filter picks at one moment.
type Matching struct {
	Queue []*model.Job // a listing of every cluster, just taken
	Scope Scope        // that of the listing
	// Pick keeps the jobs, or the tasks of them, that match. It may reuse the slice.
	Pick func([]*model.Job) []*model.Job
}

// WaitMatching is Wait for the matching jobs, ended ones too. Where all of those complete, it goes on to the matching
// jobs that had already left the queue: those that ended after the oldest of the others was submitted, or in the five
// minutes before. It returns no parts if nothing matches.
func (f *Fleet) WaitMatching(
	ctx context.Context, m Matching, until Until, interval time.Duration, progress func(Progress),
) ([]*model.Job, error) {
	clusters, _ := f.Clusters(ctx)
	listedAt := time.Now()
	matches := m.among(m.Queue)
	departures := map[*Cluster]*departed{}
	oldest := longestInQueue(ctx, f, matches)
	for _, c := range clusters {
		departures[c] = &departed{listedAt: c.Now(), since: listedAt.Add(-oldest - keepEnded)}
	}
	parts, err := f.Wait(ctx, matches, until, interval, progress)
	counts := countStates(parts)
	isDecided := counts[model.Completed] < counts.Total() || until == UntilRunning && len(parts) > 0
	if err != nil || isDecided {
		return parts, err
	}
	if !sleep.For(ctx, historyLag(clusters)-time.Since(listedAt)) {
		return parts, context.Cause(ctx)
	}
	tell := func(outage error) { progress(Progress{Counts: counts, Err: outage}) }
	read := func(ctx context.Context, c *Cluster) error { return departures[c].read(ctx, c, m.Scope) }
	if err := askUntilAnswered(ctx, clusters, read, tell); err != nil {
		return parts, fmt.Errorf("cannot tell if a matching job had already failed: %w", err)
	}
	var earlier []*model.Job
	for _, c := range clusters {
		isHere := func(job *model.Job) bool { return job.Cluster == c.Name }
		listed := backend.IndexParts(only(slices.Concat(m.Queue, matches), isHere))
		earlier = append(earlier, m.amongUnlisted(departures[c].jobs, listed)...)
	}
	ends, err := f.Wait(ctx, earlier, until, interval, progress)
	return slices.Concat(parts, ends), err
}

// among picks the matching parts. An array that matches whatever its tasks are doing is taken whole, so that those
// which are not listed count too.
func (m Matching) among(jobs []*model.Job) []*model.Job {
	picked := m.Pick(slices.Clone(jobs))
	pickedTasks := map[model.Key]int{}
	for _, job := range picked {
		pickedTasks[baseKey(job)] += job.Tasks.Or(1)
	}
	for _, parts := range byJob(jobs) {
		isAllPicked := pickedTasks[baseKey(parts[0])] == CountTasks(parts)
		if isAllPicked && parts[0].Shape != model.Single && m.picksInAnyState(parts[0]) {
			whole, _ := model.Summarize(parts)
			picked = append(picked, whole)
		}
	}
	return picked
}

// amongUnlisted picks the matching records that no listed part stands for. A queue forgets the first tasks of an
// array while it still lists the others.
func (m Matching) amongUnlisted(records []*model.Job, listed backend.Parts) []*model.Job {
	var otherJobs, forgottenTasks []*model.Job
	for _, record := range records {
		unlisted := listed.Uncovered(record)
		switch {
		case len(listed.Of(record.Base)) == 0:
			otherJobs = append(otherJobs, record)
		case unlisted != nil:
			forgottenTasks = append(forgottenTasks, unlisted)
		}
	}
	return slices.Concat(m.among(otherJobs), m.Pick(forgottenTasks))
}

func (m Matching) picksInAnyState(part *model.Job) bool {
	stateless := part.Whole().Vanished()
	stateless.Hosts = ""
	stateless.Vnodes = ""
	return slices.Contains(m.Pick([]*model.Job{stateless}), stateless)
}

// longestInQueue is how long ago the oldest of the jobs was submitted.
func longestInQueue(ctx context.Context, f *Fleet, jobs []*model.Job) time.Duration {
	var longest time.Duration
	lowest := map[*Cluster]*model.Job{}
	for _, job := range jobs {
		c := f.Cluster(job.Cluster)
		longest = max(longest, c.Now().Since(cmp.Or(job.Submitted, job.Started)).Or(0))
		if job.Live() && (lowest[c] == nil || model.CompareIDs(job, lowest[c]) < 0) {
			lowest[c] = job
		}
	}
	// A listing may not say when a running job was submitted. The one with the lowest number came first.
	for c, job := range lowest {
		if job.Submitted.Known() {
			continue
		}
		if detail, err := c.Detail(ctx, job); err == nil {
			longest = max(longest, c.Now().Since(detail.Job.Submitted).Or(0))
		}
	}
	return longest
}

// departed is the jobs of one cluster that were submitted before a listing, and ended not long before it.
type departed struct {
	listedAt model.Time // on the cluster's clock
	since    time.Time
	jobs     []*model.Job
	answered bool
}

func (d *departed) read(ctx context.Context, c *Cluster, scope Scope) error {
	if d.answered {
		return nil
	}
	records, err := c.History(ctx, scope, time.Since(d.since))
	if err != nil && !lacksHistory(err) {
		return err
	}
	d.answered = true
	const clockError = 5 // seconds
	for _, parts := range byJob(records) {
		// A requeue makes a part look younger than its job.
		isOlder := func(part *model.Job) bool { return part.Submitted <= d.listedAt+clockError }
		if slices.ContainsFunc(parts, isOlder) {
			d.jobs = append(d.jobs, parts...)
		}
	}
	return nil
}

// askUntilAnswered sits out an outage of the accounting, but not a record that stays unreadable.
func askUntilAnswered(
	ctx context.Context, clusters []*Cluster, ask func(context.Context, *Cluster) error, tell func(error),
) error {
	rounds := newRounds(clusters)
	start := time.Now()
	for {
		failure := rounds.ask(ctx, ask)
		patience := accountingPatience
		if unlessIncomplete(failure) == nil {
			patience = recordGrace
		}
		if failure == nil || rounds.hopeless() != nil || time.Since(start) >= patience {
			return cmp.Or(context.Cause(ctx), rounds.hopeless(), failure)
		}
		tell(failure)
		if !rounds.rest(ctx, briskInterval) {
			return context.Cause(ctx)
		}
	}
}
