package progress

import (
	"strconv"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const submitted model.Time = 1_800_000_000

var array = &model.Job{Base: "7", User: "alice", Submitted: submitted, Scheduler: model.Slurm}

func set(text string) model.TaskSet {
	tasks, _ := model.ParseTasks(text)
	return tasks
}

func tasks(text string, state model.State) *model.Job {
	part := array.WithTasks(set(text))
	part.State = state
	return part
}

// ran is a task that started and ended so many seconds after the submission. A running one has no end.
func ran(index int, state model.State, start, end model.Time) *model.Job {
	task := tasks(strconv.Itoa(index), state)
	task.Started = submitted + start
	if state.Ended() {
		task.Ended = submitted + end
		task.Elapsed = task.Ended.Since(task.Started)
	}
	return task
}

func of(parts ...*model.Job) []*model.Job { return parts }

func extent(text string, sure bool) Past {
	return Past{Extent: backend.Extent{Tasks: set(text), Sure: sure}}
}

func TestEachTaskIsCountedOnce(t *testing.T) {
	const noTotal = "It is not known how many tasks it has in all: the queue forgets those that end."
	ends := of(ran(1, model.Completed, 0, 10), ran(2, model.Failed, 0, 10))
	rest := of(tasks("5-10", model.Held))
	older, anothers := ran(3, model.Failed, 0, 10), ran(4, model.Failed, 0, 10)
	older.Submitted -= 90 * 24 * 3600
	anothers.User = "bob"
	requeued := tasks("2", model.Pending)
	requeued.Submitted += 20
	for name, c := range map[string]struct {
		past         Past
		parts        []*model.Job
		want, failed string
	}{
		"the poll alone":                         {Past{}, append(ends, rest...), noTotal, "at least 1 failed"},
		"an extent that may have been overruled": {extent("1-10", false), rest, noTotal, ""},
		"no accounting": {
			extent("1-10", true), rest, "Done: 4 of 10 tasks (4 with no known outcome).", "",
		},
		"accounting that shows nothing": {Past{}.WithRecords(array, nil), rest, noTotal, ""},
		"accounting alone": {
			Past{}.WithRecords(array, ends), rest, "Done: 2 of 8 tasks (1 completed, 1 failed).", "1 failed",
		},
		"records of other jobs with its number": {
			extent("1-10", true).WithRecords(array, append(ends, older, anothers)), rest,
			"Done: 4 of 10 tasks (1 completed, 1 failed, 2 with no known outcome).", "at least 1 failed",
		},
		"a range that was cancelled after some of it ran": {
			extent("1-10", true).WithRecords(array, append(ends, tasks("1-4", model.Cancelled))), rest,
			"Done: 4 of 10 tasks (1 completed, 1 failed, 2 cancelled).", "1 failed",
		},
		"a failed task that is in the queue again": {
			Past{}.WithRecords(array, ends), append(rest, requeued), "Done: 1 of 8 tasks (1 completed).", "",
		},
		"and has then left it unseen": {
			Past{}.WithRecords(array, ends).WithRows(of(requeued)).WithRecords(array, ends), rest,
			"Done: 2 of 8 tasks (1 completed, 1 with no known outcome).", "",
		},
		"a record that is newer than the poll": {
			Past{}.WithRecords(array, ends).WithRows(of(ran(2, model.Running, 0, 0))), rest,
			"Done: 2 of 8 tasks (1 completed, 1 failed).", "1 failed",
		},
		"tasks that ran between two polls": {
			Past{}.WithRecords(array, ends).WithRows(of(tasks("3-10", model.Pending))), rest,
			"Done: 4 of 10 tasks (1 completed, 1 failed, 2 with no known outcome).", "at least 1 failed",
		},
		"a million tasks, in steps": {
			extent("1-2000000:2", true), of(tasks("101-1999999:2", model.Pending)),
			"Done: 50 of 1000000 tasks (50 with no known outcome).", "",
		},
	} {
		got, isKnown := c.past.Measure(c.parts, submitted+100)
		if !isKnown || got.Sentences() != c.want || got.FailedPhrase() != c.failed {
			t.Errorf("%s: got %q and %q", name, got.Sentences(), got.FailedPhrase())
		}
	}
}

func TestARangeThatWasCutShortGivesNoProgress(t *testing.T) {
	cut := tasks("5-10", model.Pending)
	cut.Task = "5,7,..."
	if got, isKnown := extent("1-10", true).Measure(of(cut), submitted); isKnown {
		t.Errorf("got %+v", got)
	}
}

func TestTimeLeft(t *testing.T) {
	// Two at a time, of 100 seconds each, with 20 between them.
	ends := of(ran(1, model.Completed, 0, 100), ran(2, model.Completed, 0, 100),
		ran(3, model.Completed, 120, 220), ran(4, model.Completed, 120, 220))
	running := of(ran(5, model.Running, 240, 0), ran(6, model.Running, 240, 0))
	waiting := tasks("7-10", model.Pending)
	lowered, dependent := new(*waiting), new(*waiting)
	lowered.Throttle = 1
	dependent.Cause = model.WaitsForJob
	const unknown = -1
	for name, c := range map[string]struct {
		ends, live []*model.Job
		at         model.Time
		want       time.Duration
	}{
		"two more rounds":              {ends, append(running, waiting), 250, 90 + 2*120},
		"the last tasks":               {ends, running, 250, 90},
		"between two rounds":           {ends, of(tasks("5-10", model.Pending)), 220, 3 * 120},
		"a throttle that was lowered":  {ends, append(running, lowered), 250, 90 + 4*120},
		"nothing has started for long": {ends, of(waiting), 1000, unknown},
		"too few have ended":           {ends[:2], append(running, waiting), 250, unknown},
		"the rest are slower":          {ends, append(running, waiting), 400, unknown},
		"some are held":                {ends, append(running, tasks("7-10", model.Held)), 250, unknown},
		"some wait for another job":    {ends, append(running, dependent), 250, unknown},
		"all have ended":               {ends, ends, 250, unknown},
	} {
		got, _ := Past{}.WithRecords(array, c.ends).Measure(c.live, submitted+c.at)
		if left := got.Left.Or(unknown * time.Second); left != c.want*time.Second {
			t.Errorf("%s: got %v", name, left)
		}
	}
}
