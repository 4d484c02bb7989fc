package part

import (
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

func TestOnlyOwnJobsAreSeenWhereEveryClusterHidesAllOthers(t *testing.T) {
	hides := scheduler.Hidden{Cluster: "a", Subject: model.OthersJobs}
	for name, c := range map[string]struct {
		note     scheduler.Hidden
		clusters []scheduler.Snapshot
		want     bool
	}{
		"it hides them": {hides, []scheduler.Snapshot{{Name: "a"}}, true},
		"one of two":    {hides, []scheduler.Snapshot{{Name: "a"}, {Name: "b"}}, false},
		"it may": {
			scheduler.Hidden{Cluster: "a", Subject: model.OthersJobs, Doubt: "?"},
			[]scheduler.Snapshot{{Name: "a"}}, false,
		},
		"only usage": {
			scheduler.Hidden{Cluster: "a", Subject: model.OthersUsage}, []scheduler.Snapshot{{Name: "a"}}, false,
		},
	} {
		if got := (State{Snapshots: c.clusters}).SeesOnlyOwn([]scheduler.Hidden{c.note}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
