package slurm

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

var _ interface {
	backend.Submitter
	backend.Reviver
} = (*Backend)(nil)

// Origin implements backend.Submitter.
func (b *Backend) Origin(ctx context.Context, job *model.Job) (script.Origin, error) {
	sep := newSeparator()
	args := b.args("sacct", "--parsable", "--delimiter="+string(sep), "--format="+slurm.OriginFormat,
		"--allocations", "--user="+job.User, jobsFlag([]*model.Job{job}))
	var origin script.Origin
	err := b.sacct(ctx, args, func(r io.Reader) (err error) {
		origin, err = slurm.ReadOrigin(r, sep, job, b.cluster)
		return err
	})
	if errors.Is(err, backend.ErrNoHistory) || backend.IsMissing(err) || backend.Said(err, "Invalid field") {
		return slurm.UnrecordedOrigin(job, b.cluster), nil
	}
	return origin, err
}

var newID = regexp.MustCompile(`(?m)^(?:Submitted batch job )?(\d+)(?:;\S+| on cluster \S+)?$`)

// Submit implements backend.Submitter.
func (b *Backend) Submit(ctx context.Context, dir string, command script.Command) (string, error) {
	return b.Runner.Submit(ctx, dir, command, newID)
}

// Kept implements backend.Reviver.
func (b *Backend) Kept(ctx context.Context, job *model.Job) (backend.Kept, error) {
	records, err := b.Records(ctx, []*model.Job{job})
	if err != nil {
		return backend.Kept{}, err
	}
	records = slices.DeleteFunc(records, func(record rules.Record) bool { return record.Job().User != job.User })
	if len(records) == 0 {
		return backend.Kept{}, backend.ErrGone
	}
	kept := backend.Kept{Records: records}
	kept.Throttle, kept.Objection = slurm.RequeueTerms(records[0])
	if kept.Objection != nil {
		return kept, nil
	}
	// With no path in the detail, today's file cannot stand in for Slurm's own copy.
	kept.Script, err = b.Script(ctx, model.Detail{Job: job})
	return kept, err
}

// ReviveSteps implements backend.Reviver. It names the tasks, since an array's own id takes its completed ones too.
// Slurm would have a requeued job wait two minutes.
func (b *Backend) ReviveSteps(rewrite rules.Rewrite, jobs []*model.Job) []backend.Step {
	const atOnce = "StartTime=now"
	if len(rewrite.Commands) == 0 {
		return slices.Concat(b.control(jobs, "requeue"), b.update(jobs, atOnce))
	}
	settings := append(slices.Concat(rewrite.Commands...), atOnce)
	return slices.Concat(b.control(jobs, "requeuehold"), b.update(jobs, settings...), b.control(jobs, "release"))
}
