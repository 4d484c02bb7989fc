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

func TestSomeTasksOfAnArraysOnlyRangeDoNotStandForIt(t *testing.T) {
	waiting := &model.Job{
		ID: "7_[4-500]", Base: "7", Task: "4-500", Shape: model.Unstarted, Scheduler: model.Slurm, State: model.Pending,
	}
	known := ArrayProgress{ArrayKey(waiting): {OnlyPart: waiting.ID}}
	index := NewIndex([]*model.Job{waiting})
	for text, want := range map[string]bool{"": true, "id:7": true, "id:7_40": false, "id:7_[40-45]": false} {
		filter, _ := ParseFilter(text)
		if _, got := known.Of(index.Rows(t.Context(), View{Filter: filter})[0]); got != want {
			t.Errorf("the row of %q stands for the array: %t", text, got)
		}
	}
}
