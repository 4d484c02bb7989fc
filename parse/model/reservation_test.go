package model

import "testing"

func TestWhatIsFreeOfAReservedNode(t *testing.T) {
	const now = 1000
	mixed := Node{Name: "n1", State: NodeMixed, CPUs: Some(16), CPUsUsed: Some(4), GPUs: Some(2), GPUsUsed: Some(0)}
	// This is how Slurm shows an idle one.
	flagged := mixed
	flagged.State, flagged.SaysReserved, flagged.CPUsUsed = NodeFull, true, Some(0)
	slotted := mixed
	slotted.Instances = []Instance{{Queue: "a", Slots: 16, Used: 4}, {Queue: "b", Slots: 8}}
	part := []Share{{Host: "n1", CPUs: 8}}

	for name, c := range map[string]struct {
		node        Node
		reservation Reservation
		queue       string
		cpus, gpus  int
	}{
		"to others":            {mixed, Reservation{Start: 1, Usable: No}, "", 0, 0},
		"to who may not":       {mixed, Reservation{Start: 1, Usable: Unsure}, "", 0, 0},
		"to its users":         {mixed, Reservation{Start: 1, Usable: Yes}, "", 12, 2},
		"before it":            {mixed, Reservation{Start: now + 1}, "", 12, 2},
		"after it":             {mixed, Reservation{Start: 1, End: now}, "", 12, 2},
		"one that floats":      {mixed, Reservation{Start: 1, Floats: true}, "", 12, 2},
		"beside a part":        {mixed, Reservation{Start: 1, Shares: part}, "", 4, 2},
		"a part counted used":  {mixed, Reservation{Start: 1, Shares: part, CountedAsUsed: true}, "", 12, 2},
		"flagged, and hidden":  {flagged, Reservation{}, "", 0, 0},
		"flagged, to its user": {flagged, Reservation{Start: 1, Usable: Yes}, "", 16, 2},
		"the queue's slots":    {slotted, Reservation{Start: 1, Shares: []Share{{"n1", "a", 8}}}, "a", 4, 2},
		"another queue's":      {slotted, Reservation{Start: 1, Shares: []Share{{"n1", "a", 8}}}, "b", 8, 2},
	} {
		c.reservation.Hosts = []string{"n1"}
		nodes := []Node{c.node}
		marked := MarkReserved(nodes, []Reservation{c.reservation}, now)
		if free := marked[0].Free(c.queue); free.CPUs != c.cpus || free.GPUs != c.gpus {
			t.Errorf("%s: %+v is free, want %d CPUs and %d GPUs", name, free, c.cpus, c.gpus)
		}
		if len(nodes[0].Claims) > 0 || len(MarkReserved(marked, nil, now)[0].Claims) > 0 {
			t.Errorf("%s: a claim is on the original, or outlasts its reservation", name)
		}
	}
}
