package listing

import (
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

func TestACauseIsWordedForAllItsJobs(t *testing.T) {
	for cause, want := range map[string]string{
		"stopped before its own time limit":        "stopped before their own time limit",
		"its node failed":                          "their node failed",
		"asks for more time than its queue allows": "ask for more time than their queue allows",
		"no node has what it asks for":             "no node has what they ask for",
		"exit 1":                                   "exit 1",
	} {
		for tasks, want := range map[int]string{1: cause, 2: want} {
			problem := Problem{Kind: FailedJobs, Cause: cause, Tasks: tasks, Users: []string{"bob"}}
			if got := problem.Words(); !strings.HasSuffix(got, "failed: "+want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestALimitOnEveryoneIsInAll(t *testing.T) {
	got := LimitSentence(model.Allowance{
		Setter: model.SetByAccount, Name: "dept", Resource: model.CPUs, Per: model.InTotal,
		Limit: model.Some[int64](4), Used: model.Some[int64](2), Enforced: model.Yes,
	})
	if want := "account dept: 2 of 4 CPUs in all"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShardsStandBesideTheGPUs(t *testing.T) {
	node := &model.Node{
		GPUs: model.Some(2), GPUsUsed: model.Some(1), GPUType: "v100", Shards: model.Some(8), ShardsUsed: model.Some(3),
	}
	if got, want := gpuColumn().Brief(node), "1/2 v100, 3/8 shards"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	facts := strings.Join(TableContext{}.NodeFacts(theme.New(theme.Options{}), node, 80), "\n")
	if !strings.Contains(facts, "Shards    3/8") {
		t.Errorf("no shards in:\n%s", facts)
	}
}

func TestNodesThatAreOffAreNotInTheIdleTotal(t *testing.T) {
	report := Report{Idle: []*model.IdleGroup{
		{Kind: model.IdleUnwanted, Free: model.Resources{CPUs: 96}},
		{Kind: model.IdleOff, Free: model.Resources{CPUs: 40, GPUs: 5}},
	}}
	if got := report.Total(IdleSection); got != "96 CPUs" {
		t.Errorf("got %q", got)
	}
}
