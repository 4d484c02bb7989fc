package faulttest

import "testing"

func TestRequeueSparesAJobThatCompletesWhileTheQuestionIsOpen(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, single(101, "train", running), single(102, "eval", running))
	screen := c.screen("--interval", "1s")
	screen.Sees("running train", "running eval")
	screen.Press("*", "2 marked")
	screen.Press("R", "Requeue 2 jobs")
	c.edit(func(tb *table) { tb.move("101", completed) })
	screen.Press("y", " of 2 requeued")
	c.expectNamed("scontrol requeue", "102")
	screen.Sees("1 of 2 requeued", "101 not requeued")
}

func TestCancellingWhatIsPendingSparesAJobThatHasStarted(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	screen := c.screen("--interval", "1s", "state:pending")
	screen.Sees("pending eval", "pending prep", "!running train")
	screen.Press("*", "2 marked")
	screen.Press("x", "Cancel 2 jobs")
	c.edit(func(tb *table) { tb.move("102", running) })
	screen.Press("y", " of 2 cancelled")
	c.expectNamed("scancel", "103")
	screen.Sees("1 of 2 cancelled", "102 not cancelled")
}

func TestHoldSparesAJobThatHasStartedSinceThePoll(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	screen := c.screen("--interval", "1h")
	seesThreeJobs(t, screen)
	screen.Press("G", "─ 103")
	screen.Press("p", "103 held")
	screen.Press("k", "─ 102")
	c.edit(func(tb *table) { tb.move("102", running) })
	screen.Press("p", "102 not held")
	c.expectNamed("scontrol hold", "103")
}
