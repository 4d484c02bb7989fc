package scheduler

import (
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// source is where a job was found.
type source uint8

const (
	inQueue source = iota
	inRecords
	justDeparted // it has left the queue, and has no record yet
)

// match is a job that an id could mean.
type match struct {
	id      string
	job     *model.Job
	cluster *Cluster
	from    source
}

// byAlias reports whether the id is the number that a task or component has of its own.
func (m match) byAlias() bool { return model.BaseOf(m.id) != m.job.Base }

// probe is an id as one scheduler reads it.
type probe struct {
	id    string
	named *model.Job // holds only the parts of the id
}

// probes leaves out the ids that are none of this scheduler's.
func (c *Cluster) probes(ids []string) []probe {
	var probes []probe
	for _, id := range ids {
		named := &model.Job{}
		if kinds.Of(c.Scheduler).SplitID(id, named) {
			probes = append(probes, probe{id, named})
		}
	}
	return probes
}

// find matches ids with the jobs in the queue or in the records, within the query.
func (c *Cluster) find(ctx context.Context, ids []string, from source, query backend.Query) ([]match, error) {
	probes := c.probes(ids)
	if len(probes) == 0 {
		return nil, nil
	}
	for _, p := range probes {
		p.named.User = query.User
		query.Like = append(query.Like, p.named)
	}
	_, query.Aliases = c.backend.(backend.AliasResolver)
	list := c.list
	if from == inRecords {
		list = c.ended
	}
	jobs, err := list(ctx, query)
	if errors.Is(err, ErrNoHistory) {
		return nil, nil
	}
	if unlessIncomplete(err) != nil {
		return nil, err
	}
	matches, unmatched := c.matchAll(probes, jobs, from)
	if !query.Aliases {
		return matches, nil
	}
	aliased, err := c.matchAliases(ctx, unmatched, jobs, from)
	return append(matches, aliased...), err
}

func (c *Cluster) matchAll(probes []probe, jobs []*model.Job, from source) (matches []match, unmatched []probe) {
	parts := backend.IndexParts(jobs)
	for _, p := range probes {
		meant := only(parts.Overlapping(p.named), func(job *model.Job) bool { return c.suitsServer(p.id, job) })
		var job *model.Job
		if len(meant) > 0 {
			job = resolve(c.withServerOf(meant[0], p), meant)
		}
		if job == nil {
			unmatched = append(unmatched, p)
			continue
		}
		matches = append(matches, match{id: p.id, job: job, cluster: c, from: from})
	}
	return matches, unmatched
}

// matchAliases takes bare numbers for those that tasks and components have of their own. Asked for such a number,
// the scheduler has listed the part under its usual id, so where it listed no part there is nothing to ask.
func (c *Cluster) matchAliases(ctx context.Context, probes []probe, listed []*model.Job, from source) ([]match, error) {
	var numbers []*model.Job
	for _, p := range probes {
		if p.named.Shape == model.Single {
			numbers = append(numbers, p.named)
		}
	}
	isPart := func(job *model.Job) bool { return job.Shape != model.Single }
	if len(numbers) == 0 || !slices.ContainsFunc(listed, isPart) {
		return nil, nil
	}
	partOf, err := backend.Aliases(ctx, c.backend, numbers, from == inRecords)
	if err != nil {
		return nil, err
	}
	var translated []probe
	for _, p := range probes {
		if part := partOf[p.id]; part != nil {
			translated = append(translated, probe{p.id, part})
		}
	}
	matches, _ := c.matchAll(translated, listed, from)
	return matches, nil
}

// PartsByNumber gives, by the numbers that they have of their own, those tasks and components that are among the
// listed jobs. It is for hints, so it passes over a failure.
func (c *Cluster) PartsByNumber(ctx context.Context, numbers []string, listed []*model.Job) map[string]*model.Job {
	listed = only(listed, func(job *model.Job) bool { return job.Cluster == c.Name })
	parts := map[string]*model.Job{}
	for _, from := range []source{inQueue, inRecords} {
		unknown := slices.DeleteFunc(c.probes(numbers), func(p probe) bool { return parts[p.id] != nil })
		matches, _ := c.matchAliases(ctx, unknown, listed, from)
		for _, m := range matches {
			parts[m.id] = m.job
		}
		listed = only(listed, hasEnded)
	}
	return parts
}

// resolve picks what an id names among the parts that it overlaps. Of jobs with one number it takes the latest.
func resolve(named *model.Job, parts []*model.Job) *model.Job {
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
	live := only(parts, isLive)
	tasks := slices.Concat(only(parts, isActive), live, parts)[0].Part(named)
	if slices.ContainsFunc(live, func(part *model.Job) bool { return part.State != tasks.State }) {
		tasks.Cause = model.Mixed
		tasks.Why = "its tasks are in different states"
	}
	return tasks
}
