package faulttest

import (
	"strings"
	"testing"
	"time"
)

// startMaster logs the user in with a ControlMaster, whose one session lasts until the test ends.
func (c *cluster) startMaster(node *loginNode) *process {
	c.t.Helper()
	c.configureOpenSSH(node, "IdentityFile "+c.path(keyFile), "ControlPath "+c.path("master"))
	c.listsThreeJobs()
	c.stall("srun")
	master := c.ssh("-M", node.Destination, "srun")
	master.runsUntil("the user is logged in", func() bool { return len(c.callsOf("srun")) > 0 })
	c.expectUnharmed(node, master)
	return master
}

func (c *cluster) expectUnharmed(node *loginNode, master *process) {
	c.t.Helper()
	answers := c.ssh("-O", "check", node.Destination).exitCode() == 0
	if !answers || master.exited.Load() {
		c.t.Fatalf("the user's ssh has died: %s", master.stderr())
	}
}

func TestAControlMasterWithNoSessionToSpareIsLeftAlone(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.listenForKeys(1)
	master := c.startMaster(node)
	list := c.hpcq("list")
	loggedInApart := list.exitCode() == 0 && strings.Contains(list.stdout(), "train")
	c.expectUnharmed(node, master)
	if !loggedInApart {
		list.exits(1, "session")
	}
}

func TestOneSessionOnAControlMasterLastsBeyondAKeepAlive(t *testing.T) {
	t.Parallel()
	const beyondAKeepAlive = 17 * time.Second
	c := slurmCluster(t, threeJobs()...)
	node := c.listenForKeys(10)
	master := c.startMaster(node)
	logins, sessions := node.Logins.Load(), node.Sessions.Load()
	wait := c.startWait("squeue", "101")
	for joined := time.Now(); time.Since(joined) < beyondAKeepAlive && !wait.exited.Load(); {
		wait.runsUntil("it has polled again", c.answersMore("squeue", 1))
	}
	c.edit(func(tb *table) { tb.move("101", completed) })
	wait.exits(0, "1 completed")
	c.expectUnharmed(node, master)
	moreLogins, moreSessions := node.Logins.Load()-logins, node.Sessions.Load()-sessions
	if moreLogins != 0 || moreSessions != 1 {
		t.Errorf("it took %d logins and %d sessions, want 0 and 1", moreLogins, moreSessions)
	}
	if said := master.stderr(); said != "" {
		t.Errorf("the user's ssh printed %q", said)
	}
}
