package capacity

import (
	"fmt"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/judge"
)

func TestFreeCapacityIsFilledFirst(t *testing.T) {
	node := func(name string, state model.NodeState, used int) model.Node {
		return model.Node{
			Name: name, State: state, Queues: []string{"cpu"},
			CPUs: model.Some(8), CPUsUsed: model.Some(used),
		}
	}
	job := func(id string, cause model.Cause, cpus, nodes, tasks int) *model.Job {
		return &model.Job{
			ID: id, Base: id, Queue: "cpu", State: model.Pending, Cause: cause,
			CPUs: model.Some(cpus), Nodes: model.Some(nodes), Tasks: model.Some(tasks),
		}
	}
	jobs := []*model.Job{
		job("1", model.NoRoom, 4, 2, 1),
		job("2", model.OthersAhead, 2, 1, 5),
		job("3", model.UsageLimit, 8, 1, 1),
	}
	nodes := []model.Node{node("a", model.NodeMixed, 2), node("b", model.NodeDown, 0)}
	got := Unserved(Waiters(jobs, judge.New(judge.Facts{})), nodes)
	if want := "[{2 0 0B 1 true [1]} {2 0 0B 3 false [2]}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
