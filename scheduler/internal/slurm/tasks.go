package slurm

import (
	"context"
	"io"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

// Tasks implements backend.TaskLister.
func (b *Backend) Tasks(ctx context.Context, arrays []*model.Job) ([]*model.Job, error) {
	sep := newSeparator()
	args := b.args("squeue", "--all", "--states=all", "--array", "--Format="+sep.TaskFormat(), jobsFlag(arrays))
	// Asked for several jobs, squeue loads everyone's unless it is given a user.
	if owner := backend.Owner(arrays); owner != "" && len(backend.Bases(arrays)) > 1 {
		args = append(args, "--user="+owner)
	}
	var out model.Listing
	if err := b.List(ctx, args, &out, func(r io.Reader) error { return slurm.ReadTasks(r, sep, &out) }); err != nil {
		return nil, err
	}
	return out.Jobs, out.Incomplete()
}

// Aliases implements backend.AliasResolver.
func (b *Backend) Aliases(ctx context.Context, numbers []*model.Job, ended bool) (map[string]*model.Job, error) {
	sep := newSeparator()
	if ended {
		args := b.args("sacct", "--parsable", "--delimiter="+string(sep), "--format="+slurm.AccountingAliasFormat,
			"--allusers", "--allocations", jobsFlag(numbers))
		var parts map[string]*model.Job
		err := b.sacct(ctx, args, func(r io.Reader) (err error) {
			parts, err = slurm.ReadAccountingAliases(r, sep)
			return err
		})
		return parts, err
	}
	args := b.args("squeue", "--all", "--states=all", "--Format="+sep.QueueAliasFormat(), jobsFlag(numbers))
	read := func(r io.Reader) (map[string]*model.Job, error) { return slurm.ReadQueueAliases(r, sep) }
	parts, err := backend.ReadValue(ctx, b.Runner, args, read)
	if backend.Said(err, "Invalid job id") {
		return nil, nil
	}
	return parts, err
}
