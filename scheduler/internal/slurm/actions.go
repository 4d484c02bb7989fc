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

// Plan implements backend.Backend.
func (b *Backend) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	switch change.Action {
	case model.Cancel:
		return b.cancel(change, jobs), nil
	case model.Hold:
		return b.control(jobs, "hold"), nil
	case model.Release:
		return b.control(jobs, "release"), nil
	case model.Requeue:
		// Without Incomplete, a job that has just completed would run again.
		return b.control(jobs, "requeue", "Incomplete"), nil
	case model.Suspend:
		return b.control(jobs, "suspend"), nil
	case model.Resume:
		return b.control(jobs, "resume"), nil
	case model.LowerTime:
		return b.update(jobs, "TimeLimit="+model.Clock(change.Limit)), nil
	case model.AddGPUs:
		return b.update(jobs, fmt.Sprintf("Gres=gpu:%d", change.GPUs)), nil
	case model.DropDependency:
		return b.update(jobs, "Dependency="+string(change.Keep)), nil
	case model.ClearError:
		return nil, errors.New("there is no error state to clear in Slurm; release the job instead")
	}
	return nil, errors.New("hpcq cannot make this change in Slurm")
}

func (b *Backend) control(jobs []*model.Job, command ...string) []backend.Step {
	return backend.Batch(jobs, backend.OwnID, func(ids []string) []string {
		return append(b.args("scontrol", command...), strings.Join(ids, ","))
	})
}

// cancel names what must still be waiting by its state, which spares it if it starts at the last moment.
// Single tasks cannot be so named: given one and a state, Slurm 22.05 cancels the whole range that it is in.
func (b *Backend) cancel(change model.Change, jobs []*model.Job) []backend.Step {
	var named, unstarted []*model.Job
	for _, job := range jobs {
		mustWait := change.OnlyWaiting && job.Shape == model.Single && job.State.Waiting()
		isAllThatWaits := job.Shape == model.Unstarted && !job.OthersWait
		if mustWait || isAllThatWaits {
			unstarted = append(unstarted, job)
		} else {
			named = append(named, job)
		}
	}
	// Only with -v does scancel mention a job that it does not know.
	return slices.Concat(
		backend.Batch(unstarted, backend.BaseID, backend.Followed(b.args("scancel", "-v", "--state=PENDING")...)),
		backend.Batch(named, backend.OwnID, backend.Followed(b.args("scancel", "-v")...)))
}

// Do implements backend.Backend.
func (b *Backend) Do(ctx context.Context, step backend.Step) ([]string, error) {
	verbose := step.Args[0] == "scancel"
	objects := func(line string) bool { return !verbose || strings.Contains(line, "error") }
	complaints, err := b.Complaints(ctx, step, objects)
	for i, line := range complaints {
		if strings.Contains(line, "without --cron") {
			complaints[i] += " To end its schedule, take its entry out with " + b.Place.Locate("scrontab -e") + "."
		}
		if strings.Contains(line, "permission denied") && slices.ContainsFunc(step.Args, setsTimeLimit) {
			complaints[i] += " (even a job's owner may not raise its time limit past the queue's)"
		}
	}
	return complaints, err
}

func setsTimeLimit(arg string) bool { return strings.HasPrefix(arg, "TimeLimit=") }

// enterJob takes a job's id, and then a command to fall back on. srun takes only the raw number of an array task.
const enterJob = `id=$(squeue -h -j "$1" -O JobID: | head -n 1); shift
if srun --overlap --jobid="$id" -N1 -n1 true </dev/null; then
	exec srun --overlap --jobid="$id" -N1 -n1 --pty "${SHELL:-/bin/sh}" -l
fi
exec "$@"`

// NodeShell implements backend.NodeEnterer. It falls back on ssh where the site or the job allows no extra step.
func (b *Backend) NodeShell(job *model.Job) ([]string, error) {
	ssh, err := backend.SSHToNode(job)
	if err != nil || b.cluster != "" {
		return ssh, err
	}
	return append([]string{"sh", "-c", enterJob, "hpcq", job.ID}, ssh...), nil
}
