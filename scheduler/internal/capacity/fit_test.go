package capacity

import (
	"testing"

	"hpcq/parse/model"
)

func TestBindingSaysWhichLimitsAreTheQueues(t *testing.T) {
	queue := model.Queue{Name: "gpu", QOS: "small", Limits: []model.Limit{
		{Owner: "queue gpu", Resource: model.RunningJobs, Per: model.PerUser, Value: 2},
		{Owner: "queue gpu", Resource: model.RunningJobs, Per: model.PerUser, Value: 5, User: "alice"},
	}}
	limits := []model.Limit{
		{Owner: "account science", Account: "science", Resource: model.CPUs, Per: model.InTotal, Value: 64},
		{Owner: "account art", Account: "art", Resource: model.CPUs, Per: model.InTotal, Value: 1},
		{Owner: "QOS long", QOS: "long", Resource: model.GPUs, Per: model.PerJob, Value: 8},
		{Owner: "QOS small", QOS: "small", Resource: model.GPUs, Per: model.PerJob, Value: 2},
	}
	want := []struct {
		words   string
		ofQueue bool
	}{
		{words: "queue gpu allows 5 running jobs per user", ofQueue: true},
		{words: "queue gpu (QOS small) allows 2 GPUs per job", ofQueue: true},
		{words: "account science allows 64 CPUs in total"},
	}
	bounds := Binding(&model.Job{User: "alice", Account: "science", QOS: "long"}, queue, limits)
	if len(bounds) != len(want) {
		t.Fatalf("got %v, want %v", bounds, want)
	}
	for i, bound := range bounds {
		if bound.String() != want[i].words || bound.OfQueue() != want[i].ofQueue {
			t.Errorf("got %q, of the queue: %t; want %+v", bound, bound.OfQueue(), want[i])
		}
	}
}

func TestJudgeWordsEachShortfall(t *testing.T) {
	nodes := []*model.Node{
		{State: model.NodeIdle, CPUs: model.Some(64), CPUsUsed: model.Some(0), Memory: model.Some(8 * model.GiB)},
		{State: model.NodeIdle, CPUs: model.Some(8), CPUsUsed: model.Some(0), Memory: model.Some(64 * model.GiB)},
	}
	for want, request := range map[string]model.Request{
		"needs 65 CPUs on a node, and the most on any is 64": {
			Resources: model.Resources{CPUs: 65},
		},
		"needs 128G of memory on a node, and the most on any is 64G": {
			Resources: model.Resources{Memory: 128 * model.GiB},
		},
		"no one node has all that it needs at once": {
			Resources: model.Resources{CPUs: 16, Memory: 16 * model.GiB},
		},
		"needs 2 nodes with enough resources, and there are 1": {
			Resources: model.Resources{CPUs: 32}, Nodes: 2,
		},
	} {
		fit, _ := Judge(request, model.Queue{Name: "cpu"}, nodes, nil)
		if fit.Verdict != model.FitsNever || fit.Why != want {
			t.Errorf("got %+v, want never: %s", fit, want)
		}
	}
}
