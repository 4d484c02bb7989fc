//go:build lab

package labtest

import (
	"strconv"
	"strings"
	"testing"

	"hpcq/internal/pick"
)

func TestOneKeyCancels(t *testing.T) {
	for _, job := range as(t, "alice").held("victim") {
		waiting := job.states()
		undone := job.on().press("x").sees("cancelling in").press("u").sees("was not cancelled")
		interrupted := job.on().press("x").sees("cancelling in").press(ctrlC).sees(job.id + " was not cancelled")
		interrupted.waitForExit()
		// By the time that a later countdown has run out, the one that was undone would have too.
		job.owner.held("marker")[0].on().press("x").sees(" cancelled")
		if job.states() != waiting {
			t.Fatalf("%s job %s is now %q", job.scheduler, job.id, job.states())
		}
		undone.press("x").sees(job.id + " cancelled")
		job.reaches("")
	}
}

func TestCancellingUnstartedTasksSparesRunningOnes(t *testing.T) {
	alice := as(t, "alice")
	for states, job := range map[[2]string]job{
		{"PD R", "R"}: alice.sbatch("-J", "spared", "-a", "1-50%1", "-o", "/dev/null", "--wrap", "sleep 600"),
		{"qw r", "r"}: alice.qsub("-N", "spared", "-t", "1-50", "-tc", "1", "/bin/sleep", "600"),
	} {
		job.reaches(states[0]).on().press(right).sees("49 tasks").press("jjx").sees("49 tasks, of alice?").press("y").sees(" cancelled", "!not cancelled")
		job.reaches(states[1])
	}
}

func TestARefusalShowsTheSchedulersWords(t *testing.T) {
	bob := as(t, "bob")
	alices, bobs := as(t, "alice").held("mixed"), bob.held("mixed")
	bob.screen("-a", "mixed_").sees("4 rows").press("*x").sees("4 jobs of alice, bob?").press("y").sees("2 of 4 cancelled", "permission denied", "necessary privileges")
	for i := range alices {
		if bobs[i].reaches(""); alices[i].states() == "" {
			t.Errorf("alice's %s job is gone", alices[i].scheduler)
		}
	}
}

func TestHoldReleaseAndRequeue(t *testing.T) {
	alice := as(t, "alice")
	for _, job := range []job{alice.sbatch("-J", "paused", "-b", "now+1hour", "--wrap", "true"), alice.qsub("-N", "paused", "-q", "low.q", "/bin/true")} {
		job.hpcq("release").exits(1, "not held")
		job.hpcq("hold").exits(0, job.id+" held")
		job.on().sees("held paused").press("p").sees(job.id+" released", "pending paused")
	}
	for _, array := range []job{alice.sbatch("-J", "paused", "-a", "1-9:2%1", "-o", "/dev/null", "--wrap", "sleep 600").reaches("PD R"), alice.qsub("-N", "paused", "-t", "1-9:2", "-tc", "1", "/bin/sleep", "600").reaches("qw r")} {
		array.hpcq("hold", "--yes").exits(0, " held")
		array.hpcq("why").exits(0, "1 running, 4 held")
		array.hpcq("release", "--yes").exits(0, " released")
		array.hpcq("cancel", "--yes").exits(0, array.id+" cancelled")
	}
	alice.sbatch("-J", "again", "-o", "/dev/null", "--wrap", "sleep 600").reaches("R").hpcq("requeue", "--yes").exits(0, "requeued")
	alice.qsub("-N", "once", "/bin/sleep", "600").reaches("r").hpcq("requeue", "--yes").exits(1, "not requeued")
}

func TestFixes(t *testing.T) {
	alice := as(t, "alice")
	alice.sbatch("-J", "overlong", "-t", "5-00:00:00", "-o", "/dev/null", "--wrap", "sleep 600").
		on().sees("errored overlong").press("f").sees("$ scontrol update", "TimeLimit=48:00:00").press("y").sees(" fixed", "!errored overlong")

	noGPU := alice.sbatch("-J", "gpuless", "-p", "gpu", "-t", "1", "-o", "/dev/null", "--wrap", "true")
	noGPU.on().sees("errored gpuless").press("f").sees("Gres=gpu:1").press("y").sees(" fixed", "!errored gpuless")

	failing, live := alice.sbatch("-J", "input", "-o", "/dev/null", "--wrap", "exit 1"), alice.held("live")[0]
	orphan := alice.sbatch("-J", "orphan", "-d", "afterok:"+failing.id+",afterany:"+live.id, "--wrap", "true")
	orphan.on().sees("errored orphan").press("f").sees("will then run without", "Dependency=afterany:"+live.id).press("y").sees(" fixed", "pending orphan", "waits for "+live.id)

	folder := scratch(t)
	lost := alice.qsub("-N", "lost", "-wd", "/no/such/dir", "/bin/true").reaches("Eqw")
	behind := alice.qsub("-N", "behind", "-hold_jid", lost.id, "-wd", folder, "/bin/true")
	lost.on().press("f").sees("New working directory").press(folder+enter).sees("$ qalter -wd "+folder, "$ qmod -cj").press("y").sees(" fixed")
	behind.hpcq("wait", "--timeout", "3m").exits(0, "1 completed")
}

func TestWait(t *testing.T) {
	alice := as(t, "alice")
	for code, jobs := range map[int][]job{
		0: {alice.sbatch("-J", "w", "-o", "/dev/null", "--wrap", "sleep 2"), alice.qsub("-N", "w", "-o", "/dev/null", "-e", "/dev/null", "/bin/sleep", "2")},
		3: {alice.sbatch("-J", "w", "-o", "/dev/null", "--wrap", "sleep 2; false"), alice.qsub("-N", "w", "-o", "/dev/null", "-e", "/dev/null", "sleep 2; false")},
		4: alice.held("w"),
	} {
		for _, job := range jobs {
			t.Run(job.scheduler+strconv.Itoa(code), func(t *testing.T) {
				t.Parallel()
				job.owner.t = t
				job.hpcq("wait", "--timeout", pick.If(code == 4, "2s", "3m")).exits(code, map[int]string{0: "1 completed", 3: "failed: exit 1", 4: "timed out"}[code])
			})
		}
	}
	alice.seeded("gridengine", "feat5_stop_long_name").hpcq("wait").exits(3, "can't chdir")
}

func TestTwoThousandJobsAreCancelledInOneStep(t *testing.T) {
	root, log := as(t, "root"), scratch(t)+"/log"
	others := func() string { return root.sh(`squeue -h -o '%i %j' | grep -v sample_ | sort`) }
	before := others()
	flood := root.command("bash", "-c", `"$0" flood 2000`, labScript)
	flood.Dir = "."
	must(t, flood.Run())
	root.screen("cancel", "-a", "--filter", "sample_ cluster:slurm", "--debug-log", log).sees("Cancel 2000 jobs of alice, bob, carol?").press("y" + enter).waitForExit()
	left := root.sh(`squeue -h -o %j | grep -c sample_ || true`)
	if commands := countIn(log, "\n"); commands >= 10 || left != "0" || others() != before {
		t.Errorf("%d commands left %s, and the others went from\n%s\nto\n%s", commands, left, before, others())
	}
	t.Log(strings.TrimSpace(root.sh(`cut -c 1-120 "$1"`, log)))
}
