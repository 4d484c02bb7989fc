package kinds

import (
	"slices"
	"testing"

	"hpcq/parse/model"
)

func TestEverySchedulerIsDeclaredInFull(t *testing.T) {
	for _, scheduler := range model.Schedulers() {
		kind := Of(scheduler)
		flags := kind.Flags
		needed := []string{
			kind.Signs.Program, flags.Time, flags.GPUs, flags.Memory, flags.Array, flags.WorkDir, flags.Output,
		}
		if kind.Open == nil || slices.Contains(needed, "") {
			t.Errorf("%s lacks a backend, a program or a flag: %+v", scheduler.Title(), kind)
		}
		var job model.Job
		if !kind.SplitID("12", &job) || job.Base != "12" {
			t.Errorf("%s reads the id 12 as %q", scheduler.Title(), job.Base)
		}
	}
}
