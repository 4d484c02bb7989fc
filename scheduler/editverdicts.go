package scheduler

import (
	"cmp"
	"context"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// confirmByRecords has the last word on a change to requests, of which a job's row shows too little.
func (b *jobBatch) confirmByRecords(ctx context.Context, outcomes []model.Outcome, report *Report) []model.Outcome {
	if b.records == nil {
		return outcomes
	}
	fresh, err := b.cluster.readRequests(ctx, jobsOfOutcomes(outcomes))
	var confirmed []model.Outcome
	for _, outcome := range outcomes {
		switch {
		case err == nil:
			confirmed = append(confirmed, b.byRecords(outcome, fresh.of(outcome.Job), report)...)
		case outcome.Result == model.Done:
			words := "it was sent, and could not be checked: " + err.Error()
			confirmed = append(confirmed, with(outcome, model.Unconfirmed, words))
		default:
			confirmed = append(confirmed, outcome)
		}
	}
	return confirmed
}

func jobsOfOutcomes(outcomes []model.Outcome) []*model.Job {
	jobs := make([]*model.Job, len(outcomes))
	for i, outcome := range outcomes {
		jobs[i] = outcome.Job
	}
	return jobs
}

// byRecords divides a range whose tasks fared differently. It leaves alone the outcome of a job that has run and gone
// so soon that it has no record.
func (b *jobBatch) byRecords(outcome model.Outcome, records []rules.Record, report *Report) []model.Outcome {
	var verdicts []model.Outcome
	for _, record := range records {
		planned, err := b.records.rewrite(record.Job(), b.change.To)
		if err != nil {
			continue
		}
		verdict := byRecord(outcome, planned[0], record)
		verdict.Job = tasksOf(outcome.Job, record)
		verdicts = append(verdicts, verdict)
		detached, isDetached := record.(rules.Detached)
		// An array that is named as a whole may have tasks that started long ago.
		if isDetached && verdict.Result == model.Done && outcome.Job.Shape != model.Whole {
			started := only(backend.Overlapping(verdict.Job, report.parts[outcome.Job.Base]), hasRun)
			verdicts = append(verdicts, b.byRuns(outcome, planned[0], detached, started)...)
		}
	}
	if len(verdicts) == 0 {
		return []model.Outcome{outcome}
	}
	return divided(outcome, verdicts)
}

// hasRun is for the row of a job or a task, not for one that sums an array up.
func hasRun(row *model.Job) bool {
	return row.Shape != model.Whole && (row.State.Active() || row.State.Ended() && row.Started.Known())
}

const startedMeanwhile = "it started at about the same moment, and has its old request if it started first"

// byRuns is the verdicts on jobs and tasks that were found started, and so may have been before the change came.
func (b *jobBatch) byRuns(
	outcome model.Outcome, planned rewritten, record rules.Detached, started []*model.Job,
) []model.Outcome {
	var verdicts []model.Outcome
	for _, row := range started {
		verdict := outcome
		if run, isShown := record.OfRun(row); isShown {
			verdict = byRecord(outcome, planned, run)
		} else if b.mayStart[row.Base] {
			verdict = with(outcome, model.Unconfirmed, startedMeanwhile)
		}
		verdict.Job = row
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

func byRecord(outcome model.Outcome, planned rewritten, record rules.Record) model.Outcome {
	var note string
	if isRouted(planned, record) && outcome.Result == model.Done {
		planned.Gives.Queue = record.Asks().Queue
		note = "the scheduler sent it on to queue " + record.Asks().Queue
	}
	found := compareRequests(outcome.Change.To.Sets(), planned, record)
	isRefused := outcome.Result == model.Refused
	switch {
	// What a job was given may as well come of its old request, so it does not outweigh a refusal.
	case len(found.lacking) > 0 || isRefused && len(found.given) > 0:
		return found.shortfall(outcome, record.Job())
	case isRefused:
		return with(outcome, model.Unconfirmed, "its record has the change, though the scheduler said: "+outcome.Words)
	case len(found.given) > 0:
		subject := pick.If(record.Job().ID == outcome.Job.ID, "it", record.Job().ID)
		note = subject + " has started, with " + strings.Join(found.given, ", ")
	}
	return with(outcome, model.Done, note)
}

// divided sets apart the tasks whose verdicts are not a success. The rest of the job has one outcome.
func divided(outcome model.Outcome, verdicts []model.Outcome) []model.Outcome {
	var done, others []model.Outcome
	var apart model.TaskSet
	for _, verdict := range verdicts {
		if verdict.Result == model.Done {
			done = append(done, verdict)
		} else {
			others = append(others, verdict)
			apart = append(apart, verdict.Job.TaskSet()...)
		}
	}
	type finding struct {
		result model.Result
		words  string
	}
	jobOf := func(o *model.Outcome) **model.Job { return &o.Job }
	findingOf := func(o model.Outcome) (finding, bool) { return finding{o.Result, o.Words}, true }
	others = joinTasks(others, jobOf, findingOf)
	rest := outcome.Job.TaskSet().Without(apart)
	noneSucceeded := len(done) == 0 || len(rest) == 0
	switch {
	case len(others) == 0:
	case len(others) == 1 && noneSucceeded:
		return []model.Outcome{with(outcome, others[0].Result, others[0].Words)}
	case noneSucceeded:
		return others
	default:
		outcome.Job = outcome.Job.WithTasks(rest)
	}
	var note string
	for _, verdict := range done {
		note = cmp.Or(note, verdict.Words)
	}
	return append([]model.Outcome{with(outcome, model.Done, note)}, others...)
}

// isRouted reports whether a job that was to move is in neither its old queue nor one that was named.
func isRouted(planned rewritten, record rules.Record) bool {
	queue := record.Asks().Queue
	moves := planned.Gives.Queue != planned.from.Queue
	isAsNamed := queue == planned.Gives.Queue || restates(record, planned.Rewrite, model.QueueAspect)
	return moves && queue != planned.from.Queue && !isAsNamed
}

// comparison is what a record has for the aspects of a change, each in words such as "time 2h".
type comparison struct {
	taken   []string // the planned values, where they are new
	given   []string // what the scheduler made of the planned values as it started the job
	lacking []string // what stands in place of the others
}

func compareRequests(aspects []model.Aspect, planned rewritten, record rules.Record) comparison {
	var found comparison
	asks := record.Asks()
	for _, aspect := range aspects {
		has := asks.Text(aspect)
		words := aspect.String() + " " + valueWords(asks, aspect)
		isAsPlanned := has == planned.Gives.Text(aspect)
		switch {
		case !isAsPlanned && !restates(record, planned.Rewrite, aspect):
			found.lacking = append(found.lacking, words)
		case !isAsPlanned && record.Job().Started.Known():
			found.given = append(found.given, words)
		case has != planned.from.Text(aspect):
			found.taken = append(found.taken, words)
		}
	}
	return found
}

// shortfall is the outcome of a change that the record does not bear out.
func (c comparison) shortfall(outcome model.Outcome, described *model.Job) model.Outcome {
	lead := pick.If(hasRun(described), "it has started, with ", "its record has ")
	result, words := model.NoEffect, lead+strings.Join(c.lacking, ", ")
	if outcome.Result == model.Refused {
		result, words = model.Refused, outcome.Words
	}
	if len(c.taken) > 0 {
		words += "; but it does now have " + strings.Join(c.taken, ", ")
	}
	return with(outcome, result, words)
}

func restates(record rules.Record, rewrite rules.Rewrite, aspect model.Aspect) bool {
	// Any scheduler may give more CPUs than were asked for, to make whole cores or nodes.
	if aspect == model.CPUsAspect {
		return record.Job().Started.Known() && record.Asks().CPUs > rewrite.Gives.CPUs
	}
	restating, ok := record.(rules.Restating)
	return ok && restating.Restates(rewrite, aspect)
}
