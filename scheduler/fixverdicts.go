package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
)

// Grid Engine tries a job on the same host again only after that host's next report, which comes every 40 seconds.
var retrialDelays = []time.Duration{
	2 * time.Second, 3 * time.Second, 5 * time.Second, 5 * time.Second, 10 * time.Second, 10 * time.Second,
	10 * time.Second, 3 * time.Second,
}

// stillInNeed spares from a fix each job whose error has gone, unless the rules show that it is stuck all the same.
func (b *jobBatch) stillInNeed(
	ctx context.Context, jobs []*model.Job, reasonMoved map[string]bool,
) (kept []*model.Job, spared []Exclusion) {
	inDoubt := only(jobs, func(job *model.Job) bool { return reasonMoved[job.Base] })
	if !b.change.AsFix || len(inDoubt) == 0 {
		return jobs, nil
	}
	by := judge.New(b.cluster.facts().toChange(ctx, inDoubt))
	for _, job := range jobs {
		if reasonMoved[job.Base] && by.Job(job).Outlook != model.Stuck {
			spared = append(spared, Exclusion{job, errRecovered})
		} else {
			kept = append(kept, job)
		}
	}
	return kept, spared
}

// confirmFixes takes back each success after which the job will still not start.
func (b *jobBatch) confirmFixes(ctx context.Context, outcomes []model.Outcome, report *Report) {
	if !b.change.AsFix {
		return
	}
	b.cluster.confirmOutlooks(ctx, doneAmong(outcomes), report)
	onTrial := slices.DeleteFunc(doneAmong(outcomes), func(o *model.Outcome) bool { return !b.onTrial[o.Job.Base] })
	b.cluster.awaitRetrials(ctx, onTrial, report)
}

func doneAmong(outcomes []model.Outcome) []*model.Outcome {
	var done []*model.Outcome
	for i := range outcomes {
		if outcomes[i].Result == model.Done {
			done = append(done, &outcomes[i])
		}
	}
	return done
}

// shownParts is the live parts of a job, as the scheduler last showed them.
func (r *Report) shownParts(job *model.Job) []*model.Job {
	return only(backend.Overlapping(job, r.parts[job.Base]), isLive)
}

// lookAgain takes a new listing of the outcomes' jobs into the report.
func (c *Cluster) lookAgain(ctx context.Context, outcomes []*model.Outcome, report *Report) error {
	jobs := make([]*model.Job, len(outcomes))
	for i, outcome := range outcomes {
		jobs[i] = outcome.Job
	}
	listed, err := c.list(ctx, backend.Query{Like: jobs})
	if err == nil {
		report.forget(jobs)
		report.learn(listed)
	}
	return err
}

// confirmOutlooks reads the rules once, and only if some job still waits.
// The scheduler's reason can outlast the change by a moment, so a job that does not seem to start is looked at again.
func (c *Cluster) confirmOutlooks(ctx context.Context, done []*model.Outcome, report *Report) {
	var waiting []*model.Job
	for _, outcome := range done {
		waiting = append(waiting, only(report.shownParts(outcome.Job), isWaiting)...)
	}
	if len(waiting) == 0 {
		return
	}
	facts := c.facts().toChange(ctx, waiting)
	by := judge.New(facts)
	worst := func(outcome *model.Outcome) (judge.Ruling, bool) {
		for _, part := range only(report.shownParts(outcome.Job), isWaiting) {
			if ruling := by.Job(part); ruling.Outlook != model.Starts {
				return ruling, true
			}
		}
		return judge.Ruling{}, false
	}
	starts := func(outcome *model.Outcome) bool {
		_, inDoubt := worst(outcome)
		return !inDoubt
	}
	doubted := slices.DeleteFunc(done, starts)
	for _, delay := range lookDelays[1:] {
		if len(doubted) == 0 || !sleep.For(ctx, delay) || c.lookAgain(ctx, doubted, report) != nil {
			break
		}
		doubted = slices.DeleteFunc(doubted, starts)
	}
	for _, outcome := range doubted {
		ruling, _ := worst(outcome)
		why := prospectOf(ruling, c).Why
		if ruling.Outlook == model.Stuck {
			*outcome = with(*outcome, model.NoEffect, "the change was made, but it is still stuck: "+why)
		} else {
			*outcome = with(*outcome, model.Unconfirmed, "the change was made, but "+why)
		}
	}
}

// awaitRetrials is for jobs whose fault only another try can show to be gone.
// A job that fails at launch seems to run for a moment, so it must be seen under way twice.
func (c *Cluster) awaitRetrials(ctx context.Context, open []*model.Outcome, report *Report) {
	wasUnderWay := map[*model.Outcome]bool{}
	isDecided := func(outcome *model.Outcome) bool {
		parts := report.shownParts(outcome.Job)
		if at := slices.IndexFunc(parts, failedAtLaunch); at >= 0 {
			*outcome = with(*outcome, model.NoEffect, "it was tried again, and is "+stateAndWhy(parts[at]))
			return true
		}
		isUnderWay := len(parts) == 0 || slices.ContainsFunc(parts, isActive)
		twice := isUnderWay && wasUnderWay[outcome]
		wasUnderWay[outcome] = isUnderWay
		return twice || len(parts) == 0
	}
	open = slices.DeleteFunc(open, isDecided)
	for _, delay := range retrialDelays {
		if len(open) == 0 || !sleep.For(ctx, delay) || c.lookAgain(ctx, open, report) != nil {
			break
		}
		open = slices.DeleteFunc(open, isDecided)
	}
	for _, outcome := range open {
		words := "it is back in line, and only its next try will show whether the fault is gone"
		if wasUnderWay[outcome] {
			words = "it has only just started again, and may yet fail as it did before"
		}
		*outcome = with(*outcome, model.Unconfirmed, words)
	}
}

func failedAtLaunch(job *model.Job) bool {
	return job.State == model.Errored || job.Cause == model.LaunchFailed
}
