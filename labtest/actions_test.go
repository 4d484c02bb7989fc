//go:build lab

package labtest

import (
	"strconv"
	"strings"
	"testing"
)

func TestOneKeyCancels(t *testing.T) {
	for _, job := range as(t, "alice").held("victim") {
		waiting := job.states()
		undone := job.on().strike("x").sees("cancelling in").press("u").sees("was not cancelled")
		interrupted := job.on().strike("x").sees("cancelling in").press(ctrlC).sees(job.id + " was not cancelled")
		interrupted.WaitForExit()
		// By the time that a later countdown has run out, the one that was undone would have too.
		job.owner.held("marker")[0].on().strike("x").sees(" cancelled")
		if job.states() != waiting {
			t.Fatalf("%s job %s is now %q", job.scheduler, job.id, job.states())
		}
		undone.strike("x").sees(job.id + " cancelled")
		job.reaches("")
	}
}

func TestCancellingUnstartedTasksSparesRunningOnes(t *testing.T) {
	alice := as(t, "alice")
	for _, c := range []struct {
		array         job
		before, after string
	}{
		{alice.sbatch("-J", "spared", "-a", "1-50%1", "-o", "/dev/null", "--wrap", "sleep 600"), "PD R", "R"},
		{alice.qsub("-N", "spared", "-t", "1-50", "-tc", "1", "/bin/sleep", "600"), "qw r", "r"},
	} {
		screen := c.array.reaches(c.before).on()
		screen.press(right).sees("49 tasks")
		screen.strike("jjx").sees("49 tasks, of alice?")
		screen.strike("y").sees(" cancelled", "!not cancelled")
		c.array.reaches(c.after)
	}
}

func TestARefusalShowsTheSchedulersWords(t *testing.T) {
	bob := as(t, "bob")
	alices := as(t, "alice").held("mixed")
	bobs := bob.held("mixed")
	screen := bob.screen("-a", "mixed_").sees("4 rows")
	screen.strike("*x").sees("4 jobs of alice, bob?")
	screen.strike("y").sees("2 of 4 cancelled", "permission denied", "necessary privileges")
	for i := range alices {
		bobs[i].reaches("")
		if alices[i].states() == "" {
			t.Errorf("alice's %s job is gone", alices[i].scheduler)
		}
	}
}

func TestHoldReleaseAndRequeue(t *testing.T) {
	alice := as(t, "alice")
	for _, job := range []job{
		alice.sbatch("-J", "paused", "-b", "now+1hour", "--wrap", "true"),
		alice.qsub("-N", "paused", "-q", "low.q", "/bin/true"),
	} {
		job.hpcq("release").exits(1, "not held")
		job.hpcq("hold").exits(0, job.id+" held")
		job.on().sees("held paused").strike("p").sees(job.id+" released", "pending paused")
	}
	for _, array := range []job{
		alice.sbatch("-J", "paused", "-a", "1-9:2%1", "-o", "/dev/null", "--wrap", "sleep 600").reaches("PD R"),
		alice.qsub("-N", "paused", "-t", "1-9:2", "-tc", "1", "/bin/sleep", "600").reaches("qw r"),
	} {
		array.hpcq("hold", "--yes").exits(0, " held")
		array.hpcq("why").exits(0, "1 running, 4 held")
		array.hpcq("release", "--yes").exits(0, " released")
		array.hpcq("cancel", "--yes").exits(0, array.id+" cancelled")
	}
	again := alice.sbatch("-J", "again", "-o", "/dev/null", "--wrap", "sleep 600").reaches("R")
	again.hpcq("requeue", "--yes").exits(0, "requeued")
	once := alice.qsub("-N", "once", "/bin/sleep", "600").reaches("r")
	once.hpcq("requeue", "--yes").exits(1, "not requeued")
}

func TestFixes(t *testing.T) {
	alice := as(t, "alice")
	overlong := alice.sbatch("-J", "overlong", "-t", "5-00:00:00", "-o", "/dev/null", "--wrap", "sleep 600")
	screen := overlong.on().sees("errored overlong")
	screen.strike("f").sees("$ scontrol update", "TimeLimit=48:00:00")
	screen.strike("y").sees(" fixed", "!errored overlong")

	noGPU := alice.sbatch("-J", "gpuless", "-p", "gpu", "-t", "1", "-o", "/dev/null", "--wrap", "true")
	screen = noGPU.on().sees("errored gpuless")
	screen.strike("f").sees("Gres=gpu:1")
	screen.strike("y").sees(" fixed", "!errored gpuless")

	failing := alice.sbatch("-J", "input", "-o", "/dev/null", "--wrap", "exit 1")
	live := alice.sbatch("-J", "live", "-b", "now+1hour", "--wrap", "true")
	orphan := alice.sbatch("-J", "orphan", "-d", "afterok:"+failing.id+",afterany:"+live.id, "--wrap", "true")
	screen = orphan.on().sees("errored orphan")
	screen.strike("f").sees("will then run without", "Dependency=afterany:"+live.id)
	screen.strike("y").sees(" fixed", "pending orphan", "waits for "+live.id)

	folder := scratch(t)
	lost := alice.qsub("-N", "lost", "-wd", "/no/such/dir", "/bin/true").reaches("Eqw")
	behind := alice.qsub("-N", "behind", "-hold_jid", lost.id, "-wd", folder, "/bin/true")
	screen = lost.on()
	screen.strike("f").sees("New working directory")
	screen.press(folder+enter).sees("$ qalter -wd "+folder, "$ qmod -cj")
	screen.strike("y").sees(" fixed")
	behind.hpcq("wait", "--timeout", "3m").exits(0, "1 completed")
}

func TestWait(t *testing.T) {
	alice := as(t, "alice")
	completing := []job{
		alice.sbatch("-J", "w", "-o", "/dev/null", "--wrap", "sleep 2"),
		alice.qsub("-N", "w", "-o", "/dev/null", "-e", "/dev/null", "/bin/sleep", "2"),
	}
	failing := []job{
		alice.sbatch("-J", "w", "-o", "/dev/null", "--wrap", "sleep 2; false"),
		alice.qsub("-N", "w", "-o", "/dev/null", "-e", "/dev/null", "sleep 2; false"),
	}
	for _, c := range []struct {
		jobs    []job
		timeout string
		exit    int
		says    string
	}{
		{completing, "3m", 0, "1 completed"},
		{failing, "3m", 3, "failed: exit 1"},
		{alice.held("w"), "2s", 4, "timed out"},
	} {
		for _, job := range c.jobs {
			t.Run(job.scheduler+strconv.Itoa(c.exit), func(t *testing.T) {
				t.Parallel()
				job.owner.t = t
				job.hpcq("wait", "--timeout", c.timeout).exits(c.exit, c.says)
			})
		}
	}
	alice.seeded("gridengine", "feat5_stop_long_name").hpcq("wait").exits(3, "can't chdir")
}

func TestTwoThousandJobsAreCancelledInAFewCommands(t *testing.T) {
	root := as(t, "root")
	log := scratch(t) + "/log"
	others := func() string { return root.sh(`squeue -h -o '%i %j' | grep -v sample_ | sort`) }
	before := others()
	flood(t, 2000)
	screen := root.screen("cancel", "-a", "--filter", "sample_ cluster:slurm", "--debug-log", log)
	screen.sees("Cancel 2000 jobs of alice, bob, carol?").press("y" + enter).WaitForExit()
	left := root.sh(`squeue -h -o %j | grep -c sample_ || true`)
	// Each thousand is listed, cancelled and listed again. The rest finds the jobs, and what waits for them.
	const mostCommands = 2*3 + 6
	if commands := countIn(log, "\n"); commands > mostCommands || left != "0" || others() != before {
		t.Errorf("%d commands left %s, and the others went from\n%s\nto\n%s", commands, left, before, others())
	}
	t.Log(strings.TrimSpace(root.sh(`cut -c 1-120 "$1"`, log)))
}
