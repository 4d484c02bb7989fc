package scheduler

import (
	"context"
	"slices"
	"strings"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Schedulers take a moment to show a change, so one that is not seen at once is looked for again.
var lookDelays = []time.Duration{0, 250 * time.Millisecond, 750 * time.Millisecond, 2 * time.Second}

// verify adds each job's outcome to the report, with the listing that it was judged by.
func (c *Cluster) verify(
	ctx context.Context, change model.Change, jobs []*model.Job, replies map[*model.Job]reply, report *Report,
) {
	c.causes.noteSent(change.Action, jobs)
	outcomes := make([]model.Outcome, len(jobs))
	for i, job := range jobs {
		outcomes[i] = model.Outcome{Job: job, Change: change, Words: "hpcq was stopped before it could check"}
	}
	parts := backend.IndexParts(nil)
	for _, delay := range lookDelays {
		if !sleep.For(ctx, delay) {
			break
		}
		listed, err := c.list(ctx, backend.Query{Like: jobs})
		if err != nil {
			for i, job := range jobs {
				outcomes[i] = unverified(outcomes[i], replies[job], err)
			}
			break
		}
		report.forget(jobs)
		report.learn(listed)
		parts = backend.IndexParts(listed)
		for i, job := range jobs {
			outcomes[i] = outcomeOf(change, job, replies[job], parts.Overlapping(job))
		}
		mayYetShow := func(outcome model.Outcome) bool {
			return outcome.Result == model.NoEffect && slices.ContainsFunc(parts.Of(outcome.Job.Base), isLive)
		}
		if !slices.ContainsFunc(outcomes, mayYetShow) {
			break
		}
	}
	for _, outcome := range outcomes {
		report.Outcomes = append(report.Outcomes, apartFromEscaped(outcome, parts)...)
	}
}

// apartFromEscaped takes out of a waiting range's success the tasks that started before the command came.
func apartFromEscaped(outcome model.Outcome, listed backend.Parts) []model.Outcome {
	job := outcome.Job
	wasWaitingRange := job.IsRange() && job.State.Waiting()
	if outcome.Result != model.Done || !wasWaitingRange || !actions[outcome.Change.Action].preventsStart {
		return []model.Outcome{outcome}
	}
	var escaped model.TaskSet
	for _, part := range listed.Overlapping(job) {
		runs := part.State.Active() && part.Cause != model.Leaving
		if runs || part.State == model.Completed || part.State == model.Failed {
			escaped = append(escaped, within(part, job).TaskSet()...)
		}
	}
	if len(escaped) == 0 {
		return []model.Outcome{outcome}
	}
	late := with(outcome, model.NoEffect, errStarted.Error())
	late.Job = job.WithTasks(escaped.Sorted())
	reached := job.TaskSet().Without(escaped)
	if len(reached) == 0 {
		return []model.Outcome{late}
	}
	outcome.Job = job.WithTasks(reached)
	return []model.Outcome{outcome, late}
}

// unverified is the most that can be said once the scheduler has stopped answering.
func unverified(outcome model.Outcome, said reply, err error) model.Outcome {
	switch {
	case outcome.Result == model.Done:
		return outcome
	case said.interrupted:
		return with(outcome, model.Unconfirmed, said.complaint)
	case said.objected():
		return with(outcome, model.Refused, said.complaint)
	}
	return with(outcome, model.Unconfirmed, "it was sent, and could not be checked: "+err.Error())
}

func with(outcome model.Outcome, result model.Result, words string) model.Outcome {
	outcome.Result = result
	outcome.Words = words
	return outcome
}

// outcomeOf compares what the scheduler now shows of a job's tasks with what was asked.
func outcomeOf(change model.Change, job *model.Job, said reply, parts []*model.Job) model.Outcome {
	action := actions[change.Action]
	outcome := model.Outcome{Job: job, Change: change}
	shortfall := action.shortfall(change, job, parts)
	// A complaint may be about another task of the array, or another job of the batch; a visible change outweighs it.
	outweighed := shortfall == "" && !said.named && action.leftTrace(job, parts)
	switch {
	case said.objected() && !outweighed:
		return with(outcome, model.Refused, said.complaint)
	case !action.ends && slices.ContainsFunc(parts, isMixed):
		return with(outcome, model.Unconfirmed, "it was sent, and "+errMixed.Error())
	case shortfall != "" && said.interrupted:
		return with(outcome, model.NoEffect, shortfall+" ("+said.complaint+")")
	case shortfall != "":
		return with(outcome, model.NoEffect, shortfall)
	}
	return with(outcome, model.Done, "")
}

// shortfall says how a job's parts differ from what the change would leave. It is empty if they do not.
func (a action) shortfall(change model.Change, before *model.Job, parts []*model.Job) string {
	for _, part := range parts {
		if part.Live() && !a.shows(change, before, part) {
			return strings.TrimSuffix("it is still "+stateAndWhy(part)+"; "+a.mayLinger, "; ")
		}
	}
	return a.missed(parts)
}

// leftTrace reports whether the parts have visibly changed, in a way that the action could account for.
func (a action) leftTrace(before *model.Job, parts []*model.Job) bool {
	differs := func(part *model.Job) bool {
		// A task that the scheduler has no record of may as well have ended by itself.
		return part.Cause != model.Vanished && (part.State != before.State || part.Cause != before.Cause)
	}
	return slices.ContainsFunc(parts, differs) && (a.ends || slices.ContainsFunc(parts, isLive))
}
