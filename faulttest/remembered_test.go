package faulttest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hpcq/internal/await"
)

const oldRows = "old rows, from"

// remember opens the screen once, which leaves threeJobs in the cache.
func (c *cluster) remember() {
	screen := c.screen()
	seesThreeJobs(c.t, screen)
	screen.Close()
}

// launchIsBlank opens the screen on a scheduler that does not answer, and checks that no old rows stand in.
func (c *cluster) launchIsBlank(args ...string) {
	c.t.Helper()
	resume := c.stall("squeue")
	screen := c.screen(args...)
	// The first poll starts only once the cache has been read.
	await.Until(c.t, "it polls", func() bool {
		return slices.ContainsFunc(c.unanswered("squeue"), func(made call) bool { return !made.gone })
	})
	screen.Press("?", "this help")
	screen.Press("?", "Asking the scheduler", "!train", "!"+oldRows)
	screen.Close()
	resume()
}

func TestTheLastPollIsShownAtLaunchAndNothingRestsOnIt(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.configure(`notify_command = 'cat >>"$HOME/told"'`)
	c.remember()
	c.edit(func(tb *table) {
		tb.queue = append(tb.queue[1:], single(104, "later", pending))
		tb.move("102", running)
	})
	resume := c.stall("squeue")
	lookUps := len(c.callsOf("scontrol show job"))

	screen := c.screen("--interval", "1s")
	screen.Sees(oldRows, "running train", "pending eval", "1 running")
	for _, key := range []string{"x", "\r", "e", "p"} {
		screen.Press(key, "nothing was done: these rows are old")
	}
	screen.Press("G")
	screen.Press(" ", "1 marked")
	if len(c.callsOf("scontrol show job")) > lookUps {
		t.Errorf("a job was looked up on the word of an old row: %v", c.callsOf("scontrol"))
	}

	resume()
	screen.Sees("!"+oldRows, "!train", "running eval", "pending later", "■ 103")
	c.edit(func(tb *table) { tb.move("104", running) })
	screen.Send("r") // or it would rest ten times as long as squeue was stalled
	await.Until(t, "real news is told", func() bool { return strings.Contains(textOf(c.path("told")), "later") })
	if told := textOf(c.path("told")); strings.Contains(told, "train") || strings.Contains(told, "eval") {
		t.Errorf("what happened between two launches was told as news: %s", told)
	}
	for _, made := range c.callsOf("sacct") {
		if slices.Contains(slurmIDsIn(made.command), "101") {
			t.Errorf("a job of the old rows was followed out of the queue: %v", made.command)
		}
	}
	c.expectNamed("scancel")
	c.expectNamed("scontrol hold")
}

func TestOldRowsStayWithTheErrorOfAHostThatIsOutOfReach(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	c.remember()
	node.Unreachable.Store(true)
	screen := c.screen()
	screen.Sees(oldRows, "running train", "next try")
	screen.Press("a", "!train", "nothing to show")
	screen.Press("a", oldRows, "running train")
	node.Unreachable.Store(false)
	screen.Press("r", "!"+oldRows, "running train")
}

func TestAnAliasThatLeadsElsewhereHasNoOldRows(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	c.remember()
	node.WriteSSH(t, c.path("bin"), "user another")
	c.launchIsBlank()
}

func TestOldRowsComeBeforeTheLoginHasFinished(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.overSSH()
	c.remember()
	resume := c.stall("srun")
	c.appendTo(".profile", "srun\n")
	screen := c.screen()
	screen.Sees(oldRows, "connecting", "running train")
	resume()
	seesThreeJobs(t, screen)
}

func TestOldRowsAreOnlyOfTheSameClusterAndScope(t *testing.T) {
	t.Parallel()
	for name, other := range map[string]struct{ variable, flag string }{
		"another slurm.conf": {variable: "SLURM_CONF=/etc/slurm/other.conf"},
		"another user":       {flag: "--user=bob"},
		"another queue":      {flag: "--queue=gpu"},
		"no cache":           {variable: "HPCQ_CACHE=off"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, threeJobs()...)
			c.remember()
			c.env = append(c.env, strings.Fields(other.variable)...)
			c.launchIsBlank(strings.Fields(other.flag)...)
		})
	}
}

func TestAnOldEmptyQueueIsNotTakenForTodays(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t)
	screen := c.screen()
	screen.Sees("You have no jobs")
	screen.Close()
	c.launchIsBlank()
}

func TestNothingIsKeptWhereTheCacheIsOffOrOfNoUse(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	demo := c.screen("--demo")
	demo.Sees("running")
	demo.Close()
	c.configure("cache = false")
	c.remember()
	if !strings.Contains(c.doctorSays(), "turned off") {
		t.Errorf("doctor says %s", c.doctorSays())
	}
	for _, folder := range []string{".cache", "Library"} {
		if _, err := os.Stat(c.path(folder)); err == nil {
			t.Errorf("%s was made", folder)
		}
	}
}

func (c *cluster) doctorSays() string {
	doctor := c.hpcq("doctor")
	doctor.exitCode()
	return doctor.stdout()
}

func TestACacheFolderThatCannotBeUsedCostsOnlyTheCache(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.env = append(c.env, "XDG_RUNTIME_DIR="+c.home)
	if said := c.doctorSays(); !strings.Contains(said, "works, in "+filepath.Join(c.home, "hpcq")) {
		t.Errorf("doctor says %s", said)
	}
	must(t, os.Chmod(c.path("hpcq"), 0o755))
	c.write(".cache", "a file, where the other folder would be")
	c.write("Library", "the same on macOS")
	c.remember()
	if said := c.doctorSays(); !strings.Contains(said, "none, so each launch") {
		t.Errorf("doctor says %s", said)
	}
}

func TestOldRowsComeBeforeTheLoginOfAnSSHCommandUnlessItMayNeedTheTerminal(t *testing.T) {
	t.Parallel()
	for command, want := range map[string][]string{
		"ssh -x":  {oldRows, "Log in as", "password:"},
		"env ssh": {"password:", "!" + oldRows, "!Log in as"},
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, threeJobs()...)
			c.handOffWithPassword()
			first := c.screen("--ssh-command=" + command)
			first.Sees("password:")
			first.Send("open sesame\r")
			seesThreeJobs(t, first)
			first.Close()
			second := c.screen("--ssh-command=" + command)
			second.Sees(want...)
			second.Press("open sesame\r")
			second.Sees("running train", "!"+oldRows)
		})
	}
}
