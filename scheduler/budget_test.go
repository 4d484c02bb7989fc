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

func TestWhatCanWaitLeavesARequestForWhatIsUrgent(t *testing.T) {
	var b budget
	start := time.Now()
	b.earn(start, false)
	b.spend()
	same(t, "while the user is there", b.allows(canWait), true)
	b.earn(start, true)
	same(t, "what can wait, with one in hand", b.allows(canWait), false)
	same(t, "what is urgent, with one in hand", b.allows(urgent), true)
	b.earn(start.Add(time.Hour), true)
	same(t, "what can wait, after an hour", b.allows(canWait), true)
	b.spend()
	b.spend()
	same(t, "a third request, after an hour", b.allows(urgent), false)
}
