package pbs

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

var _ backend.RecentLister = (*Backend)(nil)

// Past this many ids the command would be too long, and the user's whole history is read.
// Everyone's is too long for that, and is cut to the last ids.
const maxSelected = 2000

// Recent implements backend.RecentLister. qstat cannot select by time, and a history is weeks long, so qselect
// names the jobs first. The ended subjobs of a live array are in the poll, as are all that Torque remembers.
func (b *Backend) Recent(ctx context.Context, window backend.Window, out *model.Listing) (int, error) {
	if b.torque {
		return 0, nil
	}
	ids, err := b.selectEnded(ctx, window)
	switch {
	case err != nil || len(ids) == 0:
		return 1, historyError(err)
	case len(ids) > maxSelected && window.User == "":
		ids = ids[len(ids)-maxSelected:]
	case len(ids) > maxSelected:
		return 2, b.historyOf(ctx, ofUser(nil, window.User), out)
	}
	return 2, b.historyOf(ctx, append([]string{"-E"}, ids...), out)
}

// selectEnded goes by the time of a job's last change, which is no earlier than its end.
func (b *Backend) selectEnded(ctx context.Context, window backend.Window) ([]string, error) {
	from := window.EndedFrom.In(time.UTC).Format("200601021504.05")
	return b.qselect(ctx, append(ofUser([]string{"-H"}, window.User), "-tm.ge."+from)...)
}

// qselect lists the ids of the jobs that its flags pick.
func (b *Backend) qselect(ctx context.Context, flags ...string) ([]string, error) {
	var printed []byte
	args := append([]string{"qselect"}, flags...)
	stderr, err := b.Read(ctx, args, func(r io.Reader) (err error) {
		printed, err = io.ReadAll(io.LimitReader(r, 64<<20))
		return err
	})
	if err != nil {
		return nil, err
	}
	ids := strings.Fields(string(printed))
	// With history off it complains, and exits 0.
	if len(ids) == 0 && backend.OneLine(stderr) != "" {
		return nil, &backend.CommandError{Program: "qselect", Result: shell.Result{Stderr: stderr}}
	}
	for _, id := range ids {
		if !pbs.SplitID(id, &model.Job{}) {
			return nil, errors.New("qselect printed something other than job ids")
		}
	}
	return ids, nil
}
