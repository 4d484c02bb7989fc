package faulttest

import (
	"os"
	"testing"

	"hpcq/internal/await"
)

// twoCommandsOfJobs is more than one scancel takes.
func twoCommandsOfJobs() []job {
	var jobs []job
	for id := 1; id <= 1200; id++ {
		jobs = append(jobs, single(id, "bulk", pending))
	}
	return jobs
}

const restNotSent = "and 196 more not cancelled: nothing was sent, as the action was stopped"

func TestCtrlCStopsALongCancelAndTellsWhatWasNotSent(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, twoCommandsOfJobs()...)
	resume := c.stall("scancel")
	p := c.hpcq("cancel", "--yes", "--filter", "bulk")
	p.runsUntil("scancel has started", func() bool { return len(c.unanswered("scancel")) > 0 })
	must(t, p.cmd.Process.Signal(os.Interrupt))
	p.runsUntil("it is stopping", func() bool { return p.stderr() != "" })
	resume()
	p.exits(1, restNotSent)
}

func TestTheUndoKeyStopsALongCancel(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, twoCommandsOfJobs()...)
	resume := c.stall("scancel")
	screen := c.screen()
	screen.Sees("1200 pending")
	screen.Press("*", "1200 marked")
	screen.Press("x", "Cancel 1200 jobs")
	screen.Press("y", "sending")
	await.Until(t, "scancel has started", func() bool { return len(c.unanswered("scancel")) > 0 })
	screen.Press("u", "stopping")
	resume()
	screen.Sees("1000 of 1200 cancelled", restNotSent)
}
