package scheduler

import (
	"context"
	"errors"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
)

// Fit says, for each queue or only the one named, when a job of this size could start. Nothing is submitted.
func (c *Cluster) Fit(ctx context.Context, request model.Request, only string) ([]model.Fit, error) {
	book, err := c.facts().Book(ctx, c.User)
	if err != nil {
		return nil, err
	}
	by := judge.New(judge.Facts{Now: c.now(), Book: book})
	ask := rules.AskFor(request)
	ask.User = c.User
	var fits []model.Fit
	for _, queue := range book.Queues() {
		if only != "" && queue != only {
			continue
		}
		ask.Queues = []string{queue}
		ruling := by.Request(ask)
		fit := fitOf(queue, ruling, c.now())
		worthAsking := ruling.Outlook != model.Stuck
		if worthAsking {
			if err := c.estimate(ctx, request, &fit); err != nil {
				return fits, err
			}
		}
		fit.Cluster = c.Name
		fits = append(fits, fit)
	}
	return fits, nil
}

// fitOf calls a request that only an outage keeps from starting "later", since it is not the request that is at fault.
func fitOf(queue string, ruling judge.Ruling, now time.Time) model.Fit {
	if len(ruling.Obstacles) == 0 {
		return model.Fit{Queue: queue, Verdict: model.FitsNow}
	}
	fit := model.Fit{Queue: queue, Verdict: model.FitsLater, Why: ruling.Obstacles[0].Phrase(now)}
	if ruling.Outlook == model.Stuck && !ruling.OnlyOutage() {
		fit.Verdict = model.FitsNever
	}
	return fit
}

// estimate asks the scheduler, which may know of a limit that hpcq does not.
func (c *Cluster) estimate(ctx context.Context, request model.Request, fit *model.Fit) error {
	const soon = 60 // seconds: about one scheduling cycle
	start, err := backend.Estimate(ctx, c.backend, fit.Queue, request)
	refusal, refused := errors.AsType[*backend.Refusal](err)
	switch {
	case refused:
		fit.Verdict = model.FitsNever
		fit.Why = refusal.Words
	case errors.Is(err, errors.ErrUnsupported):
	case err != nil:
		return err
	case start <= c.Now()+soon:
	case fit.Verdict == model.FitsNow:
		// The estimate puts every waiting job first, even one that cannot start, and ignores backfill.
		fit.Why = "there is room, though jobs that already wait may go first"
	default:
		fit.Start = start
	}
	return nil
}
