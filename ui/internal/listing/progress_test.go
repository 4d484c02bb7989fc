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

func TestAnEndedArraysRowHasTheOutcomeOfAllItsTasks(t *testing.T) {
	task := func(index string) *model.Job {
		return &model.Job{
			ID: "7_" + index, Base: "7", Task: index, Shape: model.Task, Scheduler: model.Slurm, State: model.Completed,
		}
	}
	two, one := []*model.Job{task("2"), task("3")}, []*model.Job{task("3")}
	for _, c := range []struct {
		listed             []*model.Job
		failed, unrecorded int
		want               string
	}{
		{two, 0, 0, "completed|2/2|2 completed"},
		{two, 1, 0, "failed|2/3|1 failed, 2 completed"},
		{two, 0, 4, "unknown|2/6|2 completed, 4 unknown"},
		{one, 1, 0, "completed||its array: 1 failed, 2 completed"},
	} {
		row := foldArray(c.listed)
		status := ArrayStatus{Progress: model.Progress{HasTotal: true, Unrecorded: c.unrecorded}, OnlyPart: "7_3"}
		status.Counts[model.Completed], status.Counts[model.Failed] = 2, c.failed
		tc := TableContext{Progress: ArrayProgress{ArrayKey(row.Job): status}}
		state := tc.jobColumnsNamed(keyNames(stateKey))[0].State(row)
		if got := state.String() + "|" + tc.tasksDoneText(row) + "|" + tc.whereOrWhy(row); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
