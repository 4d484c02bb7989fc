package faulttest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"hpcq/internal/await"
)

func TestTheScreenFollowsARunningJobsLogWithNoKeyPressed(t *testing.T) {
	t.Parallel()
	for _, link := range []string{"here", "ssh"} {
		t.Run(link, func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, threeJobs()...)
			if link == "ssh" {
				c.overSSH()
			}
			screen := c.screen()
			screen.Sees("There is no file yet")
			c.write(logFile, "first line\n10%\r")
			screen.Sees(logFile, "first line", "10%")
			c.appendTo(logFile, "\x1b]0;title\a\x1b[2J20%\r")
			screen.Sees("first line", "20%", "!10%", "running train")
			c.write(logFile, "a new start\n")
			screen.Sees("the file was replaced", "a new start", "!first line")
			if asked := c.callsOf("scontrol show job"); len(asked) != 1 {
				t.Errorf("the path was asked for %d times", len(asked))
			}
		})
	}
}

func TestRunningThroughTheRowsAsksOnlyAboutTheLast(t *testing.T) {
	t.Parallel()
	const first, rows = 1000, 201
	var queue []job
	for id := first; id < first+rows; id++ {
		queue = append(queue, single(id, fmt.Sprintf("%c%c", 'a'+id%26, 'a'+id/26%26), running))
	}
	c := slurmCluster(t, queue...)
	c.configure(`log_pane = "hidden"`)
	c.write(logFile, "some output\n")
	screen := c.screen("--debug-log", c.path("debug"))
	screen.Sees(fmt.Sprint("1 of ", rows))
	screen.Send("jH" + strings.Repeat("j", rows-2))
	screen.Sees(fmt.Sprint(rows, " of ", rows), "some output")

	c.expectNamed("scontrol show job", fmt.Sprint(first+rows-1))
	before, _, _ := strings.Cut(textOf(c.path("debug")), "show job")
	if strings.Contains(before, logFile) {
		t.Errorf("a log was read on the way:\n%s", before)
	}
}

func TestTheLogBesideTheListGoesOnAfterTheLinkDrops(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	c.write(logFile, "before the drop\n")
	screen := c.screen("--interval", "1s")
	screen.Sees("before the drop")
	node.Unreachable.Store(true)
	node.Drop()
	screen.Sees("Not up to date: reconnecting", "before the drop")
	c.appendTo(logFile, "during the drop\n")
	node.Unreachable.Store(false)
	await.Until(t, "the link is back", c.answersMore("squeue", 1))
	screen.Sees("!Not up to date", "before the drop", "during the drop")
}

func TestAnEarlierRunsLogIsNotPassedOffAsTheJobs(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.write(logFile, "all done\n")
	must(t, os.Chtimes(c.path(logFile), submitted, submitted))
	screen := c.screen()
	screen.Sees("last written before the job started")
	c.write(logFile, "starting\n")
	screen.Sees("starting", "!last written before")
}
