package diagnose

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

func job(id string, state model.State, cause model.Cause, edit func(*model.Job)) *model.Job {
	j := &model.Job{ID: id, Base: id, Scheduler: model.Slurm, User: "alice", Queue: "cpu", State: state, Cause: cause, CPUs: model.Some(1), Nodes: model.Some(1)}
	if edit != nil {
		edit(j)
	}
	return j
}

func waitsFor(ids string) func(*model.Job) {
	return func(j *model.Job) { j.Depends = model.Depends(ids) }
}

func task(index int, state model.State, why string) *model.Job {
	return job(fmt.Sprint("5_", index), state, model.BadExit, func(j *model.Job) { j.Base, j.Task, j.Shape, j.Why = "5", fmt.Sprint(index), model.Task, why })
}

func TestExplain(t *testing.T) {
	twoDays := []model.Queue{{Name: "cpu", Limits: []model.Limit{{Owner: "queue cpu", Resource: model.WallTime, Per: model.PerJob, Value: 2 * 86400}}}}
	badFolder := job("1", model.Errored, model.BadWorkDir, func(j *model.Job) { j.Path, j.Why = "/home/a/run", "can't chdir" })
	failed := job("1", model.Failed, model.BadExit, nil)
	parts := []*model.Job{task(4, model.Failed, "exit 2"), task(5, model.Completed, ""), task(9, model.Failed, "ran out of memory"), task(17, model.Failed, "exit 2"), task(18, model.Failed, "exit 2"), task(19, model.Failed, "exit 2")}
	whole, _ := model.Summarize(parts)
	for name, c := range map[string]struct {
		Case
		want []string
	}{
		"a broken limit behind Priority": {
			Case{Job: job("1", model.Pending, model.OthersAhead, func(j *model.Job) { j.Reason, j.Limit = "Priority", model.Some(120*time.Hour) }), Site: Site{Queues: twoDays}},
			[]string{"Will not start", "allows 2d per job, and this job asks for 5d", "--time=48:00:00", "fix: lower the time limit to 2d"},
		},
		"its place in line": {
			Case{Job: job("7", model.Pending, model.OthersAhead, func(j *model.Job) { j.Priority = 5 }), Rivals: []*model.Job{
				job("9", model.Pending, model.NoRoom, func(j *model.Job) { j.Priority = 6 }), job("7", model.Pending, model.OthersAhead, func(j *model.Job) { j.Priority = 5 }),
				job("2", model.Pending, model.StartsLater, func(j *model.Job) { j.Priority = 9 }),
			}},
			[]string{"number 2 of 2"},
		},
		"nodes that are reserved, not down": {
			Case{Job: job("1", model.Pending, model.NodesDown, nil), Site: Site{Queues: twoDays, Nodes: []model.Node{{State: model.NodeIdle, Queues: []string{"cpu"}}}}},
			[]string{"kept for other jobs"},
		},
		"a chain of dependencies": {
			Case{Job: job("3", model.Held, model.WaitsForJob, waitsFor("afterany:2")), Related: []*model.Job{badFolder, job("2", model.Held, model.WaitsForJob, waitsFor("afterany:1"))}},
			[]string{"waits for 2, which waits for 1, which is errored: can't chdir", "Fix or cancel job 1"},
		},
		"a circle of dependencies": {
			Case{Job: job("1", model.Pending, model.WaitsForJob, waitsFor("afterok:2")), Related: []*model.Job{job("2", model.Pending, model.WaitsForJob, waitsFor("afterok:1"))}},
			[]string{"Waiting"},
		},
		"a dead dependency beside a live one": {
			Case{Job: job("3", model.Errored, model.DeadDependency, waitsFor("afterok:1(failed),afterany:2(unfulfilled)"))},
			[]string{"fix: drop the dependency on job 1, keeping afterany:2", "will then run without"},
		},
		"a missing folder": {Case{Job: badFolder, Me: "alice", Path: &shell.PathReport{Fault: shell.PathMissing, Component: "/home/a"}}, []string{"/home/a does not exist"}},
		"a folder that only the node lacks": {
			Case{Job: badFolder, Me: "root", Contact: "help@example.org", Path: &shell.PathReport{Fault: shell.PathFine, Mount: "/home", MountType: "nfs4", InHome: true}},
			[]string{"mount /home, type nfs4", "scratch", "help@example.org", "ran as root"},
		},
		"out of memory": {
			Case{Job: job("1", model.Failed, model.OutOfMemory, func(j *model.Job) { j.Memory, j.PeakMemory = model.Some(4*model.GiB), model.Some(4*model.GiB) })},
			[]string{"asked for 4G", "--mem=8G"},
		},
		"a traceback":      {Case{Job: failed, Stderr: "Traceback (most recent call last):\nModuleNotFoundError: No module named 'numpy'\n"}, []string{"looks as if Python cannot find numpy"}},
		"CUDA":             {Case{Job: failed, Stderr: "torch.OutOfMemoryError: CUDA out of memory.\na\nb\nc\nd\n"}, []string{"the GPU ran out", "torch.OutOfMemoryError"}},
		"a command":        {Case{Job: failed, Stderr: "run.sh: line 3: samtools: command not found\n"}, []string{"samtools is not on the job's PATH"}},
		"quota":            {Case{Job: failed, Stderr: "cp: Disk quota exceeded\n"}, []string{"quota is full"}},
		"a crash":          {Case{Job: failed, Stderr: "Segmentation fault\n"}, []string{"crashed"}},
		"MPI":              {Case{Job: failed, Stderr: "MPI_ABORT was invoked on rank 3\n"}, []string{"one MPI rank"}},
		"tasks by cause":   {Case{Job: whole, Parts: parts}, []string{"4 tasks failed, exit 2: submit again with --array=4,17-19", "--array=9"}},
		"a vanished job":   {Case{Job: failed.Vanished()}, []string{"Unknown", "does not guess"}},
		"what it holds up": {Case{Job: badFolder, Related: []*model.Job{job("2", model.Held, model.WaitsForJob, waitsFor("afterany:1"))}}, []string{"blocks 1 job: 2"}},
	} {
		d := Explain(&c.Case)
		text := fmt.Sprint(d.Summary, d.Evidence, d.Log, d.Next)
		if d.Fix != nil {
			text += fmt.Sprintf("fix: %s, keeping %s %s", d.Fix.Title, d.Fix.Keep, d.Fix.Warning)
		}
		for _, want := range c.want {
			if !strings.Contains(text, want) || len(d.Next) == 0 {
				t.Errorf("%s: want %q and a next step in %s", name, want, text)
			}
		}
	}
}

func TestEveryJobThatNeedsAttentionGetsANextStep(t *testing.T) {
	for _, scheduler := range model.Schedulers() {
		for cause := range model.Vanished {
			for _, state := range []model.State{model.Errored, model.Pending, model.Held, model.Failed} {
				d := Explain(&Case{Job: job("1", state, cause, func(j *model.Job) { j.Scheduler = scheduler })})
				if len(d.Next) == 0 || strings.Contains(fmt.Sprint(d.Evidence, d.Next), "%!") {
					t.Errorf("%s, %s, cause %d: %q", scheduler, state, cause, d.Next)
				}
			}
		}
	}
}
