package pbs

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

var _ backend.Editor = (*Backend)(nil)

// Records implements backend.Editor. In PBS an array has one record, and in Torque each task has its own.
func (b *Backend) Records(ctx context.Context, jobs []*model.Job) ([]rules.Record, error) {
	args := append([]string{"-f", "-w", "-E"}, wholeIDs(jobs)...)
	switch {
	case b.torque && b.takesAtOnce(jobs):
		args = []string{"-t", "-x", wholeIDs(jobs)[0]}
	case b.torque:
		args = []string{"-t", "-x"}
	}
	out := model.Listing{Scheduler: jobs[0].Scheduler}
	if err := unlessGone(b.qstat(ctx, args, pbs.Options{Details: true}, &out)); err != nil {
		return nil, err
	}
	records := make([]rules.Record, len(out.Details))
	for i, detail := range out.Details {
		records[i] = pbs.RecordOf(detail)
	}
	return records, nil
}

// EditSteps implements backend.Editor. Where the change takes two commands, a job is held meanwhile,
// or it could start with only half of it. The steps for the same jobs follow each other.
func (b *Backend) EditSteps(rewrite rules.Rewrite, jobs []*model.Job) []backend.Step {
	if len(rewrite.Commands) == 1 {
		return b.stepsOf(rewrite.Commands[0], jobs)
	}
	const commandsForEach = 4
	mayStart := func(job *model.Job) bool { return job.State != model.Held && job.Holds&model.OwnerHold == 0 }
	var free, held []*model.Job
	for _, job := range jobs {
		if mayStart(job) {
			free = append(free, job)
		} else {
			held = append(held, job)
		}
	}
	var steps []backend.Step
	for some := range slices.Chunk(free, maxIDs/commandsForEach) {
		release := b.stepsOf([]string{"qrls"}, some)
		for i := range release {
			release[i].Regardless = true
		}
		steps = slices.Concat(steps, b.stepsOf([]string{"qhold"}, some), b.stepsOfAll(rewrite.Commands, some), release)
	}
	for some := range slices.Chunk(held, maxIDs/commandsForEach) {
		steps = append(steps, b.stepsOfAll(rewrite.Commands, some)...)
	}
	return steps
}

func (b *Backend) stepsOfAll(commands [][]string, jobs []*model.Job) []backend.Step {
	var steps []backend.Step
	for _, command := range commands {
		steps = append(steps, b.stepsOf(command, jobs)...)
	}
	return steps
}

func (b *Backend) stepsOf(command []string, jobs []*model.Job) []backend.Step {
	var orders []order
	for _, job := range jobs {
		orders = append(orders, b.ordersFor(model.Edit, command, job)...)
	}
	return b.join(orders)
}
