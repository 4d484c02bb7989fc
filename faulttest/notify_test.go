package faulttest

import (
	"strings"
	"testing"

	"hpcq/internal/await"
)

func TestAFailureIsToldHoweverManyJobsHaveJustLeftTheQueue(t *testing.T) {
	t.Parallel()
	queue := []job{single(9000, "important", running), single(9001, "early", running)}
	for i := range 250 {
		queue = append(queue, single(1+i, "small", running))
	}
	c := slurmCluster(t, queue...)
	c.configure(`notify_command = 'cat >>"$HOME/told"'`)
	isTold := func(words string) func() bool {
		return func() bool { return strings.Contains(textOf(c.path("told")), words) }
	}
	screen := c.screen("--interval", "1s")
	screen.Sees("252 running")

	c.edit(func(tb *table) { tb.finish(named("early"), failed) })
	await.Until(t, "a failure is told in a quiet queue", isTold("9001 early failed"))

	c.edit(func(tb *table) { tb.finish(named("small"), completed) })
	screen.Sees("!running small", "running important")
	await.Until(t, "it has had time to look those up", c.answersMore("squeue", 2))
	c.edit(func(tb *table) { tb.finish(named("important"), failed) })
	await.Until(t, "a failure is told after many have left", isTold("9000 important failed"))
	screen.Sees("failed important")
}
