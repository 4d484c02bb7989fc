package slurm

import (
	"context"
	"errors"
	"io"
	"regexp"

	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

var _ backend.AccountingDaemon = (*Backend)(nil)

var unreachedDaemon = regexp.MustCompile(`persistent connection|Problem talking to the database`)

// missesDaemon goes by the words, since a command may exit with 0 after them.
func missesDaemon(err error) bool { return err != nil && unreachedDaemon.MatchString(err.Error()) }

// DaemonDown implements backend.AccountingDaemon.
func (b *Backend) DaemonDown(ctx context.Context, failure error) (string, bool) {
	if errors.Is(failure, context.DeadlineExceeded) {
		failure = b.askForNothing(ctx)
	}
	return "slurmdbd", errors.Is(failure, context.DeadlineExceeded) || missesDaemon(failure)
}

// askForNothing has the database look up a job by an id that is too high for any.
func (b *Backend) askForNothing(ctx context.Context) error {
	ctx, stop := shell.WithTimeout(ctx, backend.DaemonPatience/2)
	defer stop()
	args := b.args("sacct", "--noheader", "--allocations", "--format=JobID", "--jobs=67108863")
	return b.sacct(ctx, args, func(r io.Reader) error {
		_, err := io.Copy(io.Discard, r)
		return err
	})
}
