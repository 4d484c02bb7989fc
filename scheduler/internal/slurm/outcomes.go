package slurm

import (
	"context"
	"io"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

var _ backend.RunLister = (*Backend)(nil)

// maxRealExits keeps the JSON, at 5 KiB for each job, to a megabyte.
const maxRealExits = 200

// settleExits asks for the real exit codes of the last jobs whose codes are in doubt. Exit 1 is too common to ask
// about, and 129 too rare. Many sites have no --json, and that of 22.05 gives 0 for every code: the codes then stay
// in doubt, and it is not asked again.
func (b *Backend) settleExits(ctx context.Context, jobs []*model.Job) {
	var doubted []*model.Job
	for _, job := range jobs {
		if job.ExitMayBeHigher && job.ExitCode != model.Some(1) {
			doubted = append(doubted, job)
		}
	}
	if len(doubted) == 0 || b.lacksRealExits.Load() {
		return
	}
	doubted = doubted[max(0, len(doubted)-maxRealExits):]
	ids := make([]string, len(doubted))
	for i, job := range doubted {
		ids[i] = job.ID
	}
	args := b.args("sacct", "--json", "--allocations", "--allusers", "--jobs="+strings.Join(ids, ","))
	_, _ = b.Read(ctx, args, func(r io.Reader) error { return slurm.ReadRealExits(r, doubted) })
	helped := slices.ContainsFunc(doubted, func(job *model.Job) bool { return !job.ExitMayBeHigher })
	if !helped && ctx.Err() == nil {
		b.lacksRealExits.Store(true)
	}
}

// EarlierRuns implements backend.RunLister.
func (b *Backend) EarlierRuns(ctx context.Context, job *model.Job) ([]model.Run, error) {
	runs, err := b.earlierRuns(ctx, job, true)
	if backend.Said(err, "Invalid field") {
		return b.earlierRuns(ctx, job, false)
	}
	return runs, err
}

func (b *Backend) earlierRuns(ctx context.Context, job *model.Job, withFailedNode bool) ([]model.Run, error) {
	sep := newSeparator()
	args := b.args("sacct", "--parsable", "--delimiter="+string(sep), "--format="+slurm.RunsFormat(withFailedNode),
		"--allusers", "--allocations", "--duplicates", "--jobs="+job.Base)
	var runs []model.Run
	err := b.sacct(ctx, args, func(r io.Reader) (err error) {
		runs, err = slurm.ReadEarlierRuns(r, sep, withFailedNode)
		return err
	})
	return runs, err
}
