package slurm

import (
	"context"
	"io"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

var _ backend.RunLister = (*Backend)(nil)

// maxRealExits keeps the JSON, at 5 KiB for each job, to a megabyte.
const maxRealExits = 200

// settleExits asks for the real exit codes of the last jobs whose codes are in doubt. Many sites have no --json,
// and the codes then stay in doubt. Exit 1 is too common to ask about, and 129 too rare.
func (b *Backend) settleExits(ctx context.Context, jobs []*model.Job) {
	var ids []string
	for _, job := range jobs {
		if job.ExitMayBeHigher && job.ExitCode != model.Some(1) {
			ids = append(ids, job.ID)
		}
	}
	if len(ids) == 0 {
		return
	}
	ids = ids[max(0, len(ids)-maxRealExits):]
	args := b.args("sacct", "--json", "--allocations", "--allusers", "--jobs="+strings.Join(ids, ","))
	_, _ = b.Read(ctx, args, func(r io.Reader) error { return slurm.ReadRealExits(r, jobs) })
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
