package scheduler

import (
	"context"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Schedulers take a moment to show a change, so one that is not seen at once is looked for again.
var lookDelays = []time.Duration{0, 250 * time.Millisecond, 750 * time.Millisecond, 2 * time.Second}

func (c *Cluster) verify(ctx context.Context, change model.Change, jobs []*model.Job, replies map[*model.Job]reply, report *Report) {
	outcomes := make([]model.Outcome, len(jobs))
	for i, job := range jobs {
		outcomes[i] = model.Outcome{Job: job, Change: change, Words: "hpcq was stopped before it could check"}
	}
	for _, delay := range lookDelays {
		if !sleep(ctx, delay) {
			break
		}
		listed, err := c.list(ctx, backend.Query{Like: jobs})
		if err != nil {
			for i, job := range jobs {
				outcomes[i] = unverified(outcomes[i], replies[job], err)
			}
			break
		}
		report.parts = backend.ByBase(listed)
		awaited := false
		for i, job := range jobs {
			outcomes[i] = judge(change, job, replies[job], report.parts[job.Base])
			awaited = awaited || outcomes[i].Result == model.NoEffect && slices.ContainsFunc(report.parts[job.Base], (*model.Job).Live)
		}
		if !awaited {
			break
		}
	}
	report.Outcomes = append(report.Outcomes, outcomes...)
}

func unverified(outcome model.Outcome, said reply, err error) model.Outcome {
	switch {
	case outcome.Result == model.Done:
	case said.interrupted:
		outcome.Result, outcome.Words = model.Unconfirmed, said.complaint
	case said.complaint != "":
		outcome.Result, outcome.Words = model.Refused, said.complaint
	default:
		outcome.Result, outcome.Words = model.Unconfirmed, "it was sent, and could not be checked: "+err.Error()
	}
	return outcome
}

// judge compares what the scheduler now shows of a job's array with what was asked.
func judge(change model.Change, job *model.Job, said reply, all []*model.Job) model.Outcome {
	outcome := model.Outcome{Job: job, Change: change, Result: model.Done}
	parts := backend.Overlapping(job, all)
	live := slices.DeleteFunc(slices.Clone(parts), func(part *model.Job) bool { return !part.Live() })
	unchanged := slices.IndexFunc(live, func(part *model.Job) bool { return !shows(change, job, part) })
	endedOtherwise := change.Action == model.Cancel && len(parts) > 0 && len(live) == 0 &&
		!slices.ContainsFunc(parts, func(part *model.Job) bool { return part.State == model.Cancelled })
	objected := said.complaint != "" && !said.interrupted
	// A complaint may be about another task of the array, or another job of the batch; a visible change outweighs it.
	changed := unchanged < 0 && !said.named && (len(live) > 0 || change.Action == model.Cancel) &&
		slices.ContainsFunc(parts, func(part *model.Job) bool { return part.State != job.State || part.Cause != job.Cause })
	switch {
	case objected && (!changed || endedOtherwise):
		outcome.Result, outcome.Words = model.Refused, said.complaint
	case endedOtherwise:
		outcome.Result, outcome.Words = model.NoEffect, "it had already ended ("+parts[0].State.String()+")"
	case unchanged >= 0:
		outcome.Result, outcome.Words = model.NoEffect, strings.TrimSuffix("it is still "+live[unchanged].State.String()+": "+live[unchanged].Why, ": ")
	case len(live) == 0 && (change.Action == model.Hold || change.Action == model.Requeue):
		outcome.Result, outcome.Words = model.NoEffect, "it has left the queue"
	case change.Action == model.Hold && !slices.ContainsFunc(live, func(part *model.Job) bool { return part.State.Waiting() }):
		outcome.Result, outcome.Words = model.NoEffect, "it has started"
	}
	return outcome
}

// shows reports whether a part that is still in the queue is as the change would leave it.
func shows(change model.Change, before, part *model.Job) bool {
	switch change.Action {
	case model.Cancel:
		return part.Cause == model.Leaving || before.IsRange() && before.State.Waiting() && !part.State.Waiting()
	case model.Hold:
		return part.State != model.Pending && (part.State != model.Errored || part.RawState != before.RawState)
	case model.Release:
		return part.State != model.Held && part.Cause != model.LaunchFailed
	case model.Requeue:
		return !part.State.Active() || part.Cause == model.Leaving || part.Started > before.Started
	case model.ClearError:
		return part.State != model.Errored
	case model.LowerTime:
		return part.Limit == model.Some(change.Limit) || part.State.Active()
	case model.AddGPUs:
		return part.GPUs.Or(0) >= change.GPUs
	}
	return !strings.Contains(string(part.Depends), "(failed)")
}

// sleep reports false if the context ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
