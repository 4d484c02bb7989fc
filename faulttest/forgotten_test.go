package faulttest

import "testing"

func TestAnEmptyQueueShowsWhatEndedAndNoKeyActsOnIt(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, single(101, "train", running))
	c.edit(func(tb *table) { tb.finish(named("train"), failed) })
	screen := c.screen()
	screen.Sees("You have no jobs in the queue", "Ended lately, the latest first", "101 ✗ failed train",
		"!x cancel")
	for _, key := range []string{"x", "p", "R", "\r", "d"} {
		screen.Press(key)
	}
	screen.Press("?", "move up")
	screen.Press("?", "Ended lately", "!Run again", "!cancelling")
	if calls := len(c.callsOf("scancel")) + len(c.callsOf("scontrol hold")); calls > 0 {
		t.Errorf("%d commands acted", calls)
	}
}

func TestAnEmptyQueueDoesNotSayThatNothingEndedBeforeAccountingDoes(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t)
	resume := c.stall("sacct")
	screen := c.screen()
	screen.Sees("You have no jobs in the queue", "!No job has ended")
	resume()
	screen.Sees("No job has ended in the last 7 days.")
}

func TestAnArraysRowCountsTheTasksThatTheQueueHasForgotten(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, task(7, 1, running), task(7, 2, running), task(7, 3, running))
	c.edit(func(tb *table) {
		tb.finish(func(j job) bool { return j.tasks == "1" }, failed)
		tb.finish(func(j job) bool { return j.tasks == "2" }, completed)
	})
	screen := c.screen()
	screen.Sees("2/3", "1 failed", "R rerun")
	screen.Press("R", "Some of this has ended")
}
