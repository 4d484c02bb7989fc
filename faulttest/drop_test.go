package faulttest

import (
	"strings"
	"testing"

	"hpcq/internal/await"
	"hpcq/internal/termtest"
)

func (n *loginNode) goDown() {
	n.Unreachable.Store(true)
	n.Drop()
}

// openOutputTab follows the log of the running job, on a cluster behind a login.
func openOutputTab(t *testing.T) (*cluster, *loginNode, *termtest.Terminal) {
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	c.write(logFile, "first line\n")
	screen := c.screen("--interval", "1s")
	seesThreeJobs(t, screen)
	screen.Press("\r", "Details")
	screen.Press("s", "following", "first line")
	return c, node, screen
}

func TestTheOutputTabGoesOnFollowingAfterTheLinkDrops(t *testing.T) {
	t.Parallel()
	c, node, screen := openOutputTab(t)
	c.appendTo(logFile, "before the drop\n")
	screen.Sees("first line before the drop")

	before := node.Connections.Load()
	node.goDown()
	screen.Sees("stdout, reconnecting", "!following", "first line before the drop")
	await.Until(t, "it has tried in vain", func() bool { return node.Connections.Load() >= before+2 })
	c.appendTo(logFile, "during the drop\n")
	node.Unreachable.Store(false)
	screen.Sees("following", "!Not up to date")
	c.appendTo(logFile, "after the drop\n")
	screen.Sees("first line before the drop during the drop after the drop")
}

func TestTheOutputTabShowsTheLastLinesOfAJobThatEndedDuringADrop(t *testing.T) {
	t.Parallel()
	c, node, screen := openOutputTab(t)
	node.goDown()
	screen.Sees("stdout, reconnecting")
	c.appendTo(logFile, "last line\n")
	c.edit(func(tb *table) { tb.move("101", completed) })
	node.Unreachable.Store(false)
	screen.Sees("completed", "first line last line", "!reconnecting", "!following")
}

func TestTheOutputTabLeavesARefusedLoginUntilARefresh(t *testing.T) {
	t.Parallel()
	c, node, screen := openOutputTab(t)
	node.refusing.Store(true)
	node.Drop()
	screen.Sees("stdout, not connected", "first line")
	c.appendTo(logFile, "second line\n")
	node.refusing.Store(false)
	screen.Press("r", "following", "first line second line")
	if connections := node.Connections.Load(); connections != 3 {
		t.Errorf("it connected %d times, want 3: at the start, in vain, and at the key", connections)
	}
}

// followLog starts logs -f for the running job, on a cluster behind a login.
func followLog(t *testing.T) (*cluster, *loginNode, *process) {
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	c.configure(`interval = "1s"`)
	c.write(logFile, "first line\n")
	logs := c.hpcq("logs", "-f", "101")
	logs.runsUntil("it has printed the log", func() bool { return logs.stdout() == "first line\n" })
	return c, node, logs
}

func TestLogsFollowsThroughADropInTheMiddleOfAReadAndTheJobsEnd(t *testing.T) {
	t.Parallel()
	c, node, logs := followLog(t)
	before := node.BytesSent.Load()
	node.BytesPerSecond.Store(megabit)
	c.appendTo(logFile, strings.Join(noise(15_000), "\n"))
	logs.runsUntil("it is reading that", func() bool { return node.BytesSent.Load() > before+megabit/2 })
	node.goDown()
	logs.runsUntil("it says so", func() bool { return strings.Contains(logs.stderr(), "reconnecting") })

	c.appendTo(logFile, strings.Repeat("more than is printed at once\n", 200_000))
	c.edit(func(tb *table) { tb.move("101", completed) })
	node.BytesPerSecond.Store(0)
	node.Unreachable.Store(false)
	if got, want := logs.exits(0, "connected again").stdout(), textOf(c.path(logFile)); got != want {
		t.Errorf("it printed %d bytes that are not the log's %d: %s", len(got), len(want), logs.stderr())
	}
}

func TestLogsStopsFollowingAtARefusedLogin(t *testing.T) {
	t.Parallel()
	_, node, logs := followLog(t)
	node.refusing.Store(true)
	node.Drop()
	logs.exits(1, "refused")
	if connections := node.Connections.Load(); connections != 2 || logs.stdout() != "first line\n" {
		t.Errorf("it connected %d times, and printed %q", connections, logs.stdout())
	}
}

func TestALogThatGrowsByJustOverOneReadIsNotDoubled(t *testing.T) {
	t.Parallel()
	c, _, logs := followLog(t)
	const oneRead = 2 << 20
	added := strings.Repeat("x", oneRead+4) + "\n"
	c.write(logFile, "first line\n"+added)
	logs.runsUntil("it has read on", func() bool { return strings.HasSuffix(logs.stdout(), "x\n") })
	if got := logs.stdout(); got != "first line\n"+added {
		t.Errorf("it printed %d bytes, starting %.30q", len(got), got)
	}
}
