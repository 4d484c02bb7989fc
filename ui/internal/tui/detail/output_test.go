package detail

import (
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

func TestAReplacedLogIsNotJoinedToTheOldOne(t *testing.T) {
	var o output
	o.add(scheduler.Output{Text: "old\n"}, nil)
	o.add(scheduler.Output{Text: "new\n", Offset: 4, Replaced: true}, nil)
	if o.tail.Text != "new\n" {
		t.Errorf("it shows %q", o.tail.Text)
	}
}

func TestAPaneKeepsThePathsThatTheSchedulerForgets(t *testing.T) {
	running := model.Detail{Job: &model.Job{ID: "3", State: model.Running}, Stdout: "/w/log", Stderr: "/w/err"}
	ended := model.Detail{Job: &model.Job{ID: "3", State: model.Failed}, Stdout: "/w/3.log", OutputOrigin: "a search"}
	if got := keepingPaths(ended, running); got.Stdout != "/w/log" || got.OutputOrigin != "" || got.Job != ended.Job {
		t.Errorf("got %+v", got)
	}
	if got := keepingPaths(ended, model.Detail{}); got.OutputOrigin == "" {
		t.Errorf("with nothing to keep, got %+v", got)
	}
}
