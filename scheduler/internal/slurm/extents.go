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

// Extents implements backend.ExtentLister. Slurm keeps an array's indexes only as they were given: in the command
// line, which accounting has, or else in the script, which its owner can read until the array ends. Some sites have
// accounting store the script and the environment too.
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
		case (array.Live() || lineIsKnown) && scriptsRead < maxScriptsAtOnce:
			scriptsRead++
			indexes := b.scriptIndexes(ctx, array)
			if len(indexes) == 0 && lineIsKnown {
				indexes = b.storedIndexes(ctx, array, submission)
			}
			if len(indexes) > 0 {
				extents[array.Base] = backend.Extent{Tasks: indexes, Sure: lineIsKnown}
			}
		}
	}
	return extents, err
}

func (b *Backend) scriptIndexes(ctx context.Context, array *model.Job) model.TaskSet {
	if !array.Live() {
		return nil
	}
	script, _ := b.Script(ctx, model.Detail{Job: array}) // one that cannot be read tells nothing
	return slurm.ScriptIndexes(script)
}

// storedIndexes asks about one task, since sacct prints the whole text for each. The environment overrules the script.
func (b *Backend) storedIndexes(ctx context.Context, array *model.Job, submission slurm.Submission) model.TaskSet {
	var record model.Job
	if !slurm.SplitID(submission.Record, &record) || !record.InArray() {
		return nil
	}
	stored := func(flag string) string {
		// What is not stored, or is another user's, tells nothing.
		text, _ := b.Text(ctx, b.args("sacct", flag, "--jobs="+idToShow(&record))...)
		return text
	}
	if indexes := slurm.EnvironmentIndexes(stored("--env-vars")); len(indexes) > 0 || array.Live() {
		return indexes
	}
	return slurm.StoredScriptIndexes(stored("--batch-script"))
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
