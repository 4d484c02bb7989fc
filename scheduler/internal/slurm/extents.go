package slurm

import (
	"context"
	"errors"
	"io"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

var _ backend.ExtentLister = (*Backend)(nil)

// Each script takes a request of its own.
const maxScriptsAtOnce = 20

// Extents implements backend.ExtentLister. Slurm keeps an array's indexes only as they were typed: in the command
// line, which accounting has, or else in the script, which its owner can read until the array ends.
func (b *Backend) Extents(ctx context.Context, arrays []*model.Job) (map[string]backend.Extent, error) {
	submissions, err := b.submissions(ctx, arrays)
	extents := map[string]backend.Extent{}
	scriptsRead := 0
	for _, array := range arrays {
		submission, recorded := submissions[array.Base]
		lineIsKnown := recorded && submission.Time >= array.Submitted
		switch {
		case lineIsKnown && len(submission.Indexes) > 0:
			extents[array.Base] = backend.Extent{Tasks: submission.Indexes, Sure: true}
		case array.Live() && scriptsRead < maxScriptsAtOnce:
			scriptsRead++
			script, _ := b.Script(ctx, model.Detail{Job: array}) // one that cannot be read tells nothing
			if indexes := slurm.ScriptIndexes(script); len(indexes) > 0 {
				extents[array.Base] = backend.Extent{Tasks: indexes, Sure: lineIsKnown}
			}
		}
	}
	return extents, err
}

// submissions is empty where there is no accounting, or it is too old to keep command lines.
func (b *Backend) submissions(ctx context.Context, arrays []*model.Job) (map[string]slurm.Submission, error) {
	sep := newSeparator()
	args := b.args("sacct", "--parsable", "--delimiter="+string(sep), "--format="+slurm.SubmissionFormat,
		"--allocations", "--allusers", jobsFlag(arrays))
	var submissions map[string]slurm.Submission
	err := b.sacct(ctx, args, func(r io.Reader) (err error) {
		submissions, err = slurm.ReadSubmissions(r, sep)
		return err
	})
	if errors.Is(err, backend.ErrNoHistory) || backend.IsMissing(err) || backend.Said(err, "Invalid field") {
		return nil, nil
	}
	return submissions, err
}
