package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

func ownID(job *model.Job) []string { return []string{job.ID} }

// Plan implements backend.Backend.
func (b *Backend) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	var setting string
	switch change.Action {
	case model.Cancel:
		return b.cancel(jobs), nil
	case model.Hold, model.Release, model.Requeue:
		return backend.Batch(jobs, ownID, func(ids []string) []string {
			return b.args("scontrol", change.Action.Verb(), strings.Join(ids, ","))
		}), nil
	case model.LowerTime:
		setting = "TimeLimit=" + model.Clock(change.Limit)
	case model.AddGPUs:
		setting = fmt.Sprintf("Gres=gpu:%d", change.GPUs)
	case model.DropDependency:
		setting = "Dependency=" + string(change.Keep)
	default:
		return nil, errors.New("there is no error state to clear in Slurm; release the job instead")
	}
	return backend.Batch(jobs, ownID, func(ids []string) []string {
		return b.args("scontrol", "update", "JobId="+strings.Join(ids, ","), setting)
	}), nil
}

// cancel names unstarted tasks by their state, which spares any that have started since the poll.
func (b *Backend) cancel(jobs []*model.Job) []backend.Step {
	var named, unstarted []*model.Job
	for _, job := range jobs {
		if job.Shape == model.Unstarted {
			unstarted = append(unstarted, job)
		} else {
			named = append(named, job)
		}
	}
	scancel := func(flags ...string) func([]string) []string {
		// Only with -v does scancel mention a job that it does not know.
		return func(ids []string) []string { return b.args("scancel", slices.Concat([]string{"-v"}, flags, ids)...) }
	}
	return slices.Concat(
		backend.Batch(unstarted, func(job *model.Job) []string { return []string{job.Base} }, scancel("--state=PENDING")),
		backend.Batch(named, ownID, scancel()))
}

// Do implements backend.Backend.
func (b *Backend) Do(ctx context.Context, step backend.Step) ([]string, error) {
	return b.Complaints(ctx, step, func(line string) bool { return step.Args[0] != "scancel" || strings.Contains(line, "error") })
}

// NodeShell implements backend.Backend. It falls back on ssh where the site or the job allows no extra step.
func (b *Backend) NodeShell(job *model.Job) ([]string, error) {
	ssh, err := b.Basic.NodeShell(job)
	if err != nil || b.cluster != "" {
		return ssh, err
	}
	// srun takes only the raw number of an array task.
	const script = `id=$(squeue -h -j "$1" -O JobID: | head -n 1); shift
if srun --overlap --jobid="$id" -N1 -n1 true </dev/null; then exec srun --overlap --jobid="$id" -N1 -n1 --pty "${SHELL:-/bin/sh}" -l; fi
exec "$@"`
	return append([]string{"sh", "-c", script, "hpcq", job.ID}, ssh...), nil
}
