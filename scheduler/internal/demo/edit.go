package demo

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// record is a simulated job's request.
type record struct {
	job       model.Job
	scheduler model.Scheduler
}

func (r *record) Job() *model.Job { return &r.job }

func (r *record) Asks() model.Amendment {
	job := r.job
	asks := model.Amendment{
		Time: job.Limit.Or(0), Memory: job.Memory.Or(0), CPUs: job.CPUs.Or(1), GPUs: job.GPUs,
		Queue: job.Queue, Account: job.Account,
	}
	if r.scheduler == model.Slurm {
		asks.QOS = cmp.Or(job.QOS, "normal")
	}
	return asks
}

func (r *record) Amend(to model.Amendment) (rules.Rewrite, error) {
	if to.QOS != "" && r.scheduler != model.Slurm {
		return rules.Rewrite{}, rules.NoQOS(r.scheduler)
	}
	command := append([]string{"simulate", "edit"}, to.Flags()...)
	return rules.Rewrite{Commands: [][]string{command}, Gives: to.Over(r.Asks())}, nil
}

// Records implements backend.Editor.
func (b *Backend) Records(_ context.Context, jobs []*model.Job) ([]rules.Record, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	named := backend.ByBase(jobs)
	var records []rules.Record
	for _, j := range b.cluster.jobs {
		if j.Live() && named[j.Base] != nil {
			records = append(records, &record{job: j.Job, scheduler: b.Scheduler})
		}
	}
	return records, nil
}

// EditSteps implements backend.Editor.
func (b *Backend) EditSteps(rewrite rules.Rewrite, jobs []*model.Job) []backend.Step {
	return backend.Batch(jobs, backend.OwnID, backend.Followed(rewrite.Commands[0]...))
}

// edit gives a waiting job a new request, and errors it if its queue does not allow that.
func (b *Backend) edit(j *job, to model.Amendment) error {
	if !j.State.Waiting() {
		return errors.New("it is no longer pending")
	}
	asks := to.Over((&record{job: j.Job}).Asks())
	at := slices.IndexFunc(b.queues, func(queue model.Queue) bool { return queue.Name == asks.Queue })
	if at < 0 {
		return errors.New("there is no queue " + asks.Queue)
	}
	j.Limit = model.Some(asks.Time)
	j.Memory = model.Some(asks.Memory)
	j.CPUs = model.Some(asks.CPUs)
	j.GPUs = asks.GPUs
	j.Queue = asks.Queue
	j.QOS = cmp.Or(to.QOS, j.QOS)
	j.Account = asks.Account
	j.runTime = min(j.runTime, asks.Time)

	leftItsLimit := j.Cause == model.UsageLimit && j.QOS != oneJobQOS
	isInLine := j.Cause == model.OthersAhead || j.Cause == model.NoRoom || j.Cause == model.Throttled
	switch {
	case !isInLine && !leftItsLimit && j.Cause != model.RequestLimit:
	case slices.ContainsFunc(b.queues[at].Limits, j.Request().Breaks):
		j.Estimated = 0
		b.cluster.setStatus(j, breaksLimit)
	default:
		b.cluster.requeue(j)
	}
	return nil
}

var breaksLimit = status{
	state: model.Errored, cause: model.RequestLimit, reason: "PartitionConfig", why: "asks for what its queue forbids",
}
