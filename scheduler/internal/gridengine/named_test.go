package gridengine

import (
	"fmt"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

var noJobs = bt.Answer{Stdout: "<job_info></job_info>"}

func TestJobsAreListedByOwnerAndState(t *testing.T) {
	typed := backend.Query{Like: []*model.Job{{Base: "9"}}}
	for _, c := range []struct {
		query     backend.Query
		described bt.Answer
		want      string
	}{
		{query: backend.Query{Waiting: true}, want: "qstat -xml -r -s p -u *"},
		{query: backend.Query{Started: true}, want: "qstat -xml -r -s rs -u *"},
		{
			query: backend.Query{Like: []*model.Job{{Base: "1", User: "bob"}, {Base: "2", User: "alice"}}},
			want:  "qstat -xml -r -s a -u alice,bob",
		},
		{
			typed, bt.Recording(t, "gridengine/qstat-j.xml"),
			"qstat -xml -r -s a -u carol; qstat -xml -j 9; qstat -xml -r -s a -u alice",
		},
		{
			typed, bt.Answer{Stderr: "denied", Exit: 1},
			"qstat -xml -r -s a -u carol; qstat -xml -j 9; qstat -xml -r -s a -u *",
		},
	} {
		script, b := answering(noJobs, c.described, noJobs)
		b.user = "carol"
		bt.Same(t, "error", b.Jobs(t.Context(), c.query, &model.Listing{}), nil)
		bt.Same(t, "commands", script.Ran(), c.want)
	}
}

func TestNodesOfAJob(t *testing.T) {
	script, b := answering(bt.Recording(t, "gridengine/qhost-h.xml"))
	var out model.Listing
	bt.Same(t, "error", b.NodesOf(t.Context(), &model.Job{Hosts: "vm"}, &out), nil)
	bt.Same(t, "command", script.Ran(), "qhost -xml -q -h vm")
	node := out.Nodes[0]
	bt.Same(t, "node", fmt.Sprint(node.Name, " ", node.CPUs.Or(0) > 0, node.State.Usable()), "vm true true")
}
