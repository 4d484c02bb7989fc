package notify

import (
	"testing"

	"hpcq/parse/model"
)

func TestWarningsThatComeTogetherAreLedByTheMostPressing(t *testing.T) {
	seven, eight := &model.Job{ID: "7", Base: "7", Name: "fit"}, &model.Job{ID: "8", Base: "8", Name: "a\x1bb"}
	told, _ := Warned([]model.JobWarning{
		{Job: seven, Kind: model.IdleCPUs, Brief: "idle for 14m", Advice: "Look."},
		{Job: seven, Kind: model.QuietLog, Brief: "log quiet for 40m", Advice: "Look."},
		{Job: eight, Kind: model.NearMemory, Brief: "memory at 91%", Advice: "Save its work."},
	})
	const want = "8 a␛b: memory at 91% (and 2 more warnings). Save its work."
	if told.Summary != want || told.Event != "warning" || len(told.Jobs) != 2 || len(told.Warnings) != 3 {
		t.Errorf("got %+v", told)
	}
}
