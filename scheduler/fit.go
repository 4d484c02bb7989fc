package scheduler

import (
	"cmp"
	"context"
	"errors"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/capacity"
)

// Fit says, for each queue or only the one named, when a job of this size could start. Nothing is submitted.
func (c *Cluster) Fit(ctx context.Context, request model.Request, only string) ([]model.Fit, error) {
	site := c.facts().Site(ctx, c.User)
	// A site may hide its limits; the estimate still catches a refusal.
	if err := cmp.Or(site.QueuesErr, site.NodesErr); err != nil {
		return nil, err
	}
	var fits []model.Fit
	for _, queue := range site.Queues {
		if queue.Routes || only != "" && queue.Name != only {
			continue
		}
		limits := capacity.Binding(&model.Job{User: c.User}, queue, site.Limits)
		fit, worthAsking := capacity.Judge(request, queue, model.NodesOf(queue.Name, site.Nodes), limits)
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
