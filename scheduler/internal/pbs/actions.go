package pbs

import (
	"context"
	"errors"
	"slices"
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
	var command []string
	idsOf := idOrArray
	switch change.Action {
	case model.Cancel:
		command, idsOf = []string{"qdel"}, ids
	case model.Hold:
		command = []string{"qhold"}
	case model.Release:
		command = []string{"qrls"}
	case model.Requeue:
		command = []string{"qrerun"}
	case model.LowerTime:
		command = []string{"qalter", "-l", "walltime=" + model.Clock(change.Limit)}
	default:
		return nil, errors.New("hpcq cannot make this change in PBS; cancel the job and submit it again")
	}
	var steps []backend.Step
	var named []*model.Job
	for _, job := range jobs {
		if b.torque && job.IsRange() && change.Action <= model.Release {
			steps = append(steps, backend.Step{Args: slices.Concat(command, []string{"-t", job.Task, job.Whole().ID}), Jobs: []*model.Job{job}})
		} else {
			named = append(named, job)
		}
	}
	return append(steps, backend.Batch(named, idsOf, func(ids []string) []string { return slices.Concat(command, ids) })...), nil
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
