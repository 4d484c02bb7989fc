package slurm

import (
	"slices"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestANodesQueuesAreInOneOrderWhateverSinfoPrints(t *testing.T) {
	for _, printed := range [][]string{{"cpu*", "gpu"}, {"gpu", "cpu*", "gpu"}, {"gpu,cpu"}} {
		var out model.Listing
		nodes := newNodeSet(time.UTC, &out)
		for _, partitions := range printed {
			if err := nodes.add(nodeRecord{names: "n1", partitions: partitions, state: "idle"}); err != nil {
				t.Fatal(err)
			}
		}
		if got := out.Nodes[0].Queues; !slices.Equal(got, []string{"cpu", "gpu"}) {
			t.Errorf("%q gave %q", printed, got)
		}
	}
}
