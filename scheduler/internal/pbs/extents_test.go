package pbs

import (
	"fmt"
	"testing"

	"hpcq/parse/model"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestTheExtentIsInTheArraysParent(t *testing.T) {
	parent := bt.Answer{Stdout: "Job Id: 6[].srv\n    job_state = B\n    queue = workq\n" +
		"    array_indices_submitted = 1-3:2\n    project = p\n\n"}
	noHistory := bt.Answer{Stderr: "PBS is not configured to maintain job history"}
	live := bt.Job(t, Kind, "6[].srv")
	for _, c := range []struct {
		array  *model.Job
		answer bt.Answer
		want   string
	}{
		{live, parent, "qstat -f -w -E 6[].srv: map[6:{1-3:2 true}] <nil>"},
		{live.Vanished(), parent, "qstat -x -f -w -E 6[].srv: map[6:{1-3:2 true}] <nil>"},
		{live.Vanished(), noHistory, "qstat -x -f -w -E 6[].srv: map[] <nil>"},
	} {
		script, b := answering(model.PBS, c.answer)
		extents, err := b.Extents(t.Context(), []*model.Job{c.array})
		bt.Same(t, "extents", fmt.Sprint(script.Ran(), ": ", extents, err), c.want)
	}
}
