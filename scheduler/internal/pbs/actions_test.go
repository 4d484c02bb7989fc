package pbs

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

var (
	cancel    = model.Change{Action: model.Cancel}
	hold      = model.Change{Action: model.Hold}
	release   = model.Change{Action: model.Release}
	requeue   = model.Change{Action: model.Requeue}
	lowerTime = model.Change{Action: model.LowerTime, Limit: 2 * time.Hour}
)

func TestPlans(t *testing.T) {
	const unchangeable = "refused: hpcq cannot make this change in PBS"
	cases := []bt.PlanCase{
		{Change: cancel, IDs: "7.s", Want: "qdel 7.s"},
		{Change: cancel, IDs: "3[4].s", Want: "qdel 3[4].s"},
		{Change: cancel, IDs: "3[5-9].s", Want: "qdel 3[5-9].s"},
		{Change: cancel, IDs: "3[1,5-9].s!", Want: "qdel 3[1].s; qdel 3[5-9].s"},
		{Change: cancel, IDs: "3[4].s 7.s 8.s 5[1].s* 9.s", Want: "qdel 3[4].s; qdel 7.s 8.s; qdel 5[].s; qdel 9.s"},
		{Change: cancel, IDs: "3[1,3,5,7].s", Want: "qdel 3[1-7:2].s"},
		{Change: cancel, IDs: "3[1,3,6,9,12-13].s", Want: "qdel 3[1].s; qdel 3[3-9:3].s; qdel 3[12-13].s"},
		{Change: cancel, IDs: "3[5,3,1].s", Want: "qdel 3[5].s; qdel 3[3].s; qdel 3[1].s"},
		{Change: model.Change{Action: model.Suspend}, IDs: "3[4].s 7.s", Want: "qsig -s suspend 3[4].s 7.s"},
		{Change: model.Change{Action: model.Resume}, IDs: "7.s", Want: "qsig -s resume 7.s"},
		{Change: requeue, IDs: "3[4].s 7.s", Want: "qrerun 3[4].s 7.s"},
		{Change: hold, IDs: "3[1-2].s 3[5-9].s", Want: "qhold 3[].s"},
		{Change: cancel, IDs: "3[4].s*", Want: "qdel 3[].s"},
		{Change: cancel, IDs: "7.s 8.s", Want: "qdel 7.s 8.s"},
		{Change: model.Change{Action: model.ClearError}, IDs: "7.s", Want: unchangeable},
		{Change: model.Change{Action: model.AddGPUs, GPUs: 1}, IDs: "7.s", Want: unchangeable},
		{Change: model.Change{Action: model.DropDependency}, IDs: "7.s", Want: unchangeable},
	}
	names := map[string]string{"7.s": "7.s", "3[5-9].s": "3[].s", "3[4].s*": "3[].s", "7.s 8.s": "7.s 8.s"}
	for change, command := range map[model.Change]string{
		hold: "qhold", release: "qrls", lowerTime: "qalter -l walltime=02:00:00",
	} {
		for ids, name := range names {
			cases = append(cases, bt.PlanCase{Change: change, IDs: ids, Want: command + " " + name})
		}
		for _, ids := range []string{"3[4].s", "3[5-9].s!"} {
			cases = append(cases, bt.PlanCase{Change: change, IDs: ids, Want: "refused: PBS cannot"})
		}
	}
	bt.CheckPlans(t, New(backend.Runner{}, model.PBS), Kind, cases)
}

func TestTorqueTakesARangeAsAFlag(t *testing.T) {
	bt.CheckPlans(t, New(backend.Runner{}, model.Torque), TorqueKind, []bt.PlanCase{
		{Change: cancel, IDs: "7.s", Want: "qdel 7.s"},
		{Change: cancel, IDs: "3[4].s", Want: "qdel 3[4].s"},
		{Change: cancel, IDs: "3[4].s*", Want: "qdel 3[].s"},
		{Change: cancel, IDs: "7.s 3[1,5-9].s", Want: "qdel 7.s; qdel -t 1,5-9 3[].s"},
		{Change: hold, IDs: "3[5-9].s", Want: "qhold -t 5-9 3[].s"},
		{Change: release, IDs: "3[5-9].s!", Want: "qrls -t 5-9 3[].s"},
		{Change: requeue, IDs: "3[5-9].s!", Want: "qrerun 3[5-9].s"},
		{Change: lowerTime, IDs: "3[5-9].s", Want: "qalter -l walltime=02:00:00 3[].s"},
	})
}

func TestAnyOutputIsAComplaint(t *testing.T) {
	for program, want := range map[string]string{
		"qdel":   "Unauthorized Request 7.s",
		"qrerun": "Unauthorized Request 7.s (only an operator may requeue a job here)",
	} {
		_, b := answering(model.PBS, bt.Answer{Stderr: "Unauthorized Request 7.s\n", Exit: 159})
		complaints, _ := b.Do(t.Context(), backend.Step{Args: []string{program}})
		bt.Same(t, program, strings.Join(complaints, "|"), want)
	}
}

func TestADependentThatTheSameQdelDeletedIsNoComplaint(t *testing.T) {
	jobs := []*model.Job{bt.Job(t, Kind, "8.s"), bt.Job(t, Kind, "7.s")}
	jobs[0].Depends = "afterok:7.s"
	said := bt.Answer{Stderr: "qdel: Job has finished 8.s\nqdel: Unknown Job Id 7.s\n", Exit: 35}
	_, b := answering(model.PBS, said)
	complaints, _ := b.Do(t.Context(), backend.Step{Args: []string{"qdel"}, Jobs: jobs})
	bt.Same(t, "complaints", strings.Join(complaints, "|"), "qdel: Unknown Job Id 7.s")
}
