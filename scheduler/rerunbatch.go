package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// rerunBatch runs one job, or some tasks of one array, again.
type rerunBatch struct {
	cluster *Cluster
	again   *model.Job
	ended   []*model.Job // the runs that it follows
	logs    logCopies
	way     rerunWay
	sent    atomic.Bool
}

// rerunWay is a requeue or a new submission.
type rerunWay interface {
	commands() []string
	// check fails if the job would no longer run as it was shown.
	check(ctx context.Context) error
	send(ctx context.Context, wanted context.Context, report *Report)
}

var rerunChange = model.Change{Action: model.Rerun}

// logCopies is the logs of the ended runs that the new ones would overwrite.
type logCopies struct {
	files  []string
	suffix string
}

// plan makes the batch, which first copies those of the files that have something in them.
func (d *draft) plan(ctx context.Context, way rerunWay, overwritten []string) error {
	b := &rerunBatch{cluster: d.cluster, again: d.Again, ended: d.parts, way: way}
	if d.cluster.Origin == Live {
		var err error
		b.logs, err = d.copiesOf(ctx, slices.Compact(slices.Sorted(slices.Values(overwritten))))
		if err != nil {
			return fmt.Errorf("its log could not be checked: %w", err)
		}
	}
	switch files := b.logs.files; {
	case len(files) == 1:
		d.note("The new run overwrites its log, so that is first copied to %s.", files[0]+b.logs.suffix)
	case len(files) > 1:
		d.note("The new run overwrites %d logs, so each is first copied, as to %s.", len(files), files[0]+b.logs.suffix)
	}
	d.Plan.batches = []batch{b}
	return nil
}

// copiesOf finds a suffix that no copy has yet. After an earlier rerun of the same job, the files are that rerun's.
func (d *draft) copiesOf(ctx context.Context, logs []string) (logCopies, error) {
	files, err := d.cluster.files().Filled(ctx, logs)
	if err != nil {
		return logCopies{}, err
	}
	var ended model.Time
	for _, part := range d.parts {
		ended = max(ended, part.Ended)
	}
	stamp := backend.CopySuffix(d.Again.Base, ended)
	copies := logCopies{files: files, suffix: stamp}
	for attempt := 2; ; attempt++ {
		names := make([]string, len(files))
		for i, file := range files {
			names[i] = file + copies.suffix
		}
		taken, err := d.cluster.files().Filled(ctx, names)
		if err != nil || len(taken) == 0 {
			return copies, err
		}
		copies.suffix = fmt.Sprintf("%s-%d", stamp, attempt)
	}
}

func (b *rerunBatch) jobs() []*model.Job { return []*model.Job{b.again} }

func (b *rerunBatch) headway() Headway { return Headway{Total: b.again.Tasks.Or(1)} }

func (*rerunBatch) routine() bool { return false }

func (b *rerunBatch) host() string { return b.cluster.place.Host }

func (b *rerunBatch) commands() ([]string, error) {
	if b.cluster.ReadOnly != nil {
		return nil, b.cluster.ReadOnly
	}
	var commands []string
	for _, file := range b.logs.files {
		commands = append(commands, shell.CopyCommand(file, b.logs.suffix).String())
	}
	return append(commands, b.way.commands()...), nil
}

var errStoppedFirst = errors.New("it was stopped first")

func (b *rerunBatch) apply(ctx context.Context, seen overseer) Report {
	report := Report{cluster: b.cluster.Name, begun: time.Now()}
	switch err := b.prepare(seen.wanted); {
	case seen.wanted.Err() != nil:
		report.add(rerunChange, model.NotSent, errStoppedFirst, b.again)
	case err != nil:
		report.refuse(rerunChange, err, b.again)
	case b.sent.Swap(true):
		report.refuse(rerunChange, errors.New("it has already been sent"), b.again)
	default:
		b.way.send(ctx, seen.wanted, &report)
	}
	report.finished = time.Now()
	total := b.headway().Total
	seen.headway(Headway{Sent: total, Total: total, sentJobs: 1})
	seen.portion(report)
	return report
}

// prepare copies the logs, and then makes sure that all is as it was shown. A copy may take long.
func (b *rerunBatch) prepare(ctx context.Context) error {
	c := b.cluster
	if c.ReadOnly != nil {
		return c.ReadOnly
	}
	if len(b.logs.files) > 0 {
		if err := c.files().Copy(ctx, b.logs.files, b.logs.suffix); err != nil {
			return fmt.Errorf("its log could not be copied, and would be overwritten: %w", err)
		}
	}
	listed, err := c.list(ctx, backend.Query{User: b.again.User, Like: b.jobs()})
	if err != nil {
		return err
	}
	shown := backend.IndexParts(b.ended)
	for _, part := range backend.Overlapping(b.again, listed) {
		isLater := func(old *model.Job) bool { return old.Started.Known() && part.Started > old.Ended }
		// Slurm lists an array's own row too, which is none of its tasks.
		hasRunAgain := part.InArray() == b.again.InArray() && slices.ContainsFunc(shown.Overlapping(part), isLater)
		if part.Live() || hasRunAgain {
			return fmt.Errorf("%s has been requeued meanwhile", part.ID)
		}
	}
	return b.way.check(ctx)
}
