package listing

import (
	"testing"

	"hpcq/parse/model"
)

func TestAnArrayEndsWithItsLastTask(t *testing.T) {
	first := &model.Job{Base: "7", Task: "1", Shape: model.Task, Scheduler: model.Slurm, State: model.Failed}
	first.Ended = 100
	last := new(*first)
	last.Task, last.State, last.Ended = "2", model.Completed, 900
	if got := summarizeArray([]*model.Job{first, last}).Ended; got != last.Ended {
		t.Errorf("it ended at %d", got)
	}
}
