package scheduler

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// arrayOutcome reads "failed: 1 failed, 2 completed".
func arrayOutcome(u Update) string {
	whole, _ := model.Summarize(u.Snapshots[0].Jobs)
	return whole.State.String() + ": " + whole.Why
}

func TestAnArrayEndsWithTheOutcomeOfAllItsTasks(t *testing.T) {
	const doubted = "unknown: 2 completed; other tasks may have ended unseen, and accounting does not tell"
	for name, c := range map[string]struct {
		firstEnds         time.Duration
		first             model.State
		noHistory, isDown bool
		want              string
	}{
		"failed before the screen":    {-time.Hour, model.Failed, false, false, "failed: 1 failed, 2 completed"},
		"completed before the screen": {-time.Hour, model.Completed, false, false, "completed: 3 completed"},
		"failed long before the last": {time.Minute, model.Failed, false, false, "failed: 1 failed, 2 completed"},
		"no accounting":               {-time.Hour, model.Failed, true, false, doubted},
		"accounting is down":          {-time.Hour, model.Failed, false, true, doubted},
	} {
		for _, listsEnded := range []time.Duration{0, 5 * time.Minute} {
			if listsEnded == 0 && (c.noHistory || c.isDown) {
				continue // nothing is known of any task
			}
			synctest.Test(t, func(t *testing.T) {
				s := newTimed()
				s.listsEnded, s.noHistory, s.historyDown = listsEnded, c.noHistory, c.isDown
				s.run("3_1", -2*time.Hour, -2*time.Hour, c.firstEnds, c.first)
				s.run("3_2", -2*time.Hour, -time.Minute, 20*time.Minute, model.Completed)
				s.run("3_3", -2*time.Hour, -time.Minute, 20*time.Minute, model.Completed)
				w := s.fleet().Watch(t.Context(), Scope{}, 10*time.Second)
				pass(t, w, 20*time.Minute-time.Second)
				update := pass(t, w, 3*time.Minute)
				same(t, name, arrayOutcome(update), c.want)
				same(t, name+": changes", rows(update.Changed), "3_2 completed, 3_3 completed")
				same(t, name+": rows later", rows(pass(t, w, time.Hour).Snapshots[0].Jobs), "")
			})
		}
	}
}

func TestAnArrayThatEndedBeforeTheScreenOpenedHasItsForgottenFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.listsEnded = 5 * time.Minute
		s.run("3_1", -time.Hour, -time.Hour, -time.Hour, model.Failed)
		s.run("3_2", -time.Hour, -time.Hour, -time.Second, model.Completed)
		update := pass(t, s.fleet().Watch(t.Context(), Scope{}, 10*time.Second), 30*time.Second)
		same(t, "outcome", arrayOutcome(update), "failed: 1 failed, 1 completed")
		same(t, "changes", rows(update.Changed), "")
		same(t, "accounting commands", s.count("history"), 1)
	})
}

func TestAnArraySeenFromItsStartCompletesWithoutAccounting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.listsEnded, s.noHistory = 5*time.Minute, true
		s.run("3_1", time.Minute, time.Minute, 2*time.Minute, model.Completed)
		s.run("3_2", time.Minute, time.Minute, 20*time.Minute, model.Completed)
		update := pass(t, s.fleet().Watch(t.Context(), Scope{}, 10*time.Second), 23*time.Minute)
		same(t, "outcome", arrayOutcome(update), "completed: 2 completed")
	})
}

// submittedAs is a scheduler that tells of one extent for any array.
type submittedAs struct {
	backend.Backend
	extent backend.Extent
}

func (s submittedAs) Extents(_ context.Context, arrays []*model.Job) (map[string]backend.Extent, error) {
	return map[string]backend.Extent{arrays[0].Base: s.extent}, nil
}

func TestAnArrayIsNotCompletedIfTasksWereCancelledUnseen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.listsEnded = 5 * time.Minute
		s.run("3_1", -time.Hour, -time.Hour, 5*time.Second, model.Completed)
		four, _ := model.ParseTasks("1-4")
		fleet := s.fleet()
		fleet.Cluster("c1").backend = submittedAs{s, backend.Extent{Tasks: four, Sure: true}}
		update := pass(t, fleet.Watch(t.Context(), Scope{}, 10*time.Second), 11*time.Second)
		same(t, "outcome", arrayOutcome(update), "unknown: 1 completed, 3 unknown")
	})
}

func TestWhyCountsTheTasksThatLeftNoRecord(t *testing.T) {
	four, _ := model.ParseTasks("1-4")
	for _, c := range []struct {
		second model.State
		extent backend.Extent
		want   string
	}{
		{model.Completed, backend.Extent{Tasks: four, Sure: true}, "Unknown: 2 completed, 2 unknown[Tasks 3-4 are in"},
		{model.Completed, backend.Extent{Tasks: four}, "Unknown: 2 completed, 2 unknown[Tasks 3-4 are in"},
		{model.Failed, backend.Extent{Tasks: four, Sure: true}, "Failed: 1 failed, 1 completed, 2 unknown[Tasks 3-4"},
		{model.Completed, backend.Extent{}, "Completed: 2 completed[]"},
	} {
		f := &fake{ended: []*model.Job{job("3_1", model.Completed), job("3_2", c.second)}}
		for _, task := range f.ended {
			task.Scheduler = model.Slurm
		}
		cluster := fleetOf(policy{}, f).Cluster("c1")
		cluster.backend = submittedAs{f, c.extent}
		diagnosis, _, err := cluster.Explain(t.Context(), f.ended[0].Whole())
		got := fmt.Sprintf("%s%v", diagnosis.Summary, diagnosis.Evidence)
		if err != nil || !strings.HasPrefix(got, c.want) {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		}
	}
}

func TestWhyBlamesTheCapOnlyOfAnArrayThatIsAtIt(t *testing.T) {
	for running, wantsCap := range []bool{false, false, true} {
		waiting := job("3_[3-9]", model.Pending)
		waiting.Scheduler, waiting.Cause, waiting.Throttle = model.Slurm, model.Throttled, 2
		tasks := []*model.Job{job("3_1", model.Running), job("3_2", model.Running)}
		f := &fake{queue: append(slices.Clone(tasks[:running]), waiting)}
		diagnosis, _, err := fleetOf(policy{}, f).Cluster("c1").Explain(t.Context(), waiting)
		same(t, "error", err, nil)
		blamesCap := strings.Contains(fmt.Sprint(diagnosis.Next), "the next task starts when one ends")
		same(t, fmt.Sprint(running, " running: ", diagnosis.Next), blamesCap, wantsCap)
	}
}
