package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Schedulers take a moment to show a change, so one that is not seen at once is looked for again.
var lookDelays = []time.Duration{0, 250 * time.Millisecond, 750 * time.Millisecond, 2 * time.Second}

// verify adds each job's outcome to the report, with the listing that it was judged by.
func (c *Cluster) verify(
	ctx context.Context, change model.Change, jobs []*model.Job, replies map[*model.Job]reply, report *Report,
) {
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
		for i, job := range jobs {
			outcomes[i] = judge(change, job, replies[job], report.parts[job.Base])
		}
		mayYetShow := func(outcome model.Outcome) bool {
			return outcome.Result == model.NoEffect && slices.ContainsFunc(report.parts[outcome.Job.Base], isLive)
		}
		if !slices.ContainsFunc(outcomes, mayYetShow) {
			break
		}
	}
	report.Outcomes = append(report.Outcomes, outcomes...)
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

// judge compares what the scheduler now shows of a job's array with what was asked.
func judge(change model.Change, job *model.Job, said reply, array []*model.Job) model.Outcome {
	action := actions[change.Action]
	outcome := model.Outcome{Job: job, Change: change}
	parts := backend.Overlapping(job, array)
	shortfall := action.shortfall(change, job, parts)
	// A complaint may be about another task of the array, or another job of the batch; a visible change outweighs it.
	outweighed := shortfall == "" && !said.named && action.leftTrace(job, parts)
	switch {
	case said.objected() && !outweighed:
		return with(outcome, model.Refused, said.complaint)
	case shortfall != "":
		return with(outcome, model.NoEffect, shortfall)
	}
	return with(outcome, model.Done, "")
}

// shortfall says how a job's parts differ from what the change would leave. It is empty if they do not.
func (a action) shortfall(change model.Change, before *model.Job, parts []*model.Job) string {
	for _, part := range parts {
		if part.Live() && !a.shows(change, before, part) {
			return "it is still " + stateAndWhy(part)
		}
	}
	return a.missed(parts)
}

// leftTrace reports whether the parts have visibly changed, in a way that the action could account for.
func (a action) leftTrace(before *model.Job, parts []*model.Job) bool {
	differs := func(part *model.Job) bool { return part.State != before.State || part.Cause != before.Cause }
	return slices.ContainsFunc(parts, differs) && (a.ends || slices.ContainsFunc(parts, isLive))
}
