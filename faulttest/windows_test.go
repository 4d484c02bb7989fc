package faulttest

import (
	"strings"
	"syscall"
	"testing"

	"hpcq/internal/await"
	"hpcq/internal/termtest"
)

// poll is the listing of the queue, and no other squeue.
const poll = "squeue --states=all"

func TestAWindowThatIsKilledOrStoppedInItsPollHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "stopped": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, threeJobs()...)
			resume := c.stall("squeue")
			first := c.screen("--interval", "1s")
			await.Until(t, "it polls, and so has the claim", func() bool { return len(c.unanswered(poll)) > 0 })
			must(t, first.Process.Process.Signal(signal))
			defer func() { _ = first.Process.Process.Kill() }()
			resume()

			// A command would wait for a running holder for longer than a test waits.
			c.hpcq("list", "--summary", "--max-age", "1m").exits(0, "1 running")
			second := c.screen("--interval", "1s")
			seesThreeJobs(t, second)
			c.edit(func(tb *table) { tb.move("102", running) })
			second.Sees("running eval")
			if signal == syscall.SIGSTOP {
				must(t, first.Process.Process.Signal(syscall.SIGCONT))
				first.Press("r", "running eval")
			}
		})
	}
}

func TestEachWindowTellsOfAFailureThoughTheyShareTheirPolls(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.configure(`notify_command = 'cat >>"$HOME/told"'`)
	var windows []*termtest.Terminal
	for range 3 {
		windows = append(windows, c.screen("--interval", "1s"))
	}
	for _, window := range windows {
		seesThreeJobs(t, window)
	}
	// Those rows may be from before a launch; this change cannot be.
	c.edit(func(tb *table) { tb.move("102", running) })
	for _, window := range windows {
		window.Sees("running eval")
	}
	c.edit(func(tb *table) { tb.finish(named("train"), failed) })
	for _, window := range windows {
		window.Sees("failed train")
	}
	await.Until(t, "each has told", func() bool { return strings.Count(textOf(c.path("told")), "train failed") == 3 })
}

func (c *cluster) callCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.calls)
}

func TestTenPromptsMakeOnePollAndThenNeitherAskNorLogIn(t *testing.T) {
	t.Parallel()
	c := gridEngineCluster(t, threeJobs()...)
	c.env = append(c.env, lastingClaimsVariable+"=1")
	node := c.overSSH()
	var prompts []*process
	for range 10 {
		prompts = append(prompts, c.hpcq("list", "--summary", "--max-age", "1h"))
	}
	for _, prompt := range prompts {
		prompt.exits(0, "1 running", "2 pending")
	}
	calls, connections := c.callCount(), node.Connections.Load()
	if polls := len(c.callsOf("qstat -xml")); polls != 1 {
		t.Errorf("%d polls", polls)
	}
	kept := c.hpcq("--max-age", "1h", "--csv", "state:pending").exits(0).stdout()
	if c.callCount() != calls || node.Connections.Load() != connections {
		t.Errorf("it ran %d commands over %d connections", c.callCount()-calls, node.Connections.Load()-connections)
	}
	if plain := c.hpcq("--csv", "state:pending").exits(0).stdout(); kept != plain {
		t.Errorf("from the cache:\n%s\nfrom the scheduler:\n%s", kept, plain)
	}
}

func TestAStatusBarGoesByAWindowOverSSH(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.env = append(c.env, lastingClaimsVariable+"=1")
	node := c.overSSH()
	seesThreeJobs(t, c.screen("--interval", "1h"))
	c.hpcq("list", "--summary", "--max-age", "1h").exits(0, "1 running")
	if polls, logins := len(c.callsOf(poll)), node.Logins.Load(); polls != 1 || logins != 1 {
		t.Errorf("%d polls and %d logins", polls, logins)
	}
}

func TestAStatusBarDoesNotKeepTryingARefusedLogin(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	node.refusing.Store(true)
	first := c.hpcq("list", "--summary", "--max-age", "1h").exits(1, "no answer")
	connections := node.Connections.Load()
	c.hpcq("list", "--summary", "--max-age", "1h").exits(1, "no answer", first.stderr())
	if more := node.Connections.Load() - connections; more > 0 {
		t.Errorf("%d more connections", more)
	}
}

func TestMaxAgeAsksEveryTimeWithTheCacheOffOrBroken(t *testing.T) {
	t.Parallel()
	for file, text := range map[string]string{".config/hpcq/config.toml": "cache = false", ".cache/hpcq": "a file"} {
		c := slurmCluster(t, threeJobs()...)
		c.write(file, text)
		for range 2 {
			c.hpcq("list", "--summary", "--max-age", "1h").exits(0, "1 running")
		}
		if polls := len(c.callsOf(poll)); polls != 2 {
			t.Errorf("%s: %d polls", file, polls)
		}
	}
}

func TestMaxAgeIsRefusedWhereItWouldMislead(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	for _, command := range []string{"cancel", "wait", "why"} {
		c.hpcq(command, "101", "--max-age", "1m").exits(2, command+" never answers from the cache")
	}
	c.hpcq("nodes", "--check-path", "/tmp", "--max-age", "1m").exits(2, "--check-path never answers")
	for _, age := range []string{"60", "0s", "-1m", "soon", "2d", ""} {
		c.hpcq("list", "--max-age="+age).exits(2, "from 1s to 24h")
	}
	if calls := c.callCount(); calls > 0 {
		t.Errorf("%d commands were run", calls)
	}
}

func TestAPromptGivesUpOnASlowSchedulerWhoseOneAnswerServesALaterPrompt(t *testing.T) {
	t.Parallel()
	routes := map[string]func(*cluster){"here": func(*cluster) {}, "ssh": func(c *cluster) { c.overSSH() }}
	for name, reach := range routes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, threeJobs()...)
			c.env = append(c.env, lastingClaimsVariable+"=1", hastyPromptsVariable+"=1")
			reach(c)
			prompt := func() *process { return c.hpcq("list", "--summary", "--max-age", "1h") }
			resume := c.stall("squeue")
			for range 3 {
				if printed := prompt().exits(1, "no answer yet").stdout(); printed != "no answer\n" {
					t.Errorf("it printed %q", printed)
				}
			}
			await.Until(t, "the poll is under way", func() bool { return len(c.unanswered(poll)) > 0 })
			resume()
			await.Until(t, "a prompt has the answer", func() bool { return prompt().exitCode() == 0 })
			prompt().exits(0, "1 running")
			if polls := len(c.callsOf(poll)); polls != 1 {
				t.Errorf("%d polls", polls)
			}
		})
	}
}

func TestDoctorWarnsOfABrokenCache(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.write(".cache/hpcq", "a file")
	doctor := c.hpcq("doctor")
	doctor.exits(doctor.exitCode(), "! cache")
}
