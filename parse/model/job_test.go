package model

import (
	"slices"
	"testing"
	"time"
)

func part(shape Shape, task string) *Job { return &Job{Base: "7", Task: task, Shape: shape} }

func TestEachStateIsOfOneKind(t *testing.T) {
	type kind struct{ waiting, active, ended bool }
	kinds := map[State]kind{
		Errored: {waiting: true}, Pending: {waiting: true}, Held: {waiting: true},
		Running: {active: true}, Suspended: {active: true},
		Failed: {ended: true}, Completed: {ended: true}, Cancelled: {ended: true},
		Unknown: {},
	}
	for rank, state := range States() {
		got := kind{state.Waiting(), state.Active(), state.Ended()}
		job := Job{State: state}
		if got != kinds[state] || job.Live() == got.ended || state.Rank() != rank {
			t.Errorf("%s: got %+v, live %t, rank %d", state, got, job.Live(), state.Rank())
		}
	}
}

func TestOverlaps(t *testing.T) {
	for _, c := range []struct {
		a, b *Job
		want bool
	}{
		{part(Single, ""), part(Single, ""), true},
		{part(Single, ""), &Job{Base: "8"}, false},
		{part(Whole, ""), part(Task, "3"), true},
		{part(Task, "3"), part(Task, "3"), true},
		{part(Task, "3"), part(Task, "4"), false},
		{part(Component, "0"), part(Component, "1"), false},
		{part(Task, "3"), part(Unstarted, "1-9:2"), true},
		{part(Task, "4"), part(Unstarted, "1-9:2"), false},
		{part(Subrange, "1-5"), part(Unstarted, "5-9"), true},
		{part(Subrange, "1-4"), part(Unstarted, "5-9"), false},
		{part(Subrange, "1-4"), part(Task, "2"), true},
	} {
		if c.a.Overlaps(c.b) != c.want || c.b.Overlaps(c.a) != c.want {
			t.Errorf("%q and %q: want %t", c.a.Task, c.b.Task, c.want)
		}
	}
}

func TestWholeIsSpeltAsItsSchedulerDoes(t *testing.T) {
	for _, c := range []struct {
		scheduler Scheduler
		shape     Shape
		id, want  string
	}{
		{Slurm, Task, "7_3", "7"},
		{Slurm, Unstarted, "7_[3-9]", "7"},
		{Slurm, Component, "7+3", "7"},
		{GridEngine, Task, "7.3", "7"},
		{PBS, Task, "7[3].srv", "7[].srv"},
		{PBS, Whole, "7[]", "7[]"},
		{PBS, Task, "7_3", "7"},
		{Torque, Unstarted, "7[3-9].srv", "7[].srv"},
		{0, Unstarted, "7_[3-9]", "7"},
	} {
		job := Job{Scheduler: c.scheduler, Shape: c.shape, ID: c.id, Base: "7", Task: "3"}
		whole := job.Whole()
		if whole.ID != c.want || whole.Task != "" || whole.Shape != Whole || job.ID != c.id {
			t.Errorf("%s %s: got %+v", c.scheduler, c.id, whole)
		}
	}
	single := &Job{Scheduler: PBS, ID: "7.srv", Base: "7"}
	if whole := single.Whole(); whole == single || *whole != *single {
		t.Errorf("a single job's whole is %+v, not a copy of it", whole)
	}
}

func TestAnArrayTakesTheStateThatMattersMost(t *testing.T) {
	order := []State{Errored, Running, Suspended, Pending, Held, Failed, Unknown, Cancelled, Completed}
	var parts []*Job
	for _, state := range slices.Backward(order) {
		parts = append(parts, &Job{Base: "7", Shape: Unstarted, State: state, Tasks: Some(2)})
		whole, counts := Summarize(parts)
		if whole.State != state || whole.Tasks != Some(2*len(parts)) || counts[state] != 2 {
			t.Errorf("with %s: got %s, %s tasks, %v", state, whole.State, whole.Tasks, counts)
		}
	}
	if whole, _ := Summarize(nil); whole != nil {
		t.Errorf("no parts came to %+v", whole)
	}
}

func TestTheWordsOfAnArray(t *testing.T) {
	task := func(state State, why string) *Job { return &Job{Shape: Task, State: state, Why: why} }
	for want, parts := range map[string][]*Job{
		"own":                         {task(Pending, "own")},
		"1 running, 1 held":           {task(Held, "own"), task(Running, "own")},
		"first; 2 errored, 1 running": {task(Running, ""), task(Errored, "first"), task(Errored, "second")},
	} {
		if whole, _ := Summarize(parts); whole.Why != want {
			t.Errorf("got %q, want %q", whole.Why, want)
		}
	}
}

func TestConcludes(t *testing.T) {
	running := &Job{Base: "7", State: Running, Submitted: 1000, Started: 1100}
	waiting := &Job{Base: "7", State: Pending, Submitted: 1000}
	for name, c := range map[string]struct {
		seen   *Job
		record Job
		want   bool
	}{
		"not ended":                   {running, Job{Base: "7", State: Running, Started: 1100}, false},
		"another job":                 {running, Job{Base: "8", State: Failed, Started: 1100}, false},
		"no end time":                 {running, Job{Base: "7", State: Failed, Started: 1100}, true},
		"an attempt with no end time": {running, Job{Base: "7", State: Failed, Started: 1099}, false},
		"started as it was submitted": {waiting, Job{Base: "7", State: Failed, Started: 1000, Ended: 1001}, true},
		"started before that":         {waiting, Job{Base: "7", State: Failed, Started: 999, Ended: 1001}, false},
		"ended without a start":       {waiting, Job{Base: "7", State: Failed, Ended: 1000}, true},
		"long ago without a start":    {waiting, Job{Base: "7", State: Failed, Ended: 999}, false},
		"cancelled at no known time":  {waiting, Job{Base: "7", State: Cancelled}, true},
		"failed at no known time":     {&Job{Base: "7"}, Job{Base: "7", State: Failed}, false},
	} {
		if got := c.record.Concludes(c.seen); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestPartNamesItsOwnTasksOnly(t *testing.T) {
	waiting := &Job{ID: "7_[1-9]", Base: "7", Task: "1-9", Shape: Unstarted, Tasks: Some(9), Name: "fit"}
	for named, shape := range map[Job]Shape{
		{ID: "7_3", Task: "3", Shape: Task, Tasks: Some(1)}:            Task,
		{ID: "7_[3-4]", Task: "3-4", Shape: Unstarted, Tasks: Some(2)}: Subrange,
	} {
		want := Job{ID: named.ID, Base: "7", Task: named.Task, Shape: shape, Tasks: named.Tasks, Name: "fit"}
		if got := waiting.Part(&named); *got != want {
			t.Errorf("got %+v, want %+v", *got, want)
		}
	}
}

func TestAVanishedJobKeepsNothingOfItsLastState(t *testing.T) {
	job := Job{
		Name: "fit", Shape: Unstarted, State: Pending, Cause: UsageLimit, LimitKind: BudgetLimit,
		RawState: "PD", Reason: "a", Path: "/w", Estimated: 1, Elapsed: Some[time.Duration](1),
	}
	want := Job{Name: "fit", Shape: Subrange, Cause: Vanished, Why: "left the queue; outcome unknown"}
	if got := job.Vanished(); *got != want || got.Live() {
		t.Errorf("got %+v, live %t", *got, got.Live())
	}
}

func TestOnlyUnstartedTasksKeepTheirKeyAsTheyChange(t *testing.T) {
	for shape, want := range map[Shape]bool{Unstarted: true, Subrange: false} {
		if same := part(shape, "1-9").Key() == part(shape, "2-9").Key(); same != want {
			t.Errorf("shape %d: got %t", shape, same)
		}
	}
}

func TestDependencies(t *testing.T) {
	for depends, want := range map[Depends]string{
		"afterok:4:5+10,afterany:6_*(unfulfilled)": "waits for 4, 5, 6",
		"afterok:4?afterok:5(failed)":              "needs job 5, which failed or was cancelled",
		"afternotok:4(failed)":                     "needs job 4 to fail, which it did not",
		"singleton":                                "waits for an earlier job of the same name",
	} {
		if got := depends.Phrase(); got != want {
			t.Errorf("%s: got %q, want %q", depends, got, want)
		}
	}
	if !Depends("afterok:4?afterok:5").AnyOne() || Depends("afterok:4,afterok:5").AnyOne() {
		t.Error("any one and all were confused")
	}
}

func TestEverySchedulerHasAWholeRow(t *testing.T) {
	for _, scheduler := range Schedulers() {
		parsed, ok := ParseScheduler(scheduler.String())
		named := scheduler.Title() != "" && scheduler.Brief() != ""
		if !ok || parsed != scheduler || !named || schedulers[scheduler].wholeID == nil {
			t.Errorf("scheduler %d has the row %+v", scheduler, schedulers[scheduler])
		}
	}
}
