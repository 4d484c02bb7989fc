package gridengine

import (
	"context"
	"errors"
	"io"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

var errNoOpinion = errors.New("the scheduler cannot test this job")

// Opinion implements backend.Tester. It tries the job on the cluster as it is, and failing that on an empty one.
func (b *Backend) Opinion(ctx context.Context, job *model.Job) (rules.Opinion, error) {
	if job.State != model.Pending {
		return rules.Opinion{}, errNoOpinion
	}
	now, err := b.try(ctx, job, "p")
	if err != nil || now.Found {
		return rules.Opinion{Runnable: now.Found, Now: now.Found}, err
	}
	ever, err := b.try(ctx, job, "v")
	switch {
	case err != nil:
		return rules.Opinion{}, err
	case ever.Found:
		return rules.Opinion{Runnable: true, Words: now.Words}, nil
	case ever.MissedResource:
		// It turns down every job that asks for a load value, such as mem_free.
		return rules.Opinion{}, errNoOpinion
	}
	return rules.Opinion{Words: ever.Words}, nil
}

func (b *Backend) try(ctx context.Context, job *model.Job, mode string) (gridengine.Trial, error) {
	var trial gridengine.Trial
	var unread error
	_, err := b.Read(ctx, []string{"qalter", "-w", mode, job.Base}, func(r io.Reader) error {
		trial, unread = gridengine.ReadTrial(r)
		return nil
	})
	_, failed := errors.AsType[*backend.CommandError](err) // as it does when it finds no queue
	switch {
	case err != nil && !failed:
		return trial, err
	case unread != nil:
		return trial, errors.Join(err, unread)
	case trial.NotTried:
		// The job has started or been held since it was listed, and has kept the option: qresub would only test it.
		_, err = b.Text(ctx, "qalter", "-w", "n", job.Base)
		return trial, errors.Join(errNoOpinion, err)
	}
	return trial, nil
}
