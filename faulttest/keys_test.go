package faulttest

import (
	"strings"
	"testing"

	"hpcq/internal/await"
)

func TestAPasteWithoutBracketsCancelsNothing(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	pastedInto := c.screen()
	seesThreeJobs(t, pastedInto)
	pastedInto.Send("du *.xyz")
	pastedInto.Sees("ignored", "!Confirm")
	// Quitting sends any cancel that is counting down, and waits for those that are on their way.
	pastedInto.Press("q", "!running train")
	pastedInto.WaitForExit()
	c.expectNamed("scancel")

	typedInto := c.screen()
	seesThreeJobs(t, typedInto)
	typedInto.Press("*", "3 marked")
	typedInto.Press("x", "Cancel 3 jobs")
	typedInto.Press("y", "3 of 3 cancelled")
	c.expectNamed("scancel", "101", "102", "103")
}

func TestRefreshStartsNoCommandBesideOneThatIsRunning(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	screen := c.screen("--interval", "1h")
	seesThreeJobs(t, screen)
	screen.Press("\r", "Details", "cn001")
	resume := c.stall("squeue")
	for range 8 {
		screen.Press("r")
	}
	await.Until(t, "r has started an squeue", func() bool { return len(c.unanswered("squeue")) > 0 })
	screen.Press("?", "this help") // so every r has been dealt with

	if started := c.unanswered("squeue"); len(started) > 2 {
		t.Errorf("want one for the poll and one for the job; while none had answered, it started %v", started)
	}
	c.edit(func(tb *table) { tb.move("102", running) })
	resume()
	screen.Sees("102 eval started")
}

func TestRefreshLeavesOneFetchOfHistoryWaiting(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	screen := c.screen("--interval", "1h")
	seesThreeJobs(t, screen)
	resume := c.stall("sacct")
	screen.Press("2", "Asking the scheduler")
	screen.Send(strings.Repeat("r", 30))
	screen.Press("?", "this help")
	await.Until(t, "sacct has started", func() bool { return len(c.unanswered("sacct")) > 0 })
	if running := len(c.unanswered("sacct")); running != 1 {
		t.Errorf("%d sacct commands at once", running)
	}
	bothAnswered := c.answersMore("sacct", 2)
	resume()
	await.Until(t, "the one that waited is answered", bothAnswered)
	screen.Press("?", "No job has ended")
	if calls := len(c.callsOf("sacct")); calls != 2 {
		t.Errorf("%d sacct commands in all", calls)
	}
}

func TestTextThatWasPastedBeforeAQuestionDoesNotAnswerIt(t *testing.T) {
	t.Parallel()
	for answer, cancelledJobs := range map[string][]string{"n": nil, "y": {"101", "102"}} {
		c := slurmCluster(t, threeJobs()...)
		resume := c.stall("squeue")
		command := c.screen("cancel", "101", "102")
		command.Send("y\rls\ry")
		command.Sees("ls")
		resume()
		command.Sees("ignored what was typed", "[y/N]")
		command.Send(answer + "\r")
		command.WaitForExit()
		c.expectNamed("scancel", cancelledJobs...)
	}
}

func TestAnAnswerWithMoreTextBehindItConfirmsNothing(t *testing.T) {
	t.Parallel()
	for _, pasted := range []string{"y\recho more\r", "y\recho more", "yes\r\r"} {
		c := slurmCluster(t, threeJobs()...)
		command := c.screen("cancel", "101", "102")
		command.Sees("[y/N]")
		command.Send(pasted)
		command.Sees("nothing was changed", "as a paste does")
		command.WaitForExit()
		c.expectNamed("scancel")
	}
}
