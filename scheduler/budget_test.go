package scheduler

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
)

func TestLeftAloneAllRequestsTogetherKeepToTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 0)
		requests := func() int { return f.count("jobs") + f.count("nodes") + f.count("history") + f.count("causes") }
		pass(t, w, 3*time.Minute)
		before := requests()
		ended := 0
		// Each minute one job fails and leaves, and another takes its place.
		for minute := range 60 {
			f.edit(func() {
				f.queue = []*model.Job{job(strconv.Itoa(minute+1), model.Running)}
				f.ended = append(f.ended, job(strconv.Itoa(minute), model.Failed))
			})
			ended += len(only(pass(t, w, time.Minute).Changed, hasEnded))
		}
		if made := requests() - before; made > 90+maxSpareRequests {
			t.Errorf("%d requests in an idle hour", made)
		}
		ended += len(only(pass(t, w, 5*time.Minute).Changed, hasEnded))
		same(t, "failures told", ended, 59)
	})
}

func TestLeftAloneNoChoreStarvesAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 0)
		pass(t, w, 3*time.Minute)
		before := f.count("jobs") + f.count("nodes")
		// Each minute one job fails and leaves, and another is newly errored.
		for minute := range 120 {
			f.edit(func() {
				errored := job(strconv.Itoa(1000+minute), model.Errored)
				errored.Cause = model.ErrorState
				f.queue = []*model.Job{job(strconv.Itoa(minute+1), model.Running), errored}
				f.ended = append(f.ended, job(strconv.Itoa(minute), model.Failed))
			})
			pass(t, w, time.Minute)
		}
		made := -before
		for _, call := range []string{"jobs", "nodes", "history", "causes"} {
			made += f.count(call)
			for i := 1; i < len(f.calls[call]); i++ {
				if gap := f.calls[call][i].Sub(f.calls[call][i-1]); gap > 15*time.Minute {
					t.Errorf("%s went unasked for %v", call, gap)
				}
			}
			if f.count(call) < 8 {
				t.Errorf("%s was asked %d times in two hours", call, f.count(call))
			}
		}
		if made > 180+maxSpareRequests+1 {
			t.Errorf("%d requests in two idle hours", made)
		}
	})
}

func TestWhatCanWaitLeavesARequestForWhatIsUrgent(t *testing.T) {
	var b budget
	start := time.Now()
	b.earn(start, false)
	b.take(canWait)
	same(t, "while the user is there", b.allows(canWait), true)
	b.earn(start, true)
	same(t, "what can wait, with one in hand", b.allows(canWait), false)
	same(t, "what is urgent, with one in hand", b.allows(urgent), true)
	b.earn(start.Add(time.Hour), true)
	same(t, "what can wait, after an hour", b.take(canWait), true)
	same(t, "a second request", b.take(urgent), true)
	same(t, "a third, on credit", b.take(immediate), true)
	same(t, "a fourth, on credit", b.take(immediate), false)
}
