package gridengine

import (
	"testing"

	"hpcq/parse/model"
)

func TestAnErrorDoesNotHideAHold(t *testing.T) {
	for letters, want := range map[string]model.Holds{"Ehqw": model.UnnamedHold, "Eqw": 0, "hqw": 0} {
		var job model.Job
		setState(&job, letters)
		if job.Holds != want {
			t.Errorf("%s has the holds %d, want %d", letters, job.Holds, want)
		}
	}
}
