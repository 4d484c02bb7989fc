package slurm

import (
	"context"
	"errors"
	"io"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

// Only a job's full record says that it recurs, and each costs a request.
const maxRecordsRead = 3

// Recurrences implements backend.RecurrenceLister.
func (b *Backend) Recurrences(ctx context.Context, jobs []*model.Job) ([]backend.Recurrence, error) {
	// scrontab makes no arrays.
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *model.Job) bool { return job.Shape != model.Single })
	if len(jobs) > maxRecordsRead {
		sessionless, err := b.withoutSession(ctx, backend.Owner(jobs))
		if err != nil {
			return nil, err
		}
		jobs = slices.DeleteFunc(jobs, func(job *model.Job) bool { return !sessionless[job.ID] })
	}
	return b.readRecurrences(ctx, jobs)
}

// withoutSession is the ids of the user's jobs, or of everyone's, that no login session submitted.
func (b *Backend) withoutSession(ctx context.Context, user string) (map[string]bool, error) {
	sep := newSeparator()
	args := b.args("squeue", "--all", "--Format="+sep.SessionFormat())
	if user != "" {
		args = append(args, "--user="+user)
	}
	read := func(r io.Reader) (map[string]bool, error) { return slurm.ReadSessionless(r, sep) }
	return backend.ReadValue(ctx, b.Runner, args, read)
}

// readRecurrences reads the records of the first few jobs. If all of those recur, it takes the rest to do so too.
func (b *Backend) readRecurrences(ctx context.Context, jobs []*model.Job) ([]backend.Recurrence, error) {
	var found []backend.Recurrence
	read := jobs[:min(len(jobs), maxRecordsRead)]
	for _, job := range read {
		detail, err := b.Detail(ctx, job)
		if err != nil && !errors.Is(err, backend.ErrGone) {
			return found, err
		}
		if detail.Schedule != "" {
			found = append(found, backend.Recurrence{ID: job.ID, Table: "scrontab", Schedule: detail.Schedule})
		}
	}
	if len(found) == len(read) {
		for _, job := range jobs[len(read):] {
			found = append(found, backend.Recurrence{ID: job.ID, Table: "scrontab"})
		}
	}
	return found, nil
}
