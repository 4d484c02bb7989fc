package listing

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
)

func cellsOf[T any](columns []Column[T], row T) map[string]string {
	cells := map[string]string{}
	for _, column := range columns {
		cells[column.Title] = column.Text(row)
	}
	return cells
}

func TestAQueuesFreeAndUsedCPUsShareATotal(t *testing.T) {
	node := func(name string, state model.NodeState, used int) model.Node {
		return model.Node{
			Name: name, State: state, Queues: []string{"batch"}, CPUs: model.Some(16), CPUsUsed: model.Some(used),
		}
	}
	nodes := []model.Node{node("a", model.NodeMixed, 6), node("b", model.NodeDown, 2), node("c", model.NodeIdle, 0)}
	course := model.Reservation{Hosts: []string{"c"}, Start: 1, End: 9, Usable: model.No}
	nodes = model.MarkReserved(nodes, []model.Reservation{course}, 5)
	var tables TableContext
	load := QueueLoads([]model.Queue{{Name: "batch", State: model.QueueUp}}, nodes, nil, 5)[0]
	free, used := cellsOf(tables.QueueColumns(), load), cellsOf(tables.QueueUseColumns(0), QueueUses(nodes)[0])
	got := strings.Join([]string{
		free["FREE CPU"], strings.TrimSpace(used["CPU IN USE"]), free[leftOutTitle], used[leftOutTitle],
		used["NODES UP"], fmt.Sprint(load.Total.CPUs),
	}, "; ")
	if want := "10/16; 6/16; 16 down, 16 reserved; 16 down, 16 reserved; 2/3; 48"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyANodeThatIsKnownToBeEmptyReadsAsDrained(t *testing.T) {
	for _, c := range []struct {
		used     model.Opt[int]
		occupied bool
		want     string
	}{
		{model.Some(0), false, "[drained draining]"},
		{model.Some(0), true, "[draining]"},
		{model.Some(2), false, "[draining]"},
		{model.Opt[int]{}, false, "[draining]"},
	} {
		node := &model.Node{State: model.NodeDraining, CPUsUsed: c.used, SaysOccupied: c.occupied}
		if got := fmt.Sprint(nodeStateNames(node)); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestEmptyNodesAreDrainedInWordsAndDrainingInJSON(t *testing.T) {
	nodes := []model.Node{
		{Name: "a", State: model.NodeDraining, Reason: "fan", CPUsUsed: model.Some(0)},
		{Name: "b", State: model.NodeDraining, Reason: "fan", CPUsUsed: model.Some(1)},
	}
	empty, partly := Problems(nil, nodes[:1])[0], Problems(nil, nodes)[0]
	got := strings.Join([]string{empty.Words(), empty.String(), partly.Words()}, "; ")
	if got != "1 node drained: fan (a); 1 node draining: fan (a); 2 nodes draining: fan (a,b)" {
		t.Error(got)
	}
}
