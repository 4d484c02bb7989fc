package pbs

import (
	"context"
	"errors"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
)

func ids(job *model.Job) []string { return backend.SpanIDs(job, pbs.WithTask) }

// idOrArray names the array for its unstarted tasks: PBS holds and alters no subjob by itself.
func idOrArray(job *model.Job) []string {
	if job.Shape == model.Unstarted {
		return []string{job.Whole().ID}
	}
	return ids(job)
}

// Plan implements backend.Backend.
func (b *Backend) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	switch change.Action {
	case model.Cancel:
		return b.takingRanges("qdel", jobs, ids), nil
	case model.Hold:
		return b.takingRanges("qhold", jobs, idOrArray), nil
	case model.Release:
		return b.takingRanges("qrls", jobs, idOrArray), nil
	case model.Requeue:
		return backend.Batch(jobs, idOrArray, backend.Followed("qrerun")), nil
	case model.LowerTime:
		qalter := backend.Followed("qalter", "-l", "walltime="+model.Clock(change.Limit))
		return backend.Batch(jobs, idOrArray, qalter), nil
	}
	return nil, errors.New("hpcq cannot make this change in PBS; cancel the job and submit it again")
}

// takingRanges plans a command that, in Torque, takes a range of one array with -t.
func (b *Backend) takingRanges(program string, jobs []*model.Job, idsOf func(*model.Job) []string) []backend.Step {
	var steps []backend.Step
	var named []*model.Job
	for _, job := range jobs {
		if b.torque && job.IsRange() {
			args := []string{program, "-t", job.Task, job.Whole().ID}
			steps = append(steps, backend.Step{Args: args, Jobs: []*model.Job{job}})
		} else {
			named = append(named, job)
		}
	}
	return append(steps, backend.Batch(named, idsOf, backend.Followed(program))...)
}

// Do implements backend.Backend. Success prints nothing.
func (b *Backend) Do(ctx context.Context, step backend.Step) ([]string, error) {
	complaints, err := b.Complaints(ctx, step, func(string) bool { return true })
	for i, line := range complaints {
		if step.Args[0] == "qrerun" && strings.Contains(line, "Unauthorized") {
			complaints[i] += " (only an operator may requeue a job here)"
		}
	}
	return complaints, err
}
