package diagnose

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
	"hpcq/scheduler/internal/shell"
)

func newJob(id string, state model.State, cause model.Cause) *model.Job {
	return &model.Job{
		ID: id, Base: id, Scheduler: model.Slurm, User: "alice", Queue: "cpu",
		State: state, Cause: cause, CPUs: model.Some(1), Nodes: model.Some(1),
	}
}

func dependent(id string, depends model.Depends) *model.Job {
	job := newJob(id, model.Held, model.WaitsForJob)
	job.Depends = depends
	return job
}

func inBadFolder() *model.Job {
	job := newJob("1", model.Errored, model.BadWorkDir)
	job.Path = "/home/a/run"
	job.Why = "can't chdir"
	return job
}

func twoDayQueue() []model.Queue {
	limit := model.Limit{Owner: "queue cpu", Resource: model.WallTime, Per: model.PerJob, Value: 2 * 86400}
	return []model.Queue{{Name: "cpu", Limits: []model.Limit{limit}}}
}

func idleNode(cpus int, memory model.Bytes) model.Node {
	return model.Node{
		State: model.NodeIdle, Queues: []string{"cpu"},
		CPUs: model.Some(cpus), CPUsUsed: model.Some(0),
		Memory: model.Some(memory), MemoryUsed: model.Some[model.Bytes](0),
	}
}

// onSite is a case that is judged by the rules of a site with a two-day queue and two idle nodes.
func onSite(job *model.Job, limits []model.Limit, related ...*model.Job) Case {
	nodes := []model.Node{idleNode(64, 8*model.GiB), idleNode(8, 64*model.GiB)}
	facts := judge.Facts{Book: rules.Plain{QueueList: twoDayQueue(), Nodes: nodes, Limits: limits}, Jobs: related}
	for _, known := range append(related, job) {
		facts.Entries = append(facts.Entries, rules.EntryOf(known))
	}
	return Case{Job: job, Related: related, Judge: judge.New(facts)}
}

// wantSaid checks that the diagnosis has a next step, and each of the phrases.
func wantSaid(t *testing.T, c Case, phrases ...string) {
	t.Helper()
	diagnosis := Explain(&c)
	text := fmt.Sprint(diagnosis.Summary, diagnosis.Evidence, diagnosis.Log, diagnosis.Next)
	if fix := diagnosis.Fix; fix != nil {
		text += fmt.Sprintf("fix: %s, keeping %s %s", fix.Title, fix.Keep, fix.Warning)
	}
	if len(diagnosis.Next) == 0 {
		t.Errorf("no next step in %s", text)
	}
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("want %q in %s", phrase, text)
		}
	}
}

func TestABrokenLimitIsFoundBehindPriority(t *testing.T) {
	job := newJob("1", model.Pending, model.OthersAhead)
	job.Reason = "Priority"
	job.Limit = model.Some(120 * time.Hour)
	wantSaid(t, onSite(job, nil),
		"Will not start", "allows 2d per job, and this job asks for 5d",
		"--time=48:00:00", "fix: lower the time limit to 2d")
}

func TestAJobThatNoLongerFitsIsToldThatItOnceDid(t *testing.T) {
	requeued := Case{Job: newJob("1", model.Errored, model.NeverFits), Detail: model.Detail{Restarts: 1}}
	wantSaid(t, requeued, "Will not start", "may have failed or gone since")
}

func TestAFixIsOfferedOnlyIfTheJobWouldThenStart(t *testing.T) {
	held := newJob("1", model.Held, model.UserHold)
	wantSaid(t, onSite(held, nil), "fix: release the hold")
	for what, c := range map[string]Case{
		"with no rules": {Job: held},
		"too long as well": func() Case {
			tooLong := *held
			tooLong.Limit = model.Some(120 * time.Hour)
			return onSite(&tooLong, nil)
		}(),
		"for a job that would start": onSite(newJob("1", model.Pending, model.OthersAhead), nil),
	} {
		if fix := Explain(&c).Fix; fix != nil {
			t.Errorf("%s: offered to %s", what, fix.Title)
		}
	}
}

func TestNothingToDoIsSaidOnlyOnEvidence(t *testing.T) {
	for cause := range model.UnknownReason + 1 {
		blind := Case{Job: newJob("1", model.Pending, cause), Judge: judge.New(judge.Facts{})}
		diagnosis := Explain(&blind)
		if diagnosis.Outlook == model.Starts || strings.Contains(diagnosis.Next[0], "Nothing") {
			t.Errorf("cause %d: %s, %q", cause, diagnosis.Outlook, diagnosis.Next)
		}
	}
	wantSaid(t, onSite(newJob("1", model.Pending, model.OthersAhead), nil), "Nothing to do")
}

func TestOnlyJobsThatWaitForRoomAreInLine(t *testing.T) {
	pending := func(id string, cause model.Cause, priority float64) *model.Job {
		job := newJob(id, model.Pending, cause)
		job.Priority = priority
		return job
	}
	job := pending("7", model.OthersAhead, 5)
	rivals := []*model.Job{pending("9", model.NoRoom, 6), job, pending("2", model.StartsLater, 9)}
	wantSaid(t, Case{Job: job, Rivals: rivals}, "number 2 of 2")
}

func TestABudgetIsToldByItsKindAndNotItsWords(t *testing.T) {
	job := newJob("1", model.Pending, model.UsageLimit)
	job.Why = "at the limit of account budget"
	wantSaid(t, Case{Job: job}, "when enough other jobs end")

	job.Why = "out of hours"
	job.LimitKind = model.BudgetLimit
	wantSaid(t, Case{Job: job}, "If the budget is spent")
}

func TestALimitIsNamedWithTheJobsThatUseItUp(t *testing.T) {
	elsewhere := newJob("2", model.Running, model.NoCause)
	elsewhere.Queue = "gpu"
	one := model.Limit{Owner: "queue cpu", Queue: "cpu", Resource: model.RunningJobs, Per: model.PerUser, Value: 1}
	job := newJob("1", model.Pending, model.UsageLimit)
	wantSaid(t, onSite(job, []model.Limit{one}, elsewhere, newJob("3", model.Running, model.NoCause)),
		"Waiting: queue cpu allows 1 running job per user, and job 3 is using it", "Cancel one that you do not need")
}

func TestAChainOfDependenciesIsFollowedToItsRoot(t *testing.T) {
	related := []*model.Job{inBadFolder(), dependent("2", "afterany:1")}
	wantSaid(t, Case{Job: dependent("3", "afterany:2"), Related: related},
		"waits for 2, which waits for 1, which is errored: can't chdir", "Fix or cancel job 1")
}

func TestACircleOfDependenciesEnds(t *testing.T) {
	related := []*model.Job{dependent("2", "afterok:1")}
	job := dependent("1", "afterok:2")
	wantSaid(t, Case{Job: job, Related: append(related, job)}, "Look at job 2 first")
}

func TestDroppingADeadDependencyKeepsTheOthers(t *testing.T) {
	for depends, kept := range map[model.Depends]string{
		"afterok:1(failed),afterany:2(unfulfilled)": "afterany:2",
		"afterok:1(failed),afterok:2,afterok:4":     "afterok:2,afterok:4",
		"afterok:1(failed)?afterok:2?afterok:4":     "afterok:2?afterok:4",
	} {
		job := newJob("3", model.Errored, model.DeadDependency)
		job.Depends = depends
		wantSaid(t, onSite(job, nil), "fix: drop the dependency on job 1, keeping "+kept, "will then run without")
	}
}

func TestAStuckJobNamesWhatItBlocks(t *testing.T) {
	wantSaid(t, Case{Job: inBadFolder(), Related: []*model.Job{dependent("2", "afterany:1")}}, "blocks 1 job: 2")
}

func TestAMissingFolderIsNamed(t *testing.T) {
	missing := &shell.PathReport{Fault: shell.PathMissing, Component: "/home/a"}
	wantSaid(t, Case{Job: inBadFolder(), Me: "alice", Path: missing}, "/home/a does not exist")
}

func TestAFolderThatOnlyTheNodeLacksGoesToSupport(t *testing.T) {
	fine := &shell.PathReport{Fault: shell.PathFine, Mount: "/home", MountType: "nfs4", InHome: true}
	wantSaid(t, Case{Job: inBadFolder(), Me: "root", Contact: "help@example.org", Path: fine},
		"mount /home, type nfs4", "scratch", "help@example.org", "ran as root")
}

func TestMoreMemoryIsAskedForInTheSchedulersWay(t *testing.T) {
	for scheduler, flag := range map[model.Scheduler]string{model.Slurm: "--mem=8G", model.GridEngine: "-l h_vmem=2G"} {
		job := newJob("1", model.Failed, model.OutOfMemory)
		job.Scheduler = scheduler
		job.CPUs = model.Some(4)
		job.Memory = model.Some(4 * model.GiB)
		job.PeakMemory = job.Memory
		wantSaid(t, Case{Job: job}, "asked for 4G", flag)
	}
}

func TestTheErrorOutputGivesAwayTheCause(t *testing.T) {
	const traceback = "Traceback (most recent call last):\n"
	for _, c := range []struct{ stderr, want string }{
		{stderr: traceback + "ModuleNotFoundError: No module named 'numpy'\n", want: "Python cannot find numpy"},
		{stderr: "torch.OutOfMemoryError: CUDA out of memory.\n", want: "the GPU ran out"},
		{stderr: "torch.OutOfMemoryError: CUDA out of memory.\na\nb\nc\nd\n", want: "torch.OutOfMemoryError"},
		{stderr: "run.sh: line 3: samtools: command not found\n", want: "samtools is not on the job's PATH"},
		{stderr: "cp: Disk quota exceeded\n", want: "quota is full"},
		{stderr: "Segmentation fault\n", want: "crashed"},
		{stderr: "MPI_ABORT was invoked on rank 3\n", want: "one MPI rank"},
	} {
		wantSaid(t, Case{Job: newJob("1", model.Failed, model.BadExit), Stderr: c.stderr}, "It looks as if", c.want)
	}
}

func TestFailedTasksAreGroupedByReason(t *testing.T) {
	task := func(index int, state model.State, why string) *model.Job {
		job := newJob(fmt.Sprint("5_", index), state, model.BadExit)
		job.Base = "5"
		job.Task = strconv.Itoa(index)
		job.Shape = model.Task
		job.Why = why
		return job
	}
	parts := []*model.Job{
		task(4, model.Failed, "exit 2"),
		task(5, model.Completed, ""),
		task(9, model.Failed, "ran out of memory"),
		task(17, model.Failed, "exit 2"),
		task(18, model.Failed, "exit 2"),
		task(19, model.Failed, "exit 2"),
	}
	whole, _ := model.Summarize(parts)
	wantSaid(t, Case{Job: whole, Parts: parts},
		"To run the 5 failed tasks again, submit with --array=4,9,17-19")

	whole.Scheduler = model.GridEngine
	wantSaid(t, Case{Job: whole, Parts: parts}, "submit with -t 4, then -t 9, then -t 17-19")
}

func TestWhatIsNotKnownIsSaid(t *testing.T) {
	vanished := newJob("1", model.Running, model.NoCause).Vanished()
	gaps := []Gap{{Subject: "the accounting records", Err: errors.New("timed out")}}
	wantSaid(t, Case{Job: vanished, Gaps: gaps},
		"Unknown", "does not guess", "Could not check the accounting records: timed out")
}

func TestEveryJobThatNeedsAttentionGetsANextStep(t *testing.T) {
	for _, scheduler := range model.Schedulers() {
		for cause := range model.Vanished {
			for _, state := range []model.State{model.Errored, model.Pending, model.Held, model.Failed} {
				job := newJob("1", state, cause)
				job.Scheduler = scheduler
				diagnosis := Explain(&Case{Job: job})
				misformatted := strings.Contains(fmt.Sprint(diagnosis.Evidence, diagnosis.Next), "%!")
				if len(diagnosis.Next) == 0 || misformatted {
					t.Errorf("%s, %s, cause %d: %q", scheduler, state, cause, diagnosis.Next)
				}
			}
		}
	}
}

func TestRulesThatWereReadAreNotSaidToBeUnseen(t *testing.T) {
	c := onSite(newJob("1", model.Pending, model.NoCause), nil)
	c.Job = newJob("2", model.Pending, model.NoCause)
	wantSaid(t, c, "cannot see what the job asks for")
}

func TestGridEnginesWordForNoFaultOfItsOwnIsExplained(t *testing.T) {
	job := newJob("1", model.Failed, model.NoCause)
	job.Scheduler, job.RawState = model.GridEngine, "failed:0"
	if got := Explain(&Case{Job: job}).Source; got != "Grid Engine: failed:0 (the scheduler itself met no fault)" {
		t.Errorf("got %q", got)
	}
}
