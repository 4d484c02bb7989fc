package faulttest

import (
	"strings"
	"testing"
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
