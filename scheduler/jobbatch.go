package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// jobBatch is one change to jobs of one cluster.
type jobBatch struct {
	cluster *Cluster
	change  model.Change
	jobs    []*model.Job
}

func (b *jobBatch) size() int { return len(b.jobs) }

func (b *jobBatch) routine() bool {
	if len(b.jobs) != 1 || !actions[b.change.Action].routine {
		return false
	}
	job := b.jobs[0]
	// The other parts of a heterogeneous job may depend on this one.
	standsAlone := job.Tasks == model.Some(1) && job.Shape != model.Component
	return standsAlone && job.User == b.cluster.User
}

func (b *jobBatch) commands() ([]string, error) {
	if b.cluster.ReadOnly != nil {
		return nil, b.cluster.ReadOnly
	}
	steps, err := b.cluster.backend.Plan(b.change, b.jobs)
	commands := make([]string, len(steps))
	for i, step := range steps {
		commands[i] = shell.Command{Args: step.Args}.String()
	}
	return commands, err
}

func (b *jobBatch) apply(ctx context.Context, progress func(sent int)) Report {
	c := b.cluster
	report := Report{cluster: c.Name}
	refuse := func(job *model.Job, err error) {
		outcome := model.Outcome{Job: job, Change: b.change, Result: model.Refused, Words: err.Error()}
		report.Outcomes = append(report.Outcomes, outcome)
	}
	var targets []*model.Job
	for _, job := range b.jobs {
		if err := cmp.Or(c.ReadOnly, Objection(b.change.Action, job)); err != nil {
			refuse(job, err)
		} else {
			targets = append(targets, job)
		}
	}
	if actions[b.change.Action].ends {
		targets = b.stillWaiting(ctx, targets, refuse)
	}
	if len(targets) == 0 {
		return report
	}
	steps, err := c.backend.Plan(b.change, targets)
	if err != nil {
		for _, job := range targets {
			refuse(job, err)
		}
		return report
	}
	replies := c.send(ctx, steps, progress)
	c.verify(ctx, b.change, targets, replies, &report)
	report.finished = time.Now()
	return report
}

// stillWaiting brings what was chosen for waiting up to date, so that a cancel spares what has started since the poll.
func (b *jobBatch) stillWaiting(ctx context.Context, jobs []*model.Job, refuse func(*model.Job, error)) []*model.Job {
	mustWait := func(job *model.Job) bool { return (b.change.OnlyWaiting || job.IsRange()) && job.State.Waiting() }
	checked := only(jobs, mustWait)
	if len(checked) == 0 {
		return jobs
	}
	listed, err := b.cluster.list(ctx, backend.Query{Like: checked})
	parts := backend.ByBase(listed)
	current := slices.DeleteFunc(jobs, mustWait)
	for _, job := range checked {
		if err != nil {
			refuse(job, fmt.Errorf("could not check that it still waits: %w", err))
			continue
		}
		waiting := waitingNow(job, parts[job.Base])
		if len(waiting) == 0 {
			refuse(job, errors.New("it is no longer waiting"))
		}
		current = append(current, waiting...)
	}
	return current
}

// waitingNow names the tasks of a job that still wait, given all the parts of its array.
func waitingNow(job *model.Job, parts []*model.Job) []*model.Job {
	allWaiting := only(parts, isWaiting)
	waiting := backend.Overlapping(job, allWaiting)
	named, _ := model.ParseTasks(job.Task)
	reachesPast := func(part *model.Job) bool {
		tasks, _ := model.ParseTasks(part.Task)
		return !named.Covers(tasks)
	}
	if slices.ContainsFunc(waiting, reachesPast) {
		return []*model.Job{job.Part(job)}
	}
	// "All unstarted tasks" may be said only if the array has none that wait outside the range.
	if job.Shape == model.Unstarted && len(waiting) == len(allWaiting) {
		return waiting
	}
	for i, part := range waiting {
		waiting[i] = part.Part(part)
	}
	return waiting
}
