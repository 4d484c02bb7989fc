package demo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

func (b *Backend) list(out *model.Listing, wanted func(*job) bool) error {
	b.advance()
	defer b.mu.Unlock()
	for _, j := range b.jobs {
		if wanted(j) {
			if err := out.Add(new(j.Job)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Jobs implements backend.Backend.
func (b *Backend) Jobs(_ context.Context, _ backend.Query, out *model.Listing) error {
	return b.list(out, func(j *job) bool { return j.Live() || b.now-j.Ended < keptInQueue })
}

// History implements backend.Backend.
func (b *Backend) History(_ context.Context, _ backend.Query, out *model.Listing) error {
	return b.list(out, func(j *job) bool { return j.State.Ended() })
}

// Detail implements backend.Backend.
func (b *Backend) Detail(_ context.Context, job *model.Job) (model.Detail, error) {
	stem := job.WorkDir + "/" + job.ID
	detail := model.Detail{Job: job, Stdout: stem + ".out", Stderr: stem + ".err", Fields: []model.Field{
		{Name: "Command", Value: job.WorkDir + "/run.sh"}, {Name: "State", Value: job.RawState},
	}}
	if job.Cause == model.BadWorkDir {
		detail.Errors = []string{job.Reason}
	}
	return detail, nil
}

// Nodes implements backend.Backend.
func (b *Backend) Nodes(_ context.Context, out *model.Listing) error {
	b.advance()
	defer b.mu.Unlock()
	var errs []error
	for _, node := range b.nodes {
		errs = append(errs, out.AddNode(node))
	}
	return errors.Join(errs...)
}

// Queues implements backend.Backend.
func (b *Backend) Queues(context.Context) ([]model.Queue, error) { return slices.Clone(b.queues), nil }

// Limits implements backend.Backend.
func (*Backend) Limits(context.Context, string) ([]model.Limit, error) {
	return []model.Limit{{Owner: "QOS long", QOS: "long", Resource: model.RunningJobs, Per: model.PerUser, Value: 1}}, nil
}

// Shares implements backend.Backend.
func (b *Backend) Shares(context.Context) (map[string]float64, error) {
	if b.Scheduler != model.Slurm {
		return nil, errors.ErrUnsupported
	}
	return map[string]float64{User: 0.82, "bob": 0.41, "carol": 0.07, "dave": 0.33, "erin": 0.25, "frank": 0.9}, nil
}

// Version implements backend.Backend.
func (*Backend) Version(context.Context) (string, error) { return "simulated", nil }

// commands is the simulated scheduler's own spelling. It has one command for all other changes.
var commands = map[model.Action]string{
	model.Cancel: "cancel", model.Hold: "hold", model.Release: "release", model.Requeue: "requeue",
}

// Plan implements backend.Backend. Its commands are the simulation's own.
func (*Backend) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	args := []string{"simulate", cmp.Or(commands[change.Action], "fix")}
	for _, job := range jobs {
		args = append(args, job.ID)
	}
	return []backend.Step{{Args: args, Jobs: jobs, Change: change}}, nil
}

// Do implements backend.Backend.
func (b *Backend) Do(_ context.Context, step backend.Step) (complaints []string, err error) {
	b.advance()
	defer b.mu.Unlock()
	for _, named := range step.Jobs {
		if named.User != User {
			complaints = append(complaints, "job "+named.ID+": Access/permission denied")
			continue
		}
		for _, j := range b.jobs {
			if j.Live() && j.Overlaps(named) {
				b.apply(step.Change, j)
			}
		}
	}
	return complaints, nil
}

func (b *Backend) apply(change model.Change, j *job) {
	switch action := change.Action; {
	case action == model.Cancel:
		b.end(j, cancelled, b.now)
		return
	case action == model.Hold && j.State.Waiting():
		j.Estimated = 0
		b.set(j, model.Held, model.UserHold, "JobHeldUser", "held by its owner")
		return
	case action == model.Requeue && j.State.Active():
		b.occupy(j, -1)
		j.Hosts, j.Elapsed = "", model.Opt[time.Duration]{}
	case action == model.Release && j.Cause == model.UserHold:
	case action == model.ClearError && change.WorkDir != "" && !strings.HasPrefix(change.WorkDir, unmounted):
		j.WorkDir = change.WorkDir
	case action == model.LowerTime:
		j.Limit, j.runs = model.Some(change.Limit), min(j.runs, change.Limit)
	case action == model.AddGPUs:
		j.GPUs = model.Some(change.GPUs)
	case action == model.DropDependency:
		j.Depends = change.Keep
	default:
		return
	}
	j.Started = 0
	b.wait(j)
}

// NodeShell implements backend.Backend.
func (*Backend) NodeShell(job *model.Job) ([]string, error) {
	const script = `printf 'On a real cluster, this would be a shell on %s. Press enter to go back. ' "$1"; read -r _`
	return []string{"sh", "-c", script, "hpcq", string(job.Hosts)}, nil
}
