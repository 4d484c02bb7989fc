package gridengine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// History implements backend.Backend.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	return b.qacct(ctx, query, func(r io.Reader) error { return gridengine.ReadAccounting(r, time.UTC, false, out) })
}

// Recent implements backend.RecentLister. qacct reads its whole file for any question, and this has it print little.
func (b *Backend) Recent(ctx context.Context, window backend.Window, out *model.Listing) (int, error) {
	args := append(qacctOf(window.User), "-b", window.StartedFrom.In(time.UTC).Format(qacctTime), "-j")
	read := func(r io.Reader) error { return gridengine.ReadAccounting(r, time.UTC, false, out) }
	return 1, b.readQacct(ctx, args, read)
}

const qacctTime = "200601021504"

// RecordsAttempts implements backend.AttemptRecorder.
func (*Backend) RecordsAttempts() bool { return true }

// HistoryLag implements backend.LateRecorder. By default the master writes its records every 15 seconds.
func (*Backend) HistoryLag() time.Duration { return 20 * time.Second }

// qacctOf is the command for a user's records, or everyone's, without the flags that say which.
func qacctOf(user string) []string {
	if user == "" {
		return []string{"qacct"}
	}
	return []string{"qacct", "-o", user}
}

func (b *Backend) qacct(ctx context.Context, query backend.Query, parse func(io.Reader) error) error {
	bases := backend.Bases(query.Like)
	if len(bases) == 1 && !query.Until.Known() {
		return b.recordsOf(ctx, query.Like[0], query.User, parse)
	}
	args := qacctOf(query.User)
	if query.Until.Known() {
		// What started later cannot have ended by then. The minute makes up for the seconds that are cut off.
		args = append(args, "-e", query.Until.In(time.UTC).Add(time.Minute).Format(qacctTime))
	}
	// qacct takes one job or all of them.
	if len(bases) == 1 {
		args = append(args, "-j", bases[0])
	} else {
		args = append(args, "-b", b.earliestStart(query).UTC().Format(qacctTime), "-j")
	}
	return b.readQacct(ctx, args, parse)
}

func (b *Backend) readQacct(ctx context.Context, args []string, parse func(io.Reader) error) error {
	_, err := b.Read(ctx, args, parse)
	switch {
	case backend.Said(err, "No such file", "Permission denied"):
		return backend.ErrNoHistory
	case backend.Said(err, "job id", "job name"): // "job id 7 not found"
		return nil
	}
	return err
}

// qacct selects by start time, so a history reaches this much further back to catch long jobs.
const longestJob = 14 * 24 * time.Hour

// earliestStart is a time before which none of the jobs asked for began.
func (b *Backend) earliestStart(query backend.Query) time.Time {
	var starts []model.Time
	for _, job := range query.Like {
		start := cmp.Or(job.Started, job.Submitted)
		if job.Shape == model.Whole && start.Known() {
			// Rescheduling one task submits the whole array anew, so others may have started earlier.
			start -= model.Time(longestJob / time.Second)
		}
		starts = append(starts, start)
	}
	if len(starts) == 0 || !slices.Min(starts).Known() {
		return b.now().Add(-query.Since - longestJob)
	}
	return slices.Min(starts).In(time.UTC)
}

// accounted reads the records of a job, or of all the tasks of its array.
func (b *Backend) accounted(ctx context.Context, job *model.Job) ([]model.Detail, error) {
	var out model.Listing
	read := func(r io.Reader) error { return gridengine.ReadAccounting(r, time.UTC, true, &out) }
	err := b.qacct(ctx, backend.Query{Like: []*model.Job{job}}, read)
	return out.Details, err
}

func (b *Backend) accountingRecord(ctx context.Context, job *model.Job) (model.Detail, error) {
	records, err := b.accounted(ctx, job)
	if err != nil {
		return model.Detail{}, err
	}
	detail, err := backend.DetailOf(job, records)
	detail.Earlier = gridengine.EarlierRuns(job, records)
	return detail, err
}

func (b *Backend) accountedDetail(ctx context.Context, job *model.Job) (model.Detail, error) {
	detail, err := b.accountingRecord(ctx, job)
	if err != nil {
		return detail, err
	}
	own := []model.Detail{detail}
	b.findOutputs(ctx, own)
	detail = own[0]
	detail.Job = job
	return detail, nil
}

// EarlierRuns implements backend.RunLister, for a job that is in the queue again. An ended one's are in its Detail.
func (b *Backend) EarlierRuns(ctx context.Context, job *model.Job) ([]model.Run, error) {
	if !job.Live() {
		return nil, errors.ErrUnsupported
	}
	records, err := b.accounted(ctx, job)
	return gridengine.EarlierRuns(job, records), err
}
