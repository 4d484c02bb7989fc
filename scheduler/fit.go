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
	asked := model.Amendment{
		CPUs: request.CPUs, GPUs: model.Some(request.GPUs), Memory: request.Memory, Time: request.Time, Queue: only,
	}
	return c.FitWish(ctx, model.Wish{Amendment: asked, Nodes: request.Nodes})
}

// FitWish is Fit for a job that may name its QOS and account too.
func (c *Cluster) FitWish(ctx context.Context, wish model.Wish) ([]model.Fit, error) {
	found, err := c.factsForFit(ctx)
	if err != nil {
		return nil, err
	}
	by := judge.New(found)
	ask := rules.AskFor(wish.Request())
	ask.User = c.User
	ask.QOS = wish.QOS
	ask.Account = wish.Account
	var fits []model.Fit
	for _, queue := range found.Book.Queues() {
		if wish.Queue != "" && queue != wish.Queue {
			continue
		}
		ask.Queues = []string{queue}
		fit := fitOf(queue, by.Request(ask), c.now())
		if fit.Outlook != model.Stuck {
			inQueue := wish
			inQueue.Queue = queue
			start, err := backend.Estimate(ctx, c.backend, inQueue)
			if err := c.heedTrial(&fit, start, err); err != nil {
				return fits, err
			}
		}
		fit.Cluster = c.Name
		fits = append(fits, fit)
	}
	return fits, nil
}

// factsForFit has the rules that bind the user, and the user's jobs, which count against those.
func (c *Cluster) factsForFit(ctx context.Context) (judge.Facts, error) {
	book, err := c.facts().Book(ctx, c.User)
	if err != nil {
		return judge.Facts{}, err
	}
	found := judge.Facts{Now: c.now()}
	found.Entries, err = c.facts().Entries(ctx, backend.Query{User: c.User})
	for _, entry := range found.Entries {
		found.Jobs = append(found.Jobs, entry.Job)
	}
	found.Book = c.withAdmission(ctx, book)
	return found, unlessIncomplete(err)
}

// fitOf calls a request that only an outage keeps from starting "later", since it is not the request that is at fault.
func fitOf(queue string, ruling judge.Ruling, now time.Time) model.Fit {
	fit := model.Fit{Queue: queue, Verdict: model.FitsNow, Outlook: ruling.Outlook}
	if len(ruling.Obstacles) == 0 {
		return fit
	}
	fit.Verdict = model.FitsLater
	fit.Why = ruling.Obstacles[0].Phrase(now)
	if ruling.Outlook == model.Stuck && !ruling.OnlyOutage() {
		fit.Verdict = model.FitsNever
	}
	return fit
}

// heedTrial takes in the scheduler's own answer, since it may know of a rule that hpcq does not.
func (c *Cluster) heedTrial(fit *model.Fit, start model.Time, err error) error {
	const soon = 60 // seconds: about one scheduling cycle
	refusal, refused := errors.AsType[*backend.Refusal](err)
	switch {
	case refused && refusal.Busy:
		if fit.Verdict == model.FitsNow {
			fit.Verdict = model.FitsLater
			fit.Why = refusal.Words
		}
	case refused && refusal.Unsure:
		if fit.Outlook == model.Starts {
			fit.Why = "the rules that hpcq can see allow it, but " + refusal.Words
		}
		fit.Verdict = model.FitsLater
		fit.Outlook = model.UnknownOutlook
	case refused:
		*fit = model.Fit{Queue: fit.Queue, Verdict: model.FitsNever, Outlook: model.Stuck, Why: refusal.Words}
	case errors.Is(err, errors.ErrUnsupported):
	case err != nil:
		return err
	case start <= c.Now()+soon:
	case fit.Verdict == model.FitsNow:
		// The estimate puts every waiting job first, even one that cannot start, and ignores backfill.
		fit.Why = "there is room, though jobs that already wait may go first"
	case fit.Outlook == model.Starts:
		fit.Start = start
	}
	return nil
}
