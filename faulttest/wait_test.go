package faulttest

import (
	"strconv"
	"testing"
	"time"

	"hpcq/parse/model"
)

const exitIncomplete = 3

// startWait returns once wait has found its jobs and polled them, or has exited.
func (c *cluster) startWait(listing string, args ...string) *process {
	c.t.Helper()
	polled := c.answersMore(listing, 2)
	wait := c.hpcq(append([]string{"wait", "--interval", "1s"}, args...)...)
	wait.runsUntil("wait has polled", polled)
	return wait
}

// waitThroughTheLastTask lets a throttled array go from its first task to its last, and then complete.
func waitThroughTheLastTask(t *testing.T, tasksBetween []job) *process {
	c := slurmCluster(t, task(5, 1, running), waitingTasks(5, "2-4"))
	c.hpcq("list", "-q").exits(0, "5_1", "5_[2-4]")
	wait := c.startWait("squeue", "5")
	c.edit(func(tb *table) {
		tb.move("5_1", completed)
		tb.queue = append(tb.queue[:1], task(5, 4, running))
		tb.records = tasksBetween
	})
	wait.runsUntil("it has seen the last task run", c.answersMore("squeue", 1))
	c.edit(func(tb *table) { tb.move("5_4", completed) })
	return wait
}

func TestWaitFailsWhenWaitingTasksAreDeletedWithoutARecord(t *testing.T) {
	t.Parallel()
	waitThroughTheLastTask(t, nil).exits(exitIncomplete, "2 completed")
}

func TestWaitSucceedsWhenTasksCompleteBetweenTwoPolls(t *testing.T) {
	t.Parallel()
	between := []job{task(5, 2, completed), task(5, 3, completed)}
	waitThroughTheLastTask(t, between).exits(0, "4 completed")
}

func TestWaitGoesByTheLastTaskThoughItsRecordIsLate(t *testing.T) {
	t.Parallel()
	for last, want := range map[state]struct {
		exit int
		says string
	}{completed: {0, "2 completed"}, failed: {exitIncomplete, "1 failed"}} {
		t.Run(string(last), func(t *testing.T) {
			t.Parallel()
			c := gridEngineCluster(t)
			c.edit(func(tb *table) { tb.records = []job{task(14, 1, completed)} })
			c.hpcq("history").exits(0, "sweep", "completed")
			asked := c.answersMore("qacct", 1)
			wait := c.hpcq("wait", "--interval", "1s", "14")
			wait.runsUntil("it has read the records", asked)
			late := task(14, 2, last)
			late.recorded = time.Now().Add(3 * time.Second) // Grid Engine takes up to 15
			c.edit(func(tb *table) { tb.records = append(tb.records, late) })
			wait.exits(want.exit, want.says)
		})
	}
}

func TestWaitForAFilterCountsAJobThatHadAlreadyEnded(t *testing.T) {
	t.Parallel()
	for first, want := range map[state]struct {
		exit int
		says string
	}{completed: {0, "completed"}, failed: {exitIncomplete, "pipe-a failed"}} {
		t.Run(string(first), func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, single(1, "pipe-a", first), single(2, "pipe-b", running))
			c.hpcq("list", "pipe").exits(0, "pipe-b")
			wait := c.startWait("squeue", "--filter", "pipe")
			c.edit(func(tb *table) { tb.move("2", completed) })
			wait.exits(want.exit, want.says)
		})
	}
}

func TestWaitGoesByTheRerunOfARescheduledTask(t *testing.T) {
	t.Parallel()
	for rerun, want := range map[state]struct {
		exit int
		says string
	}{completed: {0, "2 completed"}, failed: {exitIncomplete, "exit 1"}} {
		t.Run(string(rerun), func(t *testing.T) {
			t.Parallel()
			c := gridEngineCluster(t, task(14, 1, requeued))
			firstRun := task(14, 1, requeued)
			firstRun.started = submitted.Add(time.Minute)
			firstRun.ended = submitted.Add(2 * time.Minute)
			c.edit(func(tb *table) { tb.records = []job{firstRun, task(14, 2, completed)} })
			c.hpcq("list").exits(0, "sweep", "pending")
			wait := c.startWait("qstat -xml", "14")
			c.edit(func(tb *table) { tb.queue = nil })
			wait.runsUntil("it has missed the task", c.answersMore("qstat -xml", 1))
			wait.runsUntil("it has read the records", c.answersMore("qacct", 1))
			c.edit(func(tb *table) { tb.records = append(tb.records, task(14, 1, rerun)) })
			wait.exits(want.exit, want.says)
		})
	}
}

func TestWaitLogsInAgainAfterItsKeyWasRefusedOnce(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	node := c.overSSH()
	c.listsThreeJobs()
	wait := c.startWait("squeue", "101")
	node.refusing.Store(true)
	node.Drop()
	wait.runsUntil("a login has been refused", func() bool { return node.refusals.Load() > 0 })
	node.refusing.Store(false)
	c.edit(func(tb *table) { tb.move("101", completed) })
	wait.exits(0, "1 completed")
}

// bytesAllocatedWaitingFor is all that wait allocates, to see an array's running tasks complete.
func bytesAllocatedWaitingFor(t *testing.T, tasks int) int {
	var array []job
	for index := range tasks {
		array = append(array, task(7, index, running))
	}
	c := slurmCluster(t, array...)
	c.env = append(c.env, allocatedVariable+"="+c.path("allocated"))
	wait := c.startWait("squeue", "--filter", "sweep")
	c.edit(func(tb *table) {
		for i, j := range tb.queue {
			tb.queue[i] = j.becomes(completed)
		}
	})
	wait.exits(0, strconv.Itoa(tasks)+" completed")
	allocated, err := strconv.Atoi(textOf(c.path("allocated")))
	must(t, err)
	return allocated
}

func TestWaitAllocatesInProportionToAnArraysTasks(t *testing.T) {
	t.Parallel()
	few := bytesAllocatedWaitingFor(t, 500)
	many := bytesAllocatedWaitingFor(t, 2000)
	// Four times the tasks take 4 times as much, or 16 by the square. The margin is for a poll more or less.
	if many > 7*few {
		t.Errorf("it allocated %s for 500 tasks, and %s for 2,000", model.Bytes(few), model.Bytes(many))
	}
}
