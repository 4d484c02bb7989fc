package slurm

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestPlans(t *testing.T) {
	cancel := model.Change{Action: model.Cancel}
	ifWaiting := model.Change{Action: model.Cancel, OnlyWaiting: true}
	cases := []bt.PlanCase{
		{Change: ifWaiting, IDs: "7 3_4 3_[5-9]!", Want: "scancel -v --state=PENDING 7; scancel -v 3_4 3_[5-9]"},
		{Change: cancel, IDs: "7", Want: "scancel -v 7"},
		{Change: cancel, IDs: "3_4", Want: "scancel -v 3_4"},
		{Change: cancel, IDs: "3_[5-9%2]", Want: "scancel -v --state=PENDING 3"},
		{Change: cancel, IDs: "3_[5-9,12]!", Want: "scancel -v 3_[5-9,12]"},
		{Change: cancel, IDs: "3_4*", Want: "scancel -v 3"},
		{Change: cancel, IDs: "8+1", Want: "scancel -v 8+1"},
		{Change: cancel, IDs: "7 3_[5-9] 8+1 4_[1-2]", Want: "scancel -v --state=PENDING 3 4; scancel -v 7 8+1"},
		{Change: model.Change{Action: model.ClearError}, IDs: "7", Want: "refused: there is no error state"},
	}
	names := map[string]string{
		"7": "7", "3_4": "3_4", "3_[5-9%2]": "3_[5-9]", "3_[5-9]!": "3_[5-9]",
		"3_4*": "3", "8+1": "8+1", "7 3_4": "7,3_4",
	}
	for change, command := range map[model.Change]string{
		{Action: model.Hold}:                               "scontrol hold %s",
		{Action: model.Release}:                            "scontrol release %s",
		{Action: model.Requeue}:                            "scontrol requeue Incomplete %s",
		{Action: model.Suspend}:                            "scontrol suspend %s",
		{Action: model.Resume}:                             "scontrol resume %s",
		{Action: model.LowerTime, Limit: 48 * time.Hour}:   "scontrol update JobId=%s TimeLimit=48:00:00",
		{Action: model.AddGPUs, GPUs: 2}:                   "scontrol update JobId=%s Gres=gpu:2",
		{Action: model.DropDependency}:                     "scontrol update JobId=%s Dependency=",
		{Action: model.DropDependency, Keep: "afterany:2"}: "scontrol update JobId=%s Dependency=afterany:2",
	} {
		for ids, name := range names {
			cases = append(cases, bt.PlanCase{Change: change, IDs: ids, Want: fmt.Sprintf(command, name)})
		}
	}
	bt.CheckPlans(t, New(backend.Runner{}, ""), Kind, cases)
}

func TestPlansNameAnotherCluster(t *testing.T) {
	bt.CheckPlans(t, New(backend.Runner{}, "east"), Kind, []bt.PlanCase{
		{Change: model.Change{Action: model.Cancel}, IDs: "7", Want: "scancel --clusters=east -v 7"},
		{Change: model.Change{Action: model.Hold}, IDs: "7", Want: "scontrol --clusters=east hold 7"},
	})
}

func TestACommandTakesAtMostAThousandJobs(t *testing.T) {
	b := New(backend.Runner{}, "")
	var jobs []*model.Job
	for id := range 2001 {
		jobs = append(jobs, bt.Job(t, Kind, fmt.Sprint(id)))
	}
	steps, _ := b.Plan(model.Change{Action: model.Cancel}, jobs)
	var sizes []int
	for _, step := range steps {
		sizes = append(sizes, len(step.Jobs))
	}
	bt.Same(t, "jobs in each step", fmt.Sprint(sizes), "[1000 1000 1]")
}

func TestComplaints(t *testing.T) {
	const denied = "scancel: error: Kill job error on job id 7: Access/permission denied"
	for _, c := range []struct {
		program string
		answer  bt.Answer
		want    string
	}{
		{"scancel", bt.Answer{Stderr: "scancel: Terminating job 7\n"}, ""},
		{"scancel", bt.Answer{Stderr: "scancel: Terminating job 7\n" + denied, Exit: 210}, denied},
		{"scancel", bt.Answer{Exit: 1}, "scancel failed with exit code 1"},
		{"scontrol", bt.Answer{Stderr: "Job has already finished for job 7"}, "Job has already finished for job 7"},
	} {
		_, runner := bt.Answering(c.answer)
		complaints, err := New(runner, "").Do(t.Context(), backend.Step{Args: []string{c.program}})
		bt.Same(t, "error", err, nil)
		bt.Same(t, "complaints", strings.Join(complaints, "|"), c.want)
	}
}

func TestNodeShell(t *testing.T) {
	job := &model.Job{ID: "3_4", Hosts: "cn[01-02]"}
	here, _ := New(backend.Runner{}, "").NodeShell(job)
	bt.Same(t, "the job, and the way that remains", strings.Join(here[4:], " "), "3_4 ssh -t -- cn01")
	there, _ := New(backend.Runner{}, "east").NodeShell(job)
	bt.Same(t, "on another cluster", strings.Join(there, " "), "ssh -t -- cn01")
	_, err := New(backend.Runner{}, "").NodeShell(&model.Job{ID: "7"})
	bt.Says(t, err, "does not say which node")
}
