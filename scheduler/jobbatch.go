package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// jobBatch is one change to jobs of one cluster.
type jobBatch struct {
	cluster *Cluster
	change  model.Change
	targets []target
}

func jobsOf(targets []target) []*model.Job {
	jobs := make([]*model.Job, len(targets))
	for i, t := range targets {
		jobs[i] = t.job
	}
	return jobs
}

func (b *jobBatch) size() int { return len(b.targets) }

func (b *jobBatch) routine() bool {
	if len(b.targets) != 1 || !actions[b.change.Action].routine {
		return false
	}
	job := b.targets[0].job
	// The other parts of a heterogeneous job may depend on this one.
	standsAlone := job.Tasks == model.Some(1) && job.Shape != model.Component
	return standsAlone && job.User == b.cluster.User
}

func (b *jobBatch) host() string { return b.cluster.place.Host }

func (b *jobBatch) commands() ([]string, error) {
	if b.cluster.ReadOnly != nil {
		return nil, b.cluster.ReadOnly
	}
	steps, err := b.cluster.backend.Plan(b.change, jobsOf(b.targets))
	commands := make([]string, len(steps))
	for i, step := range steps {
		commands[i] = shell.Command{Args: step.Args}.String()
	}
	return commands, err
}

func (b *jobBatch) apply(ctx context.Context, progress func(sent int)) Report {
	c := b.cluster
	report := Report{cluster: c.Name, begun: time.Now()}
	var suited []target
	for _, t := range b.targets {
		if err := cmp.Or(c.ReadOnly, Objection(b.change.Action, t.job)); err != nil {
			report.refuse(b.change, err, t.job)
		} else {
			suited = append(suited, t)
		}
	}
	jobs := b.stillWanted(ctx, suited, &report)
	steps, err := c.backend.Plan(b.change, jobs)
	if err != nil {
		report.refuse(b.change, err, jobs...)
	} else if len(jobs) > 0 {
		report.forget(jobs)
		replies := c.send(ctx, steps, progress)
		c.verify(ctx, b.change, jobs, replies, &report)
	}
	report.finished = time.Now()
	return report
}

// stillWanted lists the targets again, and returns what is still as the user chose it. It reports the rest as spared.
func (b *jobBatch) stillWanted(ctx context.Context, targets []target, report *Report) []*model.Job {
	if len(targets) == 0 {
		return nil
	}
	unchecked := func(err error) error { return fmt.Errorf("nothing was sent, as it could not be checked: %w", err) }
	listed, err := b.cluster.list(ctx, backend.Query{Like: jobsOf(targets)})
	if unlessIncomplete(err) != nil {
		report.refuse(b.change, unchecked(err), jobsOf(targets)...)
		return nil
	}
	fresh := recheckAll(b.change, targets, backend.IndexParts(listed))
	for _, spared := range fresh.spared {
		// A job that a damaged listing lacks may be one of its unreadable records.
		if err != nil && errors.Is(spared.Err, errLeftQueue) {
			spared.Err = unchecked(err)
		}
		report.refuse(b.change, spared.Err, spared.Job)
	}
	report.learn(listed)
	return fresh.kept
}
