package slurm

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

var _ backend.Editor = (*Backend)(nil)

// scontrol shows one job or all of them. For more than this many, all of them is the lesser load.
const maxShownSingly = 10

// Records implements backend.Editor. It does not ask squeue, which puts tasks with different requests in one row.
func (b *Backend) Records(ctx context.Context, jobs []*model.Job) ([]rules.Record, error) {
	bases := backend.Bases(jobs)
	show := b.args("scontrol", "--all", "show", "job")
	commands := [][]string{show}
	if len(bases) <= maxShownSingly {
		commands = nil
		for _, base := range bases {
			commands = append(commands, append(slices.Clone(show), base))
		}
	}
	var records []rules.Record
	read := func(r io.Reader) error {
		found, err := slurm.ReadRecords(r, time.UTC, bases)
		records = append(records, found...)
		return err
	}
	for _, command := range commands {
		if _, err := b.Read(ctx, command, read); err != nil && !backend.Said(err, "Invalid job id") {
			return nil, err
		}
	}
	return records, nil
}

// EditSteps implements backend.Editor.
func (b *Backend) EditSteps(rewrite rules.Rewrite, jobs []*model.Job) []backend.Step {
	return b.update(jobs, slices.Concat(rewrite.Commands...)...)
}

func (b *Backend) update(jobs []*model.Job, settings ...string) []backend.Step {
	return backend.Batch(jobs, backend.OwnID, func(ids []string) []string {
		return append(b.args("scontrol", "update", "JobId="+strings.Join(ids, ",")), settings...)
	})
}
