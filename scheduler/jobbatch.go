package scheduler

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// jobBatch is one change to jobs of one cluster.
type jobBatch struct {
	cluster *Cluster
	change  model.Change
	targets []target
	// records is what a change to requests was worked out from. It is nil for any other change.
	records *recordBook
	// onTrial has the base ids of the jobs that are fixed only if the scheduler's next try to start them succeeds.
	onTrial map[string]bool
	// mayStart has the base ids of the jobs to be edited that could also start as they are.
	mayStart map[string]bool
}

func jobsOf(targets []target) []*model.Job {
	jobs := make([]*model.Job, len(targets))
	for i, t := range targets {
		jobs[i] = t.job
	}
	return jobs
}

func (b *jobBatch) jobs() []*model.Job { return jobsOf(b.targets) }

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
	steps, err := b.steps(jobsOf(b.inSendingOrder(b.targets)))
	commands := make([]string, len(steps))
	for i, step := range steps {
		commands[i] = shell.Command{Args: step.Args}.String()
	}
	return commands, err
}

func (b *jobBatch) headway() Headway { return b.newRun().headway() }

func (b *jobBatch) apply(ctx context.Context, seen overseer) Report {
	return b.newRun().apply(ctx, seen)
}
