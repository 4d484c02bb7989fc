package listing

import (
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
)

func TestAReservationsQueueHasOnlyItsShareAndOnlyForItsUsers(t *testing.T) {
	const declared = `Queue: R10
    queue_type = Execution
    resources_available.ncpus = 6
    resources_assigned.ncpus = 2
    enabled = True
    started = True

`
	queues, err := pbs.ReadQueues(strings.NewReader(declared))
	if err != nil {
		t.Fatal(err)
	}
	const now = 1000
	nodes := []model.Node{
		{Name: "n1", State: model.NodeIdle, CPUs: model.Some(8), CPUsUsed: model.Some(0)},
		{Name: "n2", State: model.NodeMixed, CPUs: model.Some(8), CPUsUsed: model.Some(6)},
	}
	later := []*model.Job{{Queue: "R10", State: model.Running, CPUs: model.Some(5)}}
	for name, c := range map[string]struct {
		usable      model.Answer
		start       model.Time
		jobs        []*model.Job
		nodes, free int
	}{
		"let in":                {usable: model.Yes, start: 1, nodes: 1, free: 4},
		"more has started":      {usable: model.Yes, start: 1, jobs: later, nodes: 1, free: 1},
		"shut out":              {usable: model.No, start: 1, nodes: 1},
		"not known to be in":    {usable: model.Unsure, start: 1, nodes: 1},
		"before it has started": {usable: model.Yes, start: now + 1},
	} {
		course := model.Reservation{
			Queue: "R10", Start: c.start, Usable: c.usable, CountedAsUsed: true,
			Hosts: []string{"n2"}, Shares: []model.Share{{Host: "n2", CPUs: 6}},
		}
		load := QueueLoads(queues, model.MarkReserved(nodes, []model.Reservation{course}, now), c.jobs, now)[0]
		if load.Total.CPUs != 6 || load.Nodes != c.nodes || load.Free.CPUs != c.free {
			t.Errorf("%s: %+v, want %d of 6 CPUs free on %d nodes", name, load.Capacity, c.free, c.nodes)
		}
	}
}
