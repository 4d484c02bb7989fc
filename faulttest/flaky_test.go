package faulttest

import (
	"os"
	"strings"
	"testing"
)

func TestLogsKeepsWhatArrivedOnALinkThatKeepsDropping(t *testing.T) {
	t.Parallel()
	lines := noise(15_000)
	text := strings.Join(lines, "\n") + "\n"
	for want, flags := range map[string][]string{text: nil, lines[len(lines)-1] + "\n": {"-n", "1"}} {
		c := slurmCluster(t, threeJobs()...)
		node := c.overSSH()
		c.write(logFile, text)
		node.BytesPerSecond.Store(megabit)
		logs := c.hpcq(append([]string{"logs", "-f", "101"}, flags...)...)
		drops, sentAtDrop := 0, int64(0)
		logs.runsUntil("it has printed the log", func() bool {
			if sent := node.BytesSent.Load(); sent > sentAtDrop+int64(len(text))/4 {
				node.Drop()
				drops, sentAtDrop = drops+1, sent
			}
			return len(logs.stdout()) >= len(want)
		})
		if got := logs.stdout(); got != want || drops == 0 {
			t.Errorf("%v printed %d bytes through %d drops, want %d", flags, len(got), drops, len(want))
		}
	}
}

// breakProgram has one of the scheduler's commands fail from now on.
func (c *cluster) breakProgram(name, words string) {
	c.writeProgram(name+".new", "echo '"+words+"' >&2; exit 1")
	must(c.t, os.Rename(c.path("bin/"+name+".new"), c.path("bin/"+name)))
}

func TestLogsEndsWithTheJobThoughAccountingIsDown(t *testing.T) {
	t.Parallel()
	c, _, logs := followLog(t)
	c.breakProgram("sacct", "sacct: error: Problem talking to the database: Connection refused")
	c.appendTo(logFile, "last line\n")
	c.edit(func(tb *table) { tb.queue = tb.queue[1:] })
	logs.exits(0, "first line\nlast line\n", "101 has left the queue", "Connection refused")
}

func TestLogsGoesOnAndSaysSoWhileTheQueueCannotBeListed(t *testing.T) {
	t.Parallel()
	c, _, logs := followLog(t)
	c.breakProgram("squeue", "slurm_load_jobs error: Unable to contact slurm controller (connect failure)")
	logs.runsUntil("it says so", func() bool { return strings.Contains(logs.stderr(), "still waiting for 101") })
	c.appendTo(logFile, "second line\n")
	logs.runsUntil("it has read on", func() bool { return logs.stdout() == "first line\nsecond line\n" })
	if logs.exited.Load() {
		t.Errorf("it ended: %s", logs.stderr())
	}
}

func TestTheListIsPolledOnceTheOutputTabHasConnectedAgain(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	c.write(logFile, "first line\n")
	screen := c.screen("--interval", "1h")
	seesThreeJobs(t, screen)
	screen.Press("\r", "Details")
	screen.Press("s", "following", "first line")
	node.goDown()
	screen.Sees("stdout, reconnecting")
	screen.Press("r", "stale")
	node.Unreachable.Store(false)
	screen.Sees("following", "!stale")
}

func TestAnUnknownOutcomeComesWithTheNextStep(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	defer c.stall("scancel")()
	cancel := c.hpcq("cancel", "103")
	cancel.runsUntil("it has been sent", func() bool { return len(c.callsOf("scancel")) > 0 })
	node.goDown()
	cancel.exits(1, "cancel 103: outcome unknown", "look with hpcq why 103 -H cluster")
}

func TestAPromptDuringWaitHasItsOwnLineAndCtrlCIsSaidOnce(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.handOffWithPassword()
	wait := c.screen("wait", "101", "--interval", "1s")
	wait.Sees("password:")
	wait.Send("open sesame\r")
	wait.Sees("1 running after")
	node.Drop()
	wait.Sees("The connection was lost, so this is a new login.", "!running after")

	list := c.screen("list")
	list.Sees("password:")
	list.Send("\x03")
	list.Sees("hpcq: interrupted")
	if text := list.Text(); !strings.Contains(text, "\nhpcq: interrupted") || strings.Count(text, "hpcq:") != 1 {
		t.Errorf("after Ctrl-C it shows:\n%s", text)
	}
}
