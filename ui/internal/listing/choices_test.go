package listing

import (
	"slices"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

func TestAnActionLeavesHiddenTasksAlone(t *testing.T) {
	for filter, want := range map[string]string{"sweep": "7", "sweep state:pending,failed": "7_[3-9]"} {
		choices := Choices(sampleRows(t, filtered(t, filter)))
		if got := idsOf(scheduler.Targets(choices)); got != want {
			t.Errorf("%q: got %q, want %q", filter, got, want)
		}
	}
}

func TestAFoldOfAnyGroupGivesOneChoiceForEachArray(t *testing.T) {
	onEast := job("7_1", "sweep", "alice", model.Running)
	onEast.Cluster = "east/slurm"
	// The parts of each array lie apart, as in a group that is sorted by something else.
	group := Fold{
		Parts: []*model.Job{
			job("7_[3-9]", "sweep", "alice", model.Pending),
			job("8_2", "sweep", "alice", model.Running),
			onEast,
			job("5", "sweep", "alice", model.Running),
			job("7_1", "sweep", "alice", model.Running),
			job("8_1", "sweep", "alice", model.Running),
		},
		summarize: func([]*model.Job) *model.Job { return &model.Job{Name: "sweep"} },
	}
	partsBefore := slices.Clone(group.Parts)

	type choice struct{ cluster, id, targets string }
	var got []choice
	for _, c := range Choices([]Row{group.row()}) {
		got = append(got, choice{c.Job.Cluster, c.Job.ID, idsOf(scheduler.Targets([]scheduler.Choice{c}))})
	}
	// No array is named as a whole, since it may have parts outside the group.
	want := []choice{
		{"east/slurm", "7_1", "7_1"},
		{"lab/slurm", "5", "5"},
		{"lab/slurm", "7", "7_1 7_[3-9]"},
		{"lab/slurm", "8", "8_1 8_2"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.Equal(group.Parts, partsBefore) {
		t.Errorf("the fold's parts were reordered: %s", idsOf(group.Parts))
	}
}
