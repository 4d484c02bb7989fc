package scheduler

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
)

// census gathers what it takes to judge everyone's jobs, and lists them into out.
// It fails only if the listing does. Whatever else it lacks is unseen.
func (c *Cluster) census(ctx context.Context, out *model.Listing) (judge.Facts, error) {
	found := judge.Facts{Now: c.now(), InBulk: true}
	entries, err := c.listWithEntries(ctx, out)
	if err != nil {
		return found, err
	}
	c.findDeferred(ctx, out.Jobs)
	found.Jobs = out.Jobs
	found.Entries = entries
	found.Book, err = c.facts().Book(ctx, "")
	if err != nil {
		found.Unseen = []rules.Unseen{unseen("the site's rules and nodes", err)}
	}
	found.HidesReservations = c.hidesReservations(ctx, found.Book)
	return found, nil
}

func (c *Cluster) listWithEntries(ctx context.Context, out *model.Listing) ([]rules.Entry, error) {
	taker, inOne := c.backend.(backend.CensusTaker)
	if !inOne {
		return c.listThenEntries(ctx, out)
	}
	entries, err := taker.Census(ctx, out)
	if err != nil {
		return nil, err
	}
	separateRanges(out.Jobs)
	c.noteShown(model.OthersJobs, out.Jobs)
	_, err = c.explained(ctx, out)
	return entries, err
}

// listThenEntries is for saved output and the demo, where a second listing costs nothing.
func (c *Cluster) listThenEntries(ctx context.Context, out *model.Listing) ([]rules.Entry, error) {
	if _, err := c.listInto(ctx, backend.Query{}, out); err != nil {
		return nil, err
	}
	return c.facts().Entries(ctx, backend.Query{})
}

// findDeferred replaces the pending jobs that have a start time, or whose array is at its cap, where the listing does
// not tell. One command asks about maxCausesAtOnce of them, those with the most tasks. The rest stay as they are.
func (c *Cluster) findDeferred(ctx context.Context, jobs []*model.Job) {
	if _, able := c.backend.(backend.CauseLister); !able {
		return
	}
	hasNoCause := func(job *model.Job) bool { return job.State == model.Pending && job.Cause == model.NoCause }
	silent := only(jobs, hasNoCause)
	if len(silent) == 0 {
		return
	}
	slices.SortStableFunc(silent, func(a, b *model.Job) int { return b.Tasks.Or(1) - a.Tasks.Or(1) })
	described, _ := backend.Causes(ctx, c.backend, silent[:min(len(silent), maxCausesAtOnce)])
	byBase := backend.ByBase(described)
	for i, job := range jobs {
		if !hasNoCause(job) || len(byBase[job.Base]) == 0 {
			continue
		}
		told := *byBase[job.Base][0]
		switch {
		case told.Estimated > c.Now():
			told.Cause = model.StartsLater
			told.Why = "set to start later"
		case told.Cause != model.Throttled:
			continue
		}
		jobs[i] = withWhy(job, told.Why)
		jobs[i].Cause = told.Cause
	}
}
