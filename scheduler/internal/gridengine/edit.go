package gridengine

import (
	"context"
	"fmt"
	"io"
	"strings"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

var _ backend.Editor = (*Backend)(nil)

// Records implements backend.Editor.
func (b *Backend) Records(ctx context.Context, jobs []*model.Job) ([]rules.Record, error) {
	customs, err := b.customs(ctx)
	if err != nil {
		return nil, err
	}
	args := []string{"qstat", "-xml", "-j", strings.Join(backend.Bases(jobs), ",")}
	read := func(r io.Reader) ([]rules.Record, error) { return gridengine.ReadRecords(r, customs) }
	return backend.ReadValue(ctx, b.Runner, args, read)
}

func (b *Backend) customs(ctx context.Context) (gridengine.Customs, error) {
	customs, err := backend.ReadValue(ctx, b.Runner, []string{"qconf", "-sc"}, gridengine.ReadCustoms)
	if err != nil {
		return customs, err
	}
	_, err = b.Text(ctx, "qconf", "-sprjl")
	if err != nil && !backend.Said(err, "no project list") {
		return customs, err
	}
	customs.HasProjects = err == nil
	return customs, nil
}

// EditSteps implements backend.Editor.
func (b *Backend) EditSteps(rewrite rules.Rewrite, jobs []*model.Job) []backend.Step {
	var steps []backend.Step
	for _, command := range rewrite.Commands {
		steps = append(steps, backend.Batch(jobs, backend.BaseID, backend.Followed(command...))...)
	}
	return steps
}

// Objection implements backend.Objector.
func (b *Backend) Objection(action model.Action, job *model.Job) error {
	someTasks := job.Shape == model.Task || job.Shape == model.Subrange
	if someTasks && action.Amends() {
		const format = "an array has one request for all its tasks in Grid Engine; to change all that wait, name %s"
		return fmt.Errorf(format, job.Base)
	}
	return nil
}
