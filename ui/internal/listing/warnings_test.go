package listing

import (
	"testing"

	"hpcq/parse/model"
)

func TestAFoldCountsTheWarningsOfItsRunningParts(t *testing.T) {
	warnings := Warnings{}
	var parts []*model.Job
	for i, state := range []model.State{model.Running, model.Running, model.Cancelled} {
		task := string(rune('1' + i))
		part := &model.Job{ID: "7_" + task, Base: "7", Task: task, Shape: model.Task, State: state}
		parts = append(parts, part)
		full := model.JobWarning{Job: part, Kind: model.NearMemory, Brief: "memory at 90%", Fact: "Full."}
		warnings[part.Key()] = []model.JobWarning{full}
	}
	fold := Row{Job: parts[0], Fold: &Fold{Parts: parts}}
	for got, want := range map[string]string{
		warnings.addTo(fold, "1 failed"):           "! 1 failed; 2 short of memory",
		warnings.addTo(Row{Job: parts[0]}, "cn01"): "! memory at 90% · cn01",
		warnings.addTo(Row{Job: parts[2]}, "cn02"): "cn02",
		warnings.Of(fold)[0].Fact:                  "7_1 (and 1 more): Full.",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
