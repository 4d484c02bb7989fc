package diagnose

import (
	"context"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

// capped tells of an array's cap only in the details of a task.
type capped struct{ backend.Backend }

func (capped) Detail(_ context.Context, job *model.Job) (model.Detail, error) {
	told := *job
	told.Cause, told.Why, told.Throttle = model.Throttled, "runs only a few tasks at a time", 2
	return model.Detail{Job: &told}, nil
}

func TestAnArrayNamesTheCapThatItsTasksDo(t *testing.T) {
	for running, want := range map[int]model.Cause{2: model.Throttled, 1: model.NoCause} {
		parts := []*model.Job{
			{Base: "5", State: model.Running, Tasks: model.Some(running)},
			{Base: "5", State: model.Pending, Shape: model.Unstarted, Task: "3-9"},
		}
		whole, _ := model.Summarize(parts)
		g := gatherer{Case: &Case{Job: whole, Parts: parts, Related: parts}, backend: capped{}}
		g.explainPendingTasks(t.Context())
		bt.Same(t, "cause", g.Parts[1].Cause, want)
	}
}
