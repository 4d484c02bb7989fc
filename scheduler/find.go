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
)

// Find looks up ids as a user would type them, in the queues and then in the accounting records.
// It returns the jobs that it is sure of, and an error that names each id that is unknown or ambiguous.
func (f *Fleet) Find(ctx context.Context, ids []string) ([]*model.Job, error) {
	clusters, failures := f.Clusters(ctx)
	found := map[string][]*model.Job{}
	for _, inHistory := range []bool{false, true} {
		missing := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool { return len(found[id]) > 0 })
		matches, failed := Gather(clusters, func(c *Cluster) ([]match, error) { return c.find(ctx, missing, inHistory) })
		for _, m := range matches {
			found[m.id] = append(found[m.id], m.job)
		}
		if failures = append(failures, failed...); len(failures) == 0 {
			continue
		}
		if len(clusters)+len(failures)-len(failed) > 1 {
			return nil, fmt.Errorf("%w; the job may be there, so name its cluster with --cluster", failures[0])
		}
		return nil, failures[0]
	}
	var jobs []*model.Job
	var errs []error
	taken := map[model.Key]bool{}
	for _, id := range ids {
		switch matches := found[id]; {
		case len(matches) == 0:
			errs = append(errs, &unknownJob{id, historyLag(clusters) > 0})
		case len(matches) > 1:
			var places []string
			for _, job := range matches {
				places = append(places, fmt.Sprintf("%s (%s, of %s)", job.Cluster, job.Name, job.User))
			}
			errs = append(errs, fmt.Errorf("job %s exists on %s; choose one with --cluster", id, strings.Join(places, " and on ")))
		case !taken[matches[0].Key()]:
			taken[matches[0].Key()], jobs = true, append(jobs, matches[0])
		}
	}
	return jobs, errors.Join(errs...)
}

type unknownJob struct {
	id    string
	maybe bool // it may be between the queue and the accounting records
}

func (u *unknownJob) Error() string {
	if u.maybe {
		return fmt.Sprintf("there is no job %q, unless it ended in the last few seconds; hpcq list -a shows the ids", u.id)
	}
	return fmt.Sprintf("there is no job %q; hpcq list -a shows the ids", u.id)
}

func historyLag(clusters []*Cluster) (longest time.Duration) {
	for _, c := range clusters {
		longest = max(longest, c.backend.HistoryLag())
	}
	return longest
}

// FindPatiently is Find, giving a job that has just ended the time to reach the accounting records.
func (f *Fleet) FindPatiently(ctx context.Context, ids []string) ([]*model.Job, error) {
	const tries = 4
	clusters, _ := f.Clusters(ctx)
	for try := 0; ; try++ {
		jobs, err := f.Find(ctx, ids)
		if unknown, ok := errors.AsType[*unknownJob](err); !ok || !unknown.maybe || try == tries || !sleep(ctx, historyLag(clusters)/tries) {
			return jobs, err
		}
	}
}

type match struct {
	id  string
	job *model.Job
}

func (c *Cluster) find(ctx context.Context, ids []string, inHistory bool) ([]match, error) {
	var named []match
	var query backend.Query
	for _, id := range ids {
		if probe := new(model.Job); c.backend.SplitID(id, probe) {
			named, query.Like = append(named, match{id, probe}), append(query.Like, probe)
		}
	}
	if len(named) == 0 {
		return nil, nil
	}
	list := source{c}.List
	if inHistory {
		list = source{c}.Ended
	}
	jobs, err := list(ctx, query)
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

// resolve picks what an id names among the parts that share its base. Of jobs with the same number it takes the latest.
func resolve(named *model.Job, parts []*model.Job) *model.Job {
	if parts = backend.Overlapping(named, parts); len(parts) == 0 {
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
	at := slices.IndexFunc(parts, func(part *model.Job) bool { return part.State.Active() })
	if at < 0 {
		at = max(0, slices.IndexFunc(parts, (*model.Job).Live))
	}
	return parts[at].Part(named)
}
