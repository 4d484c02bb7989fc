package waits

import (
	"testing"

	"hpcq/parse/model"
)

func TestAnOutageGetsOnlyTheJobsThatItsEndWouldPutInLine(t *testing.T) {
	const out = "nodes that are out of service: n1 draining: fan"
	q := newQueue()
	q.nodes[0].State, q.nodes[0].Reason = model.NodeDraining, "fan"
	q.add("alice", model.Pending, model.NodesDown)
	q.add("bob", model.Pending, model.StartsLater)
	q.add("carol", model.Errored, model.DeadDependency)
	q.reads(t,
		"nodes:draining-fan = 1 task of alice waits for "+out,
		"later = 1 task of bob is set to start later; besides, for job 2, it needs "+out,
		"dependency:dead = 1 task of carol needs a job that did not end as required; "+
			"besides, for job 3, it needs "+out,
	)
}
