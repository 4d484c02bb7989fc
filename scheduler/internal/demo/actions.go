package demo

import (
	"cmp"
	"context"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// commands is the simulated scheduler's own spelling. It has one command for all other changes.
var commands = map[model.Action]string{
	model.Cancel: "cancel", model.Hold: "hold", model.Release: "release", model.Requeue: "requeue",
	model.Suspend: "suspend", model.Resume: "resume",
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
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cluster.advanceTo(b.now())
	for _, named := range step.Jobs {
		if named.User != User {
			complaints = append(complaints, "job "+named.ID+": Access/permission denied")
			continue
		}
		for _, j := range b.cluster.jobs {
			if suits := j.Live() != (step.Change.Action == model.Rerun); !suits || !j.Overlaps(named) {
				continue
			}
			if err := b.apply(step.Change, b.cluster.splitOff(j, named)); err != nil {
				complaints = append(complaints, "job "+named.ID+": "+err.Error())
			}
		}
	}
	return complaints, nil
}

func (b *Backend) apply(change model.Change, j *job) error {
	switch change.Action {
	case model.Edit:
		return b.edit(j, change.To)
	case model.Rerun:
		return b.revive(j, change.To)
	case model.LowerTime:
		return b.edit(j, model.Amendment{Time: change.Limit})
	case model.AddGPUs:
		return b.edit(j, model.Amendment{GPUs: model.Some(change.GPUs)})
	}
	b.cluster.apply(change, j)
	return nil
}

// apply makes a change to a job. One that does not suit the job is ignored.
func (c *cluster) apply(change model.Change, j *job) {
	switch change.Action {
	case model.Cancel:
		c.end(j, cancelled, c.now)
	case model.Hold:
		if j.State.Waiting() {
			j.Estimated = 0
			c.setStatus(j, heldByOwner)
		}
	case model.Requeue:
		if j.State.Active() {
			c.vacate(j)
			j.Hosts = ""
			j.Elapsed = model.Opt[time.Duration]{}
			c.requeue(j)
		}
	case model.Release:
		if j.Cause == model.UserHold {
			c.requeue(j)
		}
	case model.Suspend:
		if j.State == model.Running {
			c.setStatus(j, status{state: model.Suspended, why: "paused by an admin or for another job"})
		}
	case model.Resume:
		if j.State == model.Suspended {
			j.Started = c.now - seconds(j.Elapsed.Or(0)) // so that the pause does not count as work
			c.setStatus(j, status{state: model.Running})
		}
	case model.ClearError:
		nodesSeeFolder := change.WorkDir != "" && !strings.HasPrefix(change.WorkDir, unmounted)
		if nodesSeeFolder {
			j.WorkDir = change.WorkDir
			c.requeue(j)
		}
	case model.DropDependency:
		j.Depends = change.Keep
		c.requeue(j)
	}
}

func (c *cluster) requeue(j *job) {
	j.Started = 0
	c.putInLine(j)
}
