package views

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/part"
)

// run is a job, a task or a range, by its Slurm id, that ran for ten seconds up to a time.
func run(id string, state model.State, ended model.Time) *model.Job {
	base, task, inArray := strings.Cut(id, "_")
	job := &model.Job{ID: id, Base: base, Task: task, State: state, Submitted: 1, Started: ended - 10, Ended: ended}
	switch {
	case strings.Contains(task, "-"):
		job.Shape = model.Subrange
	case inArray:
		job.Shape = model.Task
	}
	return job
}

func TestEachEndedJobIsInHistoryOnce(t *testing.T) {
	type jobs = []*model.Job
	done := func(id string) *model.Job { return run(id, model.Completed, 100) }
	for name, c := range map[string]struct {
		records, earlier, polled jobs
		want                     string
	}{
		"it has just ended": {
			records: jobs{done("1")}, polled: jobs{done("2"), run("3", model.Running, 0)},
			want: "1 completed, 2 completed",
		},
		"accounting has it": {
			records: jobs{done("1")}, polled: jobs{run("1", model.Failed, 101)}, want: "1 completed",
		},
		"the poll has forgotten it": {earlier: jobs{done("1")}, want: "1 completed"},
		"the poll still has it":     {earlier: jobs{done("1")}, polled: jobs{done("1")}, want: "1 completed"},
		"it was requeued":           {earlier: jobs{done("1")}, polled: jobs{run("1", model.Pending, 0)}},
		"it ran again": {
			records: jobs{done("1")}, polled: jobs{run("1", model.Failed, 500)}, want: "1 failed",
		},
		"nobody knows how it ended": {polled: jobs{done("1").Vanished()}},
		"another task ended": {
			records: jobs{done("5_1")}, polled: jobs{done("5_1"), done("5_2")}, want: "5_1 completed, 5_2 completed",
		},
		"accounting has its range": {
			records: jobs{done("5_1-3")}, polled: jobs{done("5_2")}, want: "5_1-3 completed",
		},
		"accounting has its tasks": {
			records: jobs{done("5_1"), done("5_2")}, earlier: jobs{done("5_1-2")}, want: "5_1 completed, 5_2 completed",
		},
	} {
		recorded := newRecords(scheduler.Scope{}, day, c.records)
		var shown []string
		for _, job := range recorded.with(recorded.unrecorded([]scheduler.Snapshot{{Jobs: c.polled}}, c.earlier)) {
			shown = append(shown, job.ID+" "+job.State.String())
		}
		slices.Sort(shown)
		if got := strings.Join(shown, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHistoryTakesNothingOutsideItsScopeOrItsDay(t *testing.T) {
	jobs := []*model.Job{run("1", model.Completed, 100)}
	for name, snapshot := range map[string]scheduler.Snapshot{
		"everyone's jobs": {Jobs: jobs, Scope: scheduler.Scope{All: true}},
		"a day later":     {Jobs: jobs, AsOf: 101 + 24*60*60},
	} {
		none := newRecords(scheduler.Scope{}, day, nil)
		if got := none.unrecorded([]scheduler.Snapshot{snapshot}, nil); len(got) > 0 {
			t.Errorf("it took a job from a poll of %s", name)
		}
	}
}

// finishAll runs a request's tasks, and those that come of them.
func finishAll(ctx context.Context, s part.State, request part.Request) {
	switch request := request.(type) {
	case part.Task:
		finishAll(ctx, s, request.Run(ctx).Deliver(s))
	case part.Batch:
		for _, one := range request {
			finishAll(ctx, s, one)
		}
	}
}

func TestHistoryAsksAgainOnlyWhileTheUserIsThereAndJobsEnd(t *testing.T) {
	clusters, _ := scheduler.Open(scheduler.Options{Demo: true}).Clusters(t.Context())
	for _, c := range []struct {
		attended bool
		ends     int // one at each poll, from the first
		want     int
	}{
		{attended: false, ends: 60, want: 0},
		{attended: true, ends: 60, want: 20},
		{attended: true, ends: 1, want: 3}, // its record never comes
		{attended: true, ends: 0, want: 0},
	} {
		s := part.State{Now: time.Now(), Attended: c.attended, Snapshots: []scheduler.Snapshot{{Cluster: clusters[0]}}}
		view := newHistory()
		finishAll(t.Context(), s, view.Update(s, part.Opened))
		recorded, fetches := len(view.list.Index().Jobs), 0
		for poll := range 60 {
			s.Now = s.Now.Add(10 * time.Second)
			s.Snapshots[0].Jobs = nil
			if poll < c.ends {
				s.Snapshots[0].Jobs = []*model.Job{run(strings.Repeat("9", poll+1), model.Failed, 100)}
			}
			request := view.Update(s, part.Polled)
			if view.fetching.Busy() {
				fetches++
			}
			finishAll(t.Context(), s, request)
		}
		if added := len(view.list.Index().Jobs) - recorded; fetches != c.want || added < c.ends {
			t.Errorf("%+v: %d fetches in ten minutes, and %d more jobs", c, fetches, added)
		}
	}
}

func openDemoHistory(t *testing.T) (*history, part.State) {
	fleet := scheduler.Open(scheduler.Options{Demo: true})
	clusters, _ := fleet.Clusters(t.Context())
	s := part.State{Fleet: fleet, Now: time.Now(), Snapshots: []scheduler.Snapshot{{Cluster: clusters[0]}}}
	view := newHistory()
	finishAll(t.Context(), s, view.Update(s, part.Opened))
	return view, s
}

func TestHistoryGoesBackInSteps(t *testing.T) {
	view, s := openDemoHistory(t)
	check := func(request part.Request, caption string, want int) {
		t.Helper()
		finishAll(t.Context(), s, request)
		isOther := func(job *model.Job) bool { return job.Name != "integrate" }
		runs := len(slices.DeleteFunc(slices.Clone(view.list.Index().Jobs), isOther))
		if view.caption(s) != caption || runs != want {
			t.Errorf("%s has %d runs; want %s, with %d", view.caption(s), runs, caption, want)
		}
	}
	check(nil, "last 24 hours", 1)
	check(view.goFurtherBack(s), "last 7 days", 2)
	check(view.goFurtherBack(s), "last 30 days", 3)
	check(view.Update(s, part.Refreshed), "last 30 days", 3)
	check(view.goFurtherBack(s), "last 90 days", 3)
	s.Scope.All = true
	check(view.Update(s, part.Polled), "last 30 days", 3)
	check(view.goFurtherBack(s), "last 30 days", 3)
	check(view.goLessFarBack(s), "last 7 days", 2)
}

func TestALongHistoryIsAskedForOnce(t *testing.T) {
	view, s := openDemoHistory(t)
	finishAll(t.Context(), s, view.goFurtherBack(s))
	// Accounting has neither of these, so only the one that it is not asked about can stay.
	cluster := s.Clusters()[0]
	for id, ago := range map[string]time.Duration{"1": 3 * day, "2": time.Hour} {
		job := run(id, model.Completed, before(cluster.Now(), ago))
		job.Cluster = cluster.Name
		view.records.jobs = append(view.records.jobs, job)
	}
	finishAll(t.Context(), s, view.Update(s, part.Refreshed))
	if jobs := view.list.Index().Jobs; jobs[0].ID != "1" || jobs[1].ID == "2" {
		t.Errorf("the first jobs are %s and %s", jobs[0].ID, jobs[1].ID)
	}
}

func TestAnEmptyHistoryIsToldFromOneThatFailed(t *testing.T) {
	for want, err := range map[string]error{
		"No job has ended in the last 24 hours": nil,
		"Accounting gave no answer":             errors.New("connection refused"),
		"With no accounting":                    scheduler.ErrNoHistory,
	} {
		view, s := openDemoHistory(t)
		if err != nil {
			view.failures = []scheduler.Failure{{Err: err}}
		}
		s.Attended = true
		s.Now = s.Now.Add(historyRest)
		asksAgain := view.outdated(s, part.Polled)
		if got := view.emptyText(s); !strings.HasPrefix(got, want) || asksAgain != view.accountingFailed() {
			t.Errorf("%v: it says %q, and asks again: %v", err, got, asksAgain)
		}
	}
}
