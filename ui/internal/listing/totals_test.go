package listing

import (
	"fmt"
	"slices"
	"testing"

	"hpcq/parse/model"
)

func TestProblemsGroupByFileSystem(t *testing.T) {
	var jobs []*model.Job
	for i := range 41 {
		user := fmt.Sprint("u", i%6)
		errored := job(fmt.Sprint(i), "a", user, model.Errored)
		errored.Cause = model.BadWorkDir
		errored.Path = "/datos/" + user + "/run"
		jobs = append(jobs, errored)
	}
	failed := &model.Job{Cluster: "lab/slurm", User: "bob", State: model.Failed, Why: "exit 1", Hosts: "cn07"}
	jobs = append(jobs, failed, failed)
	broken := []model.Instance{{State: model.QueueError}}
	nodes := []model.Node{
		{Name: "cn01", State: model.NodeDraining, Reason: "disk"},
		{Name: "cn02", State: model.NodeDraining, Reason: "disk"},
		{Name: "cn03", State: model.NodeIdle},
		{Name: "cn04", State: model.NodeIdle, Reason: "gpu.q in error", Instances: broken},
	}
	want := []string{
		"41 jobs of 6 users cannot reach /datos",
		"2 jobs of bob failed: exit 1, all on cn07",
		"2 nodes draining: disk (cn[01-02])",
		"1 node with a broken queue instance: gpu.q in error (cn04)",
	}
	if got := model.Names(Problems(jobs, nodes)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADownNodeHasNothingFreeAndASharedOneCountsOnce(t *testing.T) {
	node := func(state model.NodeState) model.Node {
		return model.Node{State: state, Queues: []string{"cpu", "gpu"}, CPUs: model.Some(8), CPUsUsed: model.Some(0)}
	}
	nodes := []model.Node{node(model.NodeIdle), node(model.NodeDown)}
	if got := CapacityOf(nodes).Total.CPUs; got != 8 {
		t.Errorf("the cluster has %d CPUs, want 8", got)
	}
	gpu := QueueLoads([]model.Queue{{Name: "cpu"}, {Name: "gpu"}}, nodes, sampleJobs(), 0)[1]
	if gpu.Free.CPUs != 8 || gpu.Total.CPUs != 16 {
		t.Errorf("the queue has %d of %d CPUs free, want 8 of 16", gpu.Free.CPUs, gpu.Total.CPUs)
	}
	if got := gpu.Waiting(); got != 9 {
		t.Errorf("%d tasks wait in the queue, want 9", got)
	}
}
