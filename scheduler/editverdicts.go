package scheduler

import (
	"context"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// confirmByRecords has the last word on a change to requests, of which a job's row shows too little.
func (b *jobBatch) confirmByRecords(ctx context.Context, outcomes []model.Outcome) {
	if b.records == nil {
		return
	}
	fresh, err := b.cluster.readRequests(ctx, jobsOfOutcomes(outcomes))
	for i, outcome := range outcomes {
		switch {
		case err == nil:
			outcomes[i] = b.byRecords(outcome, fresh)
		case outcome.Result == model.Done:
			outcomes[i] = with(outcome, model.Unconfirmed, "it was sent, and could not be checked: "+err.Error())
		}
	}
}

func jobsOfOutcomes(outcomes []model.Outcome) []*model.Job {
	jobs := make([]*model.Job, len(outcomes))
	for i, outcome := range outcomes {
		jobs[i] = outcome.Job
	}
	return jobs
}

// byRecords leaves alone the outcome of a job that has run and gone so soon that it has no record.
func (b *jobBatch) byRecords(outcome model.Outcome, fresh *recordBook) model.Outcome {
	records := fresh.of(outcome.Job)
	planned, err := b.records.rewrite(outcome.Job, b.change.To)
	if err != nil || len(records) == 0 {
		return outcome
	}
	var note string
	for _, record := range records {
		if isRouted(planned[0], record) && outcome.Result == model.Done {
			planned[0].Gives.Queue = record.Asks().Queue
			note = "the scheduler sent it on to queue " + record.Asks().Queue
		}
		found := compareRequests(b.change.To.Sets(), planned[0], record)
		// What a job was given may as well come of its old request, so it does not outweigh a refusal.
		isBorneOut := len(found.lacking) == 0 && (len(found.given) == 0 || outcome.Result != model.Refused)
		if !isBorneOut {
			return found.shortfall(outcome)
		}
		if len(found.given) > 0 {
			subject := pick.If(record.Job().ID == outcome.Job.ID, "it", record.Job().ID)
			note = subject + " has started, with " + strings.Join(found.given, ", ")
		}
	}
	if outcome.Result == model.Refused {
		return with(outcome, model.Unconfirmed, "its record has the change, though the scheduler said: "+outcome.Words)
	}
	return with(outcome, model.Done, note)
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
func (c comparison) shortfall(outcome model.Outcome) model.Outcome {
	result, words := model.NoEffect, "its record has "+strings.Join(c.lacking, ", ")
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
