package scheduler

import (
	"context"
	"strings"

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
		lacking, taken := compareRequests(b.change.To.Sets(), planned[0], record)
		if len(lacking) == 0 {
			continue
		}
		result, words := model.NoEffect, "its record has "+strings.Join(lacking, ", ")
		if outcome.Result == model.Refused {
			result, words = model.Refused, outcome.Words
		}
		if len(taken) > 0 {
			words += "; but it does now have " + strings.Join(taken, ", ")
		}
		return with(outcome, result, words)
	}
	if outcome.Result == model.Refused {
		return with(outcome, model.Unconfirmed, "its record has the change, though the scheduler said: "+outcome.Words)
	}
	return with(outcome, model.Done, note)
}

// isRouted reports whether a job that was to move is in neither its old queue nor the one that was named.
func isRouted(planned rewritten, record rules.Record) bool {
	queue := record.Asks().Queue
	moves := planned.Gives.Queue != planned.from.Queue
	return moves && queue != planned.from.Queue && queue != planned.Gives.Queue
}

// compareRequests words what a record has in place of the planned values, and those that it has taken.
func compareRequests(aspects []model.Aspect, planned rewritten, record rules.Record) (lacking, taken []string) {
	asks := record.Asks()
	for _, aspect := range aspects {
		has, wanted := asks.Text(aspect), planned.Gives.Text(aspect)
		words := aspect.String() + " " + valueWords(asks, aspect)
		switch {
		case has == wanted && has != planned.from.Text(aspect):
			taken = append(taken, words)
		case has != wanted && !wasRounded(aspect, planned.Gives, record):
			lacking = append(lacking, words)
		}
	}
	return lacking, taken
}

// wasRounded reports whether a job that has started was given more CPUs than it asked for, to make whole cores.
func wasRounded(aspect model.Aspect, wanted model.Amendment, record rules.Record) bool {
	return aspect == model.CPUsAspect && record.Job().Started.Known() && record.Asks().CPUs > wanted.CPUs
}
