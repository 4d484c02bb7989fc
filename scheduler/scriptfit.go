package scheduler

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
)

// fitJob judges the job of a script. Its components start together, so the worst of them decides.
func (c *Cluster) fitJob(ctx context.Context, job script.Job) (model.ScriptFit, error) {
	if len(job.Rewrites) > 0 {
		why := judge.Unread{Parts: job.Rewrites}.Phrase(c.now())
		return model.ScriptFit{Fit: model.Fit{Verdict: model.FitsLater, Outlook: model.UnknownOutlook, Why: why}}, nil
	}
	found, err := c.factsForFit(ctx)
	if err != nil {
		return model.ScriptFit{}, err
	}
	var fits []model.ScriptFit
	for i, part := range job.Parts {
		fit, err := c.fitPart(ctx, found, job, part)
		if err != nil {
			return fit, err
		}
		if len(job.Parts) > 1 && fit.Why != "" {
			fit.Why = fmt.Sprintf("component %d: %s", i, fit.Why)
		}
		fits = append(fits, fit)
	}
	fit := slices.MaxFunc(fits, func(a, b model.ScriptFit) int { return gravity(a.Fit) - gravity(b.Fit) })
	if job.Held && fit.Verdict != model.FitsNever {
		const why = "the script asks for a hold, so it waits until you release it"
		fit.Fit = model.Fit{Queue: fit.Queue, Verdict: model.FitsLater, Outlook: model.Stuck, Why: why}
	}
	return fit, nil
}

// gravity rises from now to never.
func gravity(fit model.Fit) int {
	verdicts := []model.Verdict{model.FitsNow, model.FitsLater, model.FitsNever}
	outlooks := []model.Outlook{model.Starts, model.UnknownOutlook, model.Stuck}
	return slices.Index(verdicts, fit.Verdict) + slices.Index(outlooks, fit.Outlook)
}

func (c *Cluster) fitPart(
	ctx context.Context, found judge.Facts, job script.Job, part script.Part,
) (model.ScriptFit, error) {
	// The judge weighs what a job waits for, so it is shown one as if it were the last in the queue.
	const lastID = "999999999999"
	queued := &model.Job{
		Cluster: c.Name, Scheduler: c.Scheduler, ID: lastID, Base: lastID,
		Name: job.Name, User: c.User, State: model.Pending, Depends: job.Depends,
	}
	if job.Depends != "" {
		queued.Cause = model.WaitsForJob
	}
	if awaited := namedBy(job.After, found.Jobs); len(awaited) > 0 {
		queued.Depends = model.Depends("afterany:" + strings.Join(awaited, ":"))
	}
	found.Entries = append(slices.Clip(found.Entries), rules.Entry{Job: queued, Ask: &part.Ask})
	by := judge.New(found)
	ruling := by.Job(queued)
	fit := model.ScriptFit{Fit: fitOf(ruling.Queue, ruling, c.now())}
	if fit.Verdict == model.FitsNever {
		fit.Why = allThatDecides(ruling, c.now())
	}
	if fit.Queue == "" {
		fit.Queue = strings.Join(part.Ask.Queues, ",")
	}
	if slices.ContainsFunc(ruling.Obstacles, turnsAway) {
		fit.Verdict = model.FitsNever
	}
	if fit.Outlook != model.Stuck {
		start, err := backend.Try(ctx, c.backend, part.Trial)
		err = c.heedTrial(&fit.Fit, start, err)
		if _, isDeferred := judge.Find[judge.Later](ruling); isDeferred && len(ruling.Obstacles) == 1 {
			fit.Start = 0 // there is room, and the estimate puts every waiting job first
		}
		return fit, err
	}
	if by.Request(part.Ask).Outlook == model.Stuck {
		fit.Elsewhere = by.Elsewhere(part.Ask)
	}
	return fit, nil
}

// allThatDecides names each fault, since the first may only follow from another, as from a mistyped resource.
func allThatDecides(ruling judge.Ruling, now time.Time) string {
	var phrases []string
	for _, obstacle := range ruling.Deciding() {
		phrases = withNew(phrases, obstacle.Phrase(now))
	}
	return strings.Join(phrases, "; ")
}

// turnsAway reports whether the submit command would fail, though the obstacle may be gone some day.
func turnsAway(obstacle judge.Obstacle) bool {
	refused, isRefusal := obstacle.(judge.Refused)
	return isRefusal && refused.AtSubmission
}

// namedBy gives the ids of the jobs that have one of the ids, or a name that matches one of the patterns.
func namedBy(patterns []string, jobs []*model.Job) []string {
	var ids []string
	for _, job := range jobs {
		names := func(pattern string) bool {
			matched, _ := path.Match(pattern, job.Name)
			return matched || pattern == job.Base
		}
		if slices.ContainsFunc(patterns, names) {
			ids = append(ids, job.Base)
		}
	}
	return slices.Compact(ids)
}
