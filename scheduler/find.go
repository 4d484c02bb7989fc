package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// Find looks up ids as a user would type them, in the queues and then in the accounting records.
// It returns the jobs that it is sure of, and an error that names each id that is unknown or ambiguous.
// An id is ambiguous also when it is that of another user's job, and of one of the user's own that ended elsewhere.
func (f *Fleet) Find(ctx context.Context, ids []string) ([]*model.Job, error) {
	result := f.search(ctx, ids, lookUp)
	return result.jobs, result.err
}

// FindPatiently is Find, giving a job that has just ended the time to reach the accounting records.
// A task that has left no trace, of an array that has, is found as Unknown.
func (f *Fleet) FindPatiently(ctx context.Context, ids []string) ([]*model.Job, error) {
	const retries = 4
	clusters, _ := f.Clusters(ctx)
	result := f.search(ctx, ids, lookUpLostTasksToo)
	awaitsRecord := mayAwaitRecord(ctx, clusters, result.unknown)
	for range retries {
		mayYetChange := result.rivalMayShow || awaitsRecord && len(result.unknown) > 0
		if !mayYetChange || !sleep.For(ctx, historyLag(clusters)/retries) {
			break
		}
		result = f.search(ctx, ids, lookUpLostTasksToo)
	}
	return result.jobs, result.err
}

// searchResult is what came of looking for ids once.
type searchResult struct {
	jobs []*model.Job
	err  error
	// unknown is the ids that found nothing.
	unknown []string
	// rivalMayShow says that an id that was found may also be that of a job between the queue and the records.
	rivalMayShow bool
}

// finder gives the jobs that each id could mean.
type finder func(ctx context.Context, clusters []*Cluster, ids []string) (map[string][]match, []Failure)

func (f *Fleet) search(ctx context.Context, ids []string, find finder) searchResult {
	clusters, unreached := f.Clusters(ctx)
	found, failures := find(ctx, clusters, ids)
	failures = slices.Concat(unreached, failures)
	switch {
	case len(failures) > 0 && len(clusters)+len(unreached) > 1:
		const format = "%w; the job may be there, so name its cluster with --cluster"
		return searchResult{err: fmt.Errorf(format, failures[0])}
	case len(failures) > 0:
		return searchResult{err: failures[0]}
	}
	unchecked, rivalMayShow := addRivals(ctx, clusters, found)
	var result searchResult
	var errs []error
	taken := map[model.Key]bool{}
	for _, id := range ids {
		switch matches := found[id]; {
		case len(matches) == 0:
			errs = append(errs, f.unknownJob(ctx, clusters, id))
			result.unknown = append(result.unknown, id)
		case len(matches) > 1:
			errs = append(errs, ambiguous(id, matches))
		case unchecked[id] != nil:
			errs = append(errs, maybeAmbiguous(matches[0], unchecked[id]))
		case !taken[matches[0].job.Key()]:
			taken[matches[0].job.Key()] = true
			result.jobs = append(result.jobs, matches[0].job)
			isDoubtful := !matches[0].isOwn() || matches[0].isOld()
			result.rivalMayShow = result.rivalMayShow || isDoubtful && rivalMayShow
		}
	}
	result.err = errors.Join(errs...)
	return result
}

// lookUp is a finder. Only an id that no queue has is looked for in the records.
func lookUp(ctx context.Context, clusters []*Cluster, ids []string) (map[string][]match, []Failure) {
	found := map[string][]match{}
	missing := slices.Compact(slices.Sorted(slices.Values(ids)))
	for _, look := range []func(*Cluster) ([]match, error){
		func(c *Cluster) ([]match, error) { return c.find(ctx, missing, inQueue, backend.Query{}) },
		func(c *Cluster) ([]match, error) { return c.find(ctx, missing, inRecords, backend.Query{}) },
		func(c *Cluster) ([]match, error) { return c.findMoved(ctx, missing) },
	} {
		matches, failures := Gather(clusters, look)
		if len(failures) > 0 {
			return nil, failures
		}
		for _, m := range matches {
			found[m.id] = append(found[m.id], m)
		}
		missing = slices.DeleteFunc(missing, func(id string) bool { return len(found[id]) > 0 })
	}
	for id, matches := range found {
		found[id] = likeliest(oneMatchOfEach(matches))
	}
	return found, nil
}

// findMoved looks for other users' jobs that have come from another server, which takes a list of everyone's ids.
func (c *Cluster) findMoved(ctx context.Context, ids []string) ([]match, error) {
	if !kinds.Of(c.Scheduler).TakesMovedJobs {
		return nil, nil
	}
	return c.find(ctx, ids, inQueue, backend.Query{Moved: true})
}

// lookUpLostTasksToo is a finder for which an array vouches for its tasks, since a deleted one may have no record.
func lookUpLostTasksToo(ctx context.Context, clusters []*Cluster, ids []string) (map[string][]match, []Failure) {
	found, failures := lookUp(ctx, clusters, ids)
	var lost, bases []string
	for _, id := range ids {
		if base := model.BaseOf(id); len(found[id]) == 0 && base != id && !slices.Contains(lost, id) {
			lost = append(lost, id)
			bases = append(bases, base)
		}
	}
	if len(failures) > 0 || len(lost) == 0 {
		return found, failures
	}
	for _, c := range clusters {
		probes := slices.DeleteFunc(c.probes(lost), func(p probe) bool { return !p.named.InArray() })
		if len(probes) == 0 {
			continue
		}
		arrays, failures := lookUp(ctx, []*Cluster{c}, bases)
		if len(failures) > 0 {
			return nil, failures
		}
		for _, p := range probes {
			for _, m := range arrays[p.named.Base] {
				if m.mayHaveLostTasks() && c.suitsServer(p.id, m.job) {
					m.id = p.id
					m.job = m.job.Part(c.withServerOf(m.job, p)).Vanished()
					m.job.Started = 0
					found[p.id] = append(found[p.id], m)
				}
			}
		}
	}
	return found, nil
}

func (m match) mayHaveLostTasks() bool {
	return (m.job.InArray() || m.job.Shape == model.Whole) && !m.byAlias() && !m.isOld()
}

func (f *Fleet) unknownJob(ctx context.Context, clusters []*Cluster, id string) error {
	if m := namesake(ctx, clusters, id); m != nil {
		const format = "there is no job %q: on %s, that number has another server after it; did you mean %s?"
		return fmt.Errorf(format, id, m.cluster.Name, m.job.ID)
	}
	if slices.ContainsFunc(f.SavedRecords(ctx), func(job *model.Job) bool { return !job.HasID() }) {
		return fmt.Errorf("nothing that was read has the id %q, but some of it names no job; %s explains that",
			id, f.Suggest("why"))
	}
	next := f.Suggest("list", "-a") + " shows the ids"
	hidesJobs := func(c *Cluster) bool { return c.HidesOthers(ctx, nil) }
	if at := slices.IndexFunc(clusters, hidesJobs); at >= 0 {
		next = clusters[at].Name + " hides other users' jobs, so it may be one of those; " + next
	}
	if historyLag(clusters) > 0 {
		return fmt.Errorf("there is no job %q, unless it ended in the last few seconds; %s", id, next)
	}
	return fmt.Errorf("there is no job %q; %s", id, next)
}

func historyLag(clusters []*Cluster) time.Duration {
	var longest time.Duration
	for _, c := range clusters {
		longest = max(longest, backend.HistoryLag(c.backend))
	}
	return longest
}
