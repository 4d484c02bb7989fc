package waits

import (
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestAJobWaitsForAnEndedOneToLeaveItsNode(t *testing.T) {
	q := newQueue()
	q.nodes[0].Completing = true
	leaving := q.add("alice", model.Running, model.Leaving)
	leaving.Hosts, leaving.LeavingSince = "n1", model.TimeOf(now.Add(-time.Minute))
	q.add("bob", model.Pending, model.NoRoom)
	q.reads(t, "completing = 1 task of bob waits for job 1 to finish leaving n1")

	leaving.LeavingSince = model.TimeOf(now.Add(-time.Hour))
	q.reads(t, "completing:overdue = 1 task of bob waits for job 1 to finish leaving n1, which is overdue")

	q.nodes = append(q.nodes, model.Node{Name: "n2", State: model.NodeIdle, CPUs: model.Some(8)})
	q.reads(t, "turn:cpu = 1 task of bob has room in queue cpu, but no turn yet")
}
