package faulttest

import "testing"

func TestAJobThatLeavesTheQueueJoinsAnOpenHistory(t *testing.T) {
	t.Parallel()
	for _, start := range []func(*testing.T, ...job) *cluster{slurmCluster, gridEngineCluster} {
		c := start(t, threeJobs()...)
		screen := c.screen("--interval", "1s")
		seesThreeJobs(t, screen)
		screen.Press("2", "No job has ended")
		c.edit(func(tb *table) { tb.finish(named("train"), failed) })
		screen.Sees("failed train", "!pending eval")
	}
}
