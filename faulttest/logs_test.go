package faulttest

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/internal/await"
)

func TestFollowingALogThatIsReplacedPrintsTheNewOneFromItsStart(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.write(logFile, "old\n")
	logs := c.hpcq("logs", "-f", "101")
	hasPrinted := func(words string) func() bool {
		return func() bool { return strings.Contains(logs.stdout(), words) }
	}
	logs.runsUntil("it has printed the first log", hasPrinted("old\n"))
	c.write(logFile, "ERROR on the first line\n")
	logs.runsUntil("it has read the second log", hasPrinted("first line\n"))
	if got, want := logs.stdout(), "old\nERROR on the first line\n"; got != want {
		t.Errorf("it printed %q, want %q", got, want)
	}
}

func TestTheOutputTabGoesOnFollowingAfterTheLinkDrops(t *testing.T) {
	t.Skip("not mended: after a drop, the Output tab says that it follows and never reads again")
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	c.write(logFile, "first line\n")
	screen := c.screen("--interval", "1s")
	seesThreeJobs(t, screen)
	screen.Press("\r", "Details")
	screen.Press("s", "following", "first line")
	c.appendTo(logFile, "before the drop\n")
	screen.Sees("first line before the drop")

	before := node.Connections.Load()
	node.Unreachable.Store(true)
	node.Drop()
	triedThrice := func() bool { return node.Connections.Load() >= before+3 }
	await.Until(t, "the poll and the tab have both tried in vain", triedThrice)
	c.appendTo(logFile, "during the drop\n")
	node.Unreachable.Store(false)
	await.Until(t, "the link is back", c.answersMore("squeue", 1))
	c.appendTo(logFile, "after the drop\n")
	screen.Sees("first line before the drop during the drop after the drop")
}

func TestALargeLogArrivesOverASlowLink(t *testing.T) {
	t.Skip("not mended: a log that is still arriving times out, and its file system is blamed")
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	var log strings.Builder
	for step := 0; log.Len() < 8*megabit; step++ { // longer on the link than a file is given to answer
		fmt.Fprintln(&log, "step", step)
	}
	c.write(logFile, log.String())
	for _, speed := range []int64{0, megabit} {
		node.BytesPerSecond.Store(speed)
		if got := c.hpcq("logs", "101").exits(0).stdout(); got != log.String() {
			t.Fatalf("at %d bytes a second, it printed %d bytes that are not the log's %d", speed, len(got), log.Len())
		}
	}
}
