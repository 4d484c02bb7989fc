package capacity

import (
	"fmt"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

func TestOnlyJobsThatNewNodesWouldStartAreDemand(t *testing.T) {
	oneDay := model.Limit{Resource: model.WallTime, Value: 24 * 3600}
	book := rules.Plain{
		QueueList: []model.Queue{{Name: "cpu", Limits: []model.Limit{oneDay}}},
		Nodes:     []model.Node{{Name: "a", State: model.NodeIdle, Queues: []string{"cpu"}, CPUs: model.Some(8)}},
	}
	for _, c := range []struct {
		name  string
		state model.State
		cause model.Cause
		nodes int
		limit time.Duration
		want  int
	}{
		{"it waits its turn", model.Pending, model.OthersAhead, 1, time.Hour, 1},
		{"it is too long, whatever the scheduler says", model.Pending, model.OthersAhead, 1, 48 * time.Hour, 0},
		{"it needs more nodes than there are", model.Errored, model.NeverFits, 4, time.Hour, 1},
		{"it is refused for a reason that the nodes do not show", model.Errored, model.NeverFits, 1, time.Hour, 0},
		{"it is held", model.Held, model.UserHold, 1, time.Hour, 0},
	} {
		job := &model.Job{
			ID: "1", Base: "1", Queue: "cpu", State: c.state, Cause: c.cause,
			CPUs: model.Some(c.nodes), Nodes: model.Some(c.nodes), Limit: model.Some(c.limit),
		}
		by := judge.New(judge.Facts{Now: time.Now(), Book: book, Entries: []rules.Entry{rules.EntryOf(job)}})
		if got := len(Waiters([]*model.Job{job}, by)); got != c.want {
			t.Errorf("%s: got %d waiters, want %d", c.name, got, c.want)
		}
	}
}

func TestARequestIsCutWhereTheSchedulerMayCutIt(t *testing.T) {
	of := func(count int, cpus int64) rules.Piece {
		return rules.Piece{Count: count, Needs: rules.Amounts{model.CPUs: cpus}}
	}
	for _, c := range []struct {
		name  string
		ask   rules.Ask
		tasks int
		want  string
	}{
		{"chunks that may go anywhere", rules.Ask{Pieces: []rules.Piece{of(4, 4)}}, 1, "[{{4 0 0} 4 false}]"},
		{"an array of those", rules.Ask{Pieces: []rules.Piece{of(4, 4)}}, 3, "[{{4 0 0} 12 false}]"},
		{"packed on one node", rules.Ask{Pieces: []rules.Piece{of(4, 4)}, MaxNodes: 1}, 1, "[{{16 0 0} 1 false}]"},
		{"over two nodes", rules.Ask{Pieces: []rules.Piece{of(4, 4)}, MinNodes: 2}, 1, "[{{8 0 0} 2 true}]"},
		{
			"unlike chunks, scattered", rules.Ask{Pieces: []rules.Piece{of(1, 8), of(2, 1)}, PiecesPerNode: 1}, 1,
			"[{{8 0 0} 1 true} {{1 0 0} 2 true}]",
		},
		{
			"GPUs for the whole job", rules.Ask{Pieces: []rules.Piece{of(2, 1)}, Spread: rules.Amounts{model.GPUs: 2}},
			1, "[{{2 2 0} 1 false}]",
		},
	} {
		waiter := Waiter{Job: &model.Job{Tasks: model.Some(c.tasks)}, Ask: c.ask}
		if got := fmt.Sprint(waiter.lots()); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestNewNodesAreNoHelpToAJobThatNamesAllOfItsOwn(t *testing.T) {
	for tasks, want := range map[int]int{1: 0, 2: 1} {
		job := &model.Job{ID: "1", Base: "1", State: model.Pending, Cause: model.NodesDown}
		ask := rules.Ask{On: []string{"a"}, Pieces: []rules.Piece{{Count: tasks, Needs: rules.Amounts{model.CPUs: 8}}}}
		by := judge.New(judge.Facts{Entries: []rules.Entry{{Job: job, Ask: &ask}}})
		if got := len(Waiters([]*model.Job{job}, by)); got != want {
			t.Errorf("with %d tasks: got %d waiters, want %d", tasks, got, want)
		}
	}
}
