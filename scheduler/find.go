package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// Find looks up ids as a user would type them, in the queues and then in the accounting records.
// It returns the jobs that it is sure of, and an error that names each id that is unknown or ambiguous.
func (f *Fleet) Find(ctx context.Context, ids []string) ([]*model.Job, error) {
	clusters, unreached := f.Clusters(ctx)
	found, failures := lookUp(ctx, clusters, ids)
	failures = slices.Concat(unreached, failures)
	switch {
	case len(failures) > 0 && len(clusters)+len(unreached) > 1:
		return nil, fmt.Errorf("%w; the job may be there, so name its cluster with --cluster", failures[0])
	case len(failures) > 0:
		return nil, failures[0]
	}
	var jobs []*model.Job
	var errs []error
	taken := map[model.Key]bool{}
	for _, id := range ids {
		switch matches := found[id]; {
		case len(matches) == 0:
			errs = append(errs, &unknownJob{id: id, maybe: historyLag(clusters) > 0})
		case len(matches) > 1:
			errs = append(errs, ambiguous(id, matches))
		case !taken[matches[0].Key()]:
			taken[matches[0].Key()] = true
			jobs = append(jobs, matches[0])
		}
	}
	return jobs, errors.Join(errs...)
}

// lookUp gives the jobs that each id could mean. Only an id that no queue has is looked for in the records.
func lookUp(ctx context.Context, clusters []*Cluster, ids []string) (map[string][]*model.Job, []Failure) {
	found := map[string][]*model.Job{}
	missing := slices.Compact(slices.Sorted(slices.Values(ids)))
	for _, source := range []jobSource{(*facts).List, (*facts).Ended} {
		matches, failures := Gather(clusters, func(c *Cluster) ([]match, error) { return c.find(ctx, missing, source) })
		if len(failures) > 0 {
			return nil, failures
		}
		for _, m := range matches {
			found[m.id] = append(found[m.id], m.job)
		}
		missing = slices.DeleteFunc(missing, func(id string) bool { return len(found[id]) > 0 })
	}
	return found, nil
}

func ambiguous(id string, matches []*model.Job) error {
	var places []string
	for _, job := range matches {
		places = append(places, fmt.Sprintf("%s (%s, of %s)", job.Cluster, job.Name, job.User))
	}
	return fmt.Errorf("job %s exists on %s; choose one with --cluster", id, strings.Join(places, " and on "))
}

type unknownJob struct {
	id    string
	maybe bool // it may be between the queue and the accounting records
}

func (u *unknownJob) Error() string {
	const next = "hpcq list -a shows the ids"
	if u.maybe {
		return fmt.Sprintf("there is no job %q, unless it ended in the last few seconds; %s", u.id, next)
	}
	return fmt.Sprintf("there is no job %q; %s", u.id, next)
}

func historyLag(clusters []*Cluster) time.Duration {
	var longest time.Duration
	for _, c := range clusters {
		longest = max(longest, backend.HistoryLag(c.backend))
	}
	return longest
}

// FindPatiently is Find, giving a job that has just ended the time to reach the accounting records.
func (f *Fleet) FindPatiently(ctx context.Context, ids []string) ([]*model.Job, error) {
	const retries = 4
	clusters, _ := f.Clusters(ctx)
	jobs, err := f.Find(ctx, ids)
	for range retries {
		unknown, isUnknown := errors.AsType[*unknownJob](err)
		mayYetAppear := isUnknown && unknown.maybe
		if !mayYetAppear || !sleep(ctx, historyLag(clusters)/retries) {
			break
		}
		jobs, err = f.Find(ctx, ids)
	}
	return jobs, err
}

// jobSource is the queue or the accounting records.
type jobSource func(*facts, context.Context, backend.Query) ([]*model.Job, error)

type match struct {
	id  string
	job *model.Job
}

func (c *Cluster) find(ctx context.Context, ids []string, source jobSource) ([]match, error) {
	var named []match
	var query backend.Query
	for _, id := range ids {
		probe := &model.Job{}
		if kinds.Of(c.Scheduler).SplitID(id, probe) {
			named = append(named, match{id, probe})
			query.Like = append(query.Like, probe)
		}
	}
	if len(named) == 0 {
		return nil, nil
	}
	jobs, err := source(c.facts(), ctx, query)
	if errors.Is(err, ErrNoHistory) {
		return nil, nil
	}
	parts := backend.ByBase(jobs)
	var matches []match
	for _, m := range named {
		if job := resolve(m.job, parts[m.job.Base]); job != nil {
			matches = append(matches, match{m.id, job})
		}
	}
	return matches, err
}

// resolve picks what an id names among the parts that share its base. Of jobs with one number it takes the latest.
func resolve(named *model.Job, array []*model.Job) *model.Job {
	parts := backend.Overlapping(named, array)
	if len(parts) == 0 {
		return nil
	}
	for _, part := range slices.Backward(parts) {
		if part.Task == named.Task {
			return part
		}
	}
	switch {
	case named.Task == "":
		whole, _ := model.Summarize(parts)
		return whole
	case parts[0].Shape == model.Single:
		return nil
	}
	// A range that reaches into running tasks is not a waiting one, whose started tasks would be spared.
	mostTelling := slices.Concat(only(parts, isActive), only(parts, isLive), parts)[0]
	return mostTelling.Part(named)
}
