package gridengine

import (
	"context"
	"io"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// requestFiles are those in which qsub finds default options. Debian's qsub needs no SGE_ROOT.
const requestFiles = `"${SGE_ROOT:-/var/lib/gridengine}/${SGE_CELL:-default}/common/sge_request" ` +
	`"$HOME/.sge_request" ./.sge_request`

var _ backend.Trier = (*Backend)(nil)

// Try implements backend.Trier. With -w v, qsub checks a job against an empty cluster and does not submit it.
func (b *Backend) Try(ctx context.Context, options []string) (model.Time, error) {
	// It is given again, since -clear undoes what comes before it.
	verifies := []string{"-w", "v"}
	args := slices.Concat([]string{"qsub"}, verifies, options, verifies, []string{"-b", "y", "true"})
	var out []byte
	stderr, err := b.Read(ctx, args, func(r io.Reader) (err error) {
		out, err = io.ReadAll(io.LimitReader(r, 1<<20))
		return err
	})
	if err == nil || backend.Said(err, "unable to contact", "unable to send", "commlib error", "failed receiving") {
		return 0, err
	}
	said := stderr + "\n" + string(out)
	// The check sees no load values, so it finds no queue for a job that asks for one.
	if strings.Contains(said, "no suitable queues") {
		return 0, &backend.Refusal{Words: "qsub -w v finds no suitable queue", Unsure: true}
	}
	for _, line := range backend.Lines(said) {
		if words, found := strings.CutPrefix(line, "Unable to run job: "); found {
			return 0, &backend.Refusal{Words: words}
		}
		if strings.HasPrefix(line, "qsub: ") {
			return 0, &backend.Refusal{Words: line}
		}
	}
	return 0, err
}
