package slurm

import (
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestTheControllerNarrowsWhatOneJobNeeds(t *testing.T) {
	for want, query := range map[string]backend.Query{
		"--states=all --sort=i --Format=… --jobs=7":       {Like: []*model.Job{{Base: "7"}}},
		"--states=PD --sort=i --Format=… --partition=gpu": {Queue: "gpu", Waiting: true},
		"--states=R,S,ST,CG --sort=i --Format=…":          {Started: true},
	} {
		script, b := answering(records("\n", "X"))
		_ = b.Jobs(t.Context(), query, &model.Listing{}) // only the command matters
		bt.Same(t, "command", script.Ran(), "squeue --all "+want)
	}
	script, b := answering()
	_ = b.NodesOf(t.Context(), &model.Job{Hosts: "n[1-2]"}, &model.Listing{})
	bt.Same(t, "command", script.Ran(), "sinfo --all --Node --Format=… --nodes=n[1-2]")
}
