package scheduler

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// pass lets time go by on the test's simulated clock, and returns what the watch then shows.
func pass(t *testing.T, w *Watch, d time.Duration) Update {
	t.Helper()
	time.Sleep(d)
	synctest.Wait()
	signal(w.news)
	update, err := w.Next(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return update
}

func TestThePaceFollowsTheUser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 0)
		for range 59 {
			pass(t, w, 2*time.Second)
			w.Touch()
		}
		same(t, "polls in two busy minutes", f.count("jobs"), 12)
		same(t, "node polls in two busy minutes", f.count("nodes"), 2)
		pass(t, w, 2*time.Minute)
		before := f.count("jobs") + f.count("nodes")
		pass(t, w, time.Hour)
		if commands := f.count("jobs") + f.count("nodes") - before; commands < 70 || commands > 73 {
			t.Errorf("%d commands in an idle hour; want a poll a minute, and nodes every five", commands)
		}
	})
}

func TestNothingButRefreshGoesUnderTheFloor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		w := fleetOf(policy{minInterval: 30 * time.Second}, f).Watch(t.Context(), Scope{}, time.Second)
		pass(t, w, 5*time.Second)
		w.SetScope(Scope{All: true})
		pass(t, w, 24*time.Second)
		same(t, "polls before the floor", f.count("jobs"), 1)
		same(t, "privacy is told", pass(t, w, 2*time.Second).Snapshots[0].HidesOthers, true)
		w.Refresh()
		pass(t, w, 0)
		same(t, "polls after a refresh", f.count("jobs"), 3)
	})
}

func TestARefreshListsTheNodesWithinTheFloor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		w := fleetOf(policy{minInterval: 20 * time.Second}, f).Watch(t.Context(), Scope{}, 0)
		pass(t, w, 25*time.Second)
		w.Refresh()
		pass(t, w, time.Second)
		same(t, "after a plain refresh", f.count("nodes"), 1)
		for range 5 {
			w.RefreshWithNodes()
			pass(t, w, time.Second)
		}
		same(t, "after five with nodes", f.count("nodes"), 2)
		pass(t, w, 25*time.Second)
		same(t, "once the floor allows", f.count("nodes"), 3)
	})
}

func TestRefreshAddsNothingToAPollThatIsUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := &fake{takes: 8 * time.Second}
		w := fleetOf(policy{}, slow).Watch(t.Context(), Scope{}, time.Hour)
		pass(t, w, time.Minute)
		for range 30 {
			w.Refresh()
			pass(t, w, 100*time.Millisecond)
		}
		pass(t, w, time.Minute)
		same(t, "polls", slow.count("jobs"), 2)
	})
}

func TestASlowSchedulerIsAskedLessAndDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, quick := &fake{takes: 20 * time.Second}, &fake{}
		pass(t, fleetOf(policy{}, slow, quick).Watch(t.Context(), Scope{}, 5*time.Second), 219*time.Second)
		same(t, "slow polls", slow.count("jobs"), 1)
		same(t, "quick polls", quick.count("jobs"), 44)
	})
}

func TestAnOutageKeepsTheRowsBacksOffAndTellsOfNoChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: []*model.Job{job("1", model.Running)}}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 10*time.Second)
		same(t, "changes at the first poll", len(pass(t, w, time.Second).Changed), 0)
		f.edit(func() { f.down = errors.New("down") })
		update := pass(t, w, 5*time.Minute)
		same(t, "rows", rows(update.Snapshots[0].Jobs), "1 running")
		same(t, "stale", update.Snapshots[0].Err != nil, true)
		same(t, "polls", f.count("jobs"), 7) // at 0, 10, 20, 40, 80, 160 and 280 s
		f.edit(func() { f.down = nil })
		after := pass(t, w, 2*time.Minute)
		same(t, "error after it", after.Snapshots[0].Err, nil)
		same(t, "changes", len(update.Changed)+len(after.Changed), 0)
	})
}

func TestAJobThatLeavesGetsItsRealOutcomeOrNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: described("1 running; 2 running; 3_[1-2] pending")}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 10*time.Second)
		pass(t, w, time.Second)
		f.edit(func() { f.queue, f.unreadable = nil, 1 })
		same(t, "from a damaged listing", len(pass(t, w, 10*time.Second).Changed)+f.count("history"), 0)
		f.edit(func() { f.queue, f.unreadable = described("3_1 running; 3_2 running"), 0 })
		update := pass(t, w, 10*time.Second)
		same(t, "rows", rows(update.Snapshots[0].Jobs), "1 unknown, 2 unknown, 3_1 running, 3_2 running")
		same(t, "changes", rows(update.Changed), "3_1 running, 3_2 running")
		f.edit(func() { f.ended = []*model.Job{job("1", model.Failed)} })
		update = pass(t, w, 4*time.Minute)
		same(t, "rows", rows(update.Snapshots[0].Jobs), "1 failed, 2 unknown, 3_1 running, 3_2 running")
		same(t, "changes", rows(update.Changed), "1 failed, 2 unknown")
		same(t, "rows later", rows(pass(t, w, 2*time.Minute).Snapshots[0].Jobs), "3_1 running, 3_2 running")
		same(t, "accounting commands", f.count("history"), 6) // three tries, and three sweeps after them
	})
}

func TestChangingScopeCostsLittleAndInventsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: []*model.Job{job("1", model.Running), job("2", model.Running)}, takes: time.Second}
		f.queue[1].User = "bob"
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{All: true}, time.Minute)
		pass(t, w, 2*time.Second)
		w.SetScope(Scope{})
		same(t, "narrowed", rows(pass(t, w, 50*time.Second).Snapshots[0].Jobs), "1 running")
		same(t, "polls", f.count("jobs"), 1)
		w.SetScope(Scope{User: "bob"})
		pass(t, w, 11*time.Second)
		w.SetScope(Scope{})
		pass(t, w, 5*time.Second)
		same(t, "polls within ten times the last", f.count("jobs"), 2)
		update := pass(t, w, 10*time.Second)
		same(t, "rows and changes", rows(update.Snapshots[0].Jobs)+rows(update.Changed), "1 running")
	})
}

func TestACauseIsFetchedOnceAndNamedInWhatItBlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errored, other, held := job("1", model.Errored), job("2", model.Errored), job("3", model.Held)
		errored.Cause = model.ErrorState
		other.Cause = model.ErrorState
		held.Cause = model.WaitsForJob
		held.Depends = "afterany:1"
		f := &fake{queue: []*model.Job{errored, other, held}}
		jobs := pass(t, fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 0), time.Hour).Snapshots[0].Jobs
		same(t, "whys", jobs[0].Why+"; "+jobs[2].Why, "can't chdir; waits for 1, which is errored")
		same(t, "commands", f.count("causes"), 1)
	})
}

func TestAnOlderPollDoesNotBringACancelledJobBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: []*model.Job{job("1", model.Running)}}
		f.do = f.remove
		fleet := fleetOf(policy{}, f)
		w := fleet.Watch(t.Context(), Scope{}, 10*time.Second)
		pass(t, w, time.Second)
		f.edit(func() { f.takes = 5 * time.Second })
		pass(t, w, 10*time.Second) // the second poll is on its way, with the job in it
		f.edit(func() { f.takes = 0 })
		w.Apply(cancel(t, fleet, job("1", model.Running)))
		for _, d := range []time.Duration{0, 5 * time.Second, time.Minute} {
			update := pass(t, w, d)
			same(t, "rows", rows(update.Snapshots[0].Jobs)+rows(update.Changed), "1 cancelled")
		}
	})
}

func TestAnInterruptedActionIsSettledAndNeverResent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: []*model.Job{job("1", model.Running)}}
		f.do = func(step backend.Step) ([]string, error) {
			f.down = errors.New("link lost")
			_, _ = f.remove(step)
			return nil, shell.ErrInterrupted
		}
		fleet := fleetOf(policy{}, f)
		w := fleet.Watch(t.Context(), Scope{}, 10*time.Second)
		pass(t, w, time.Second)
		report := cancel(t, fleet, job("1", model.Running))
		same(t, "at first", report.Outcomes[0].Result, model.Unconfirmed)
		w.Apply(report)
		f.edit(func() { f.down = nil })
		update := pass(t, w, 10*time.Second)
		same(t, "then", told(update.Settled), "1 cancelled")
		same(t, "commands", f.count("do"), 1)
	})
}

func TestTenThousandPollsLeaveNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 10*time.Second)
		next := 0
		poll := func(times int) (objects uint64, goroutines int) {
			for range times {
				next++
				f.edit(func() {
					f.queue = described(fmt.Sprintf("%d running; %d errored", next, next+1))
					f.queue[1].Cause = model.ErrorState
					clear(f.calls)
				})
				pass(t, w, 10*time.Second)
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return stats.HeapObjects, runtime.NumGoroutine()
		}
		objects, goroutines := poll(100)
		// Keeping even one object in ten polls would show.
		laterObjects, laterGoroutines := poll(10_000)
		if laterObjects > objects+1000 || laterGoroutines > goroutines {
			t.Errorf("from %d objects and %d goroutines to %d and %d",
				objects, goroutines, laterObjects, laterGoroutines)
		}
	})
}
