package gridengine

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestPlans(t *testing.T) {
	newPaths := model.Change{Action: model.ClearError, WorkDir: "/w", Output: "/o"}
	const unchangeable = "refused: hpcq does not change the resources"
	cases := []bt.PlanCase{
		{Change: model.Change{Action: model.Suspend}, IDs: "7 3.4", Want: "qmod -sj 7 3.4"},
		{Change: model.Change{Action: model.Resume}, IDs: "7 3.4", Want: "qmod -usj 7 3.4"},
		{Change: newPaths, IDs: "7", Want: "qalter -wd /w -o /o -e /o 7; qmod -cj 7"},
		{
			Change: model.Change{Action: model.ClearError, WorkDir: "/w"}, IDs: "3.4",
			Want: "qalter -wd /w 3; qmod -cj 3.4",
		},
		{
			Change: model.Change{Action: model.ClearError, Output: "/o"}, IDs: "7",
			Want: "qalter -o /o -e /o 7; qmod -cj 7",
		},
		{Change: model.Change{Action: model.ClearError, Output: "/a:b"}, IDs: "7", Want: "refused: an output path"},
		{Change: model.Change{Action: model.LowerTime, Limit: time.Hour}, IDs: "7", Want: unchangeable},
		{Change: model.Change{Action: model.AddGPUs, GPUs: 1}, IDs: "7", Want: unchangeable},
		{Change: model.Change{Action: model.DropDependency}, IDs: "7", Want: unchangeable},
	}
	names := map[string]string{
		"7": "7", "3.4": "3.4", "3.5-9:2": "3.5-9:2", "3.1,5-9!": "3.1 3.5-9", "3.4*": "3", "7 3.4": "7 3.4",
	}
	for action, command := range map[model.Action]string{
		model.Cancel: "qdel", model.Hold: "qhold", model.Release: "qrls",
		model.Requeue: "qmod -rj", model.ClearError: "qmod -cj",
	} {
		for ids, name := range names {
			change := model.Change{Action: action}
			cases = append(cases, bt.PlanCase{Change: change, IDs: ids, Want: command + " " + name})
		}
	}
	_, b := answering()
	bt.CheckPlans(t, b, Kind, cases)
}

func TestWhateverIsNoSuccessIsAComplaint(t *testing.T) {
	_, b := answering(bt.Answer{Exit: 1, Stdout: "alice has deleted job 1\n" +
		"alice has registered the job 2 for deletion\n" +
		"modified hold of job 3\nalice@host cleared error state of job 4\nPushed rescheduling of job 5\n" +
		"denied: job \"6\" does not exist\n"})
	complaints, err := b.Do(t.Context(), backend.Step{Args: []string{"qdel"}})
	bt.Same(t, "error", err, nil)
	bt.Same(t, "complaints", strings.Join(complaints, "|"), `denied: job "6" does not exist`)
}
