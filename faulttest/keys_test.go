package faulttest

import (
	"slices"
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
	t.Skip("not mended: each r in an open job starts another squeue")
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

	var started []string
	for _, made := range c.unanswered("squeue") {
		// The format holds a separator that is drawn for each command.
		isFormat := func(arg string) bool { return strings.HasPrefix(arg, "--Format") }
		started = append(started, slices.DeleteFunc(slices.Clone(made.command), isFormat).String())
	}
	slices.Sort(started)
	if different := slices.Compact(slices.Clone(started)); len(different) < len(started) {
		t.Errorf("while none had answered, it started:\n%s", strings.Join(started, "\n"))
	}
	c.edit(func(tb *table) { tb.move("102", running) })
	resume()
	screen.Sees("102 eval started")
}
