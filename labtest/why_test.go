//go:build lab

package labtest

import (
	"os"
	"strings"
	"testing"
)

func TestEachSeededJobGetsItsCause(t *testing.T) {
	alice, bob := as(t, "alice"), as(t, "bob")
	// The two that failed may have left the queue by now.
	ended := func(name string) job {
		return job{alice, "slurm", alice.sh(`sacct -nX --name "$1" -o JobID | tail -n 1`, name), name}
	}
	first := bob.seeded("slurm", "first")
	for _, c := range []struct {
		job  job
		want string
	}{
		{alice.seeded("slurm", "no-gpu-asked"), "requires at least 1 GPU per job, and this job asks for none"},
		{alice.seeded("slurm", "too-long"), "allows 2d per job, and this job asks for 5d"},
		{alice.seeded("slurm", "held"), "held by its owner"},
		{alice.seeded("slurm", "later"), "set to start no sooner than"},
		{ended("bad-output"), "/no does not exist"},
		{ended("stage1"), "│ ModuleNotFoundError: numpy"},
		{alice.seeded("slurm", "stage2"), "which failed: exit 3"},
		{bob.seeded("slurm", "second"),
			"QOS onejob allows 1 running job per user, and job " + first.id + " is using it"},
		{bob.seeded("slurm", "down-nodes"), "cn[01-06] down: power supply"},
		{bob.seeded("slurm", "four-gpus"), "needs 4 GPUs on a node, and the most free on any in queue gpu is 2"},
		{as(t, "carol").seeded("slurm", "coupled"), "until the hold is released"},
		{alice.seeded("gridengine", "feat5_stop_long_name"), "It blocks 1 job"},
		{alice.seeded("gridengine", "feat3_film"), "which is errored: can't chdir to /no/such/dir"},
		{alice.seeded("gridengine", "bad_output"), "/root is not writable"},
		{bob.seeded("gridengine", "disabled_queue"), "queue low.q is disabled"},
		{bob.seeded("gridengine", "held"), "until the hold is released"},
	} {
		c.job.hpcq("why").exits(0, c.want, "\n→ ")
	}
}

func TestThreeKindsOfBadFolder(t *testing.T) {
	alice, folder := as(t, "alice"), scratch(t)
	must(t, os.Mkdir(folder+"/locked", 0o755))
	fail := func(name string) job {
		return alice.sbatch("-J", name, "-o", folder+"/"+name+"/out", "--wrap", "true").reaches("")
	}
	fail("missing").hpcq("why").exits(0, folder+"/missing does not exist")
	fail("locked").hpcq("why").exits(0, folder+"/locked is not writable by alice")
	// A folder that appears afterwards is what one that only the node lacks looks like.
	unseen := fail("unseen")
	alice.sh(`mkdir "$1/unseen"`, folder)
	unseen.hpcq("why").exits(0, "is fine (mount /", "the compute node does not see it", "send this to")
	as(t, "bob").hpcq("why", "--scheduler", "slurm", unseen.id).exits(0, "ran as bob")
}

func TestAnArraysFailedTasks(t *testing.T) {
	const threeFail = `case $SLURM_ARRAY_TASK_ID in 2|5|6) exit 9;; esac`
	array := as(t, "alice").sbatch("-J", "some", "-a", "1-8", "-o", "/dev/null", "--wrap", threeFail)
	array.hpcq("wait").exits(3, "3 failed, 5 completed")
	array.hpcq("why").exits(0, "Tasks 2,5-6: exit 9", "/dev/null is a pipe or device")
}

func TestATimeoutIsToldFromACancel(t *testing.T) {
	t.Parallel() // Slurm's shortest time limit is a minute
	alice := as(t, "alice")
	sleep := func(options ...string) job {
		return alice.qsub(append(options, "-N", "z", "-o", "/dev/null", "-e", "/dev/null", "/bin/sleep", "600")...)
	}
	timeouts := []job{
		sleep("-l", "h_rt=3"),
		alice.sbatch("-J", "z", "-t", "1", "-o", "/dev/null", "--wrap", "sleep 600"),
	}
	running := []job{
		sleep().reaches("r"),
		alice.sbatch("-J", "z", "-o", "/dev/null", "--wrap", "sleep 600").reaches("R"),
	}
	whySays := func(j job, phrase string) func() bool {
		return func() bool { return strings.Contains(j.hpcq("why").stdout, phrase) }
	}
	for _, job := range running {
		job.hpcq("cancel").exits(0)
		eventually(t, "it is seen to be cancelled", whySays(job, "\nCancelled"))
	}
	for _, job := range timeouts {
		eventually(t, "it is seen to have timed out", whySays(job, "ran out of time"))
		alice.hpcq("history", "--scheduler", job.scheduler, "--since", "10m").exits(0, "ran out of time", "cancelled")
	}
}

func TestOutputScriptPagerAndShell(t *testing.T) {
	alice := as(t, "alice", "PAGER="+script(t, "echo paging $1; read _"))
	train := alice.seeded("slurm", "train")
	train.hpcq("logs").exits(0, "epoch 1\n")
	alice.hpcq("logs", "--scheduler", "slurm", alice.seeded("slurm", "sweep").id+"_2").exits(0)
	screen := train.on().press(enter).sees("It has used")
	screen.press("\t").sees("Stdout /home/alice/slurm-" + train.id + ".out")
	screen.press("\t").sees("following", "epoch ").press("\t").sees("echo epoch")
	screen.strike("e").sees("paging /home/alice/slurm-").press(enter).sees("[Script]")
	screen.strike("t").sees("!hpcq 1 Jobs", "$")
	screen.press("echo in job $SLURM_JOB_ID.\r").sees("in job " + train.id + ".")
	screen.press("exit\r").sees("[Script]")

	short := alice.sbatch("-J", "short", "-o", scratch(t)+"/%x.%j", "--wrap", "echo first; sleep 3; echo last")
	short.hpcq("logs", "-f").exits(0, "first\nlast\n")
}
