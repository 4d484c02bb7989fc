package scheduler

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// sentFor applies a plan, and returns the commands that it sent and the jobs that it spared.
func sentFor(t *testing.T, f *fake, plan *Plan) (commands, spared string) {
	var sent []string
	f.do = func(step backend.Step) ([]string, error) {
		sent = append(sent, strings.Join(step.Args, " "))
		return nil, nil
	}
	var refused []model.Outcome
	for _, report := range plan.Apply(t.Context(), func(int) {}) {
		for _, outcome := range report.Outcomes {
			if outcome.Result == model.Refused || outcome.Result == model.NotSent {
				refused = append(refused, outcome)
			}
		}
	}
	return strings.Join(sent, "; "), told(refused)
}

// rowOf is the choice of one row: a job, or the parts of an array.
func rowOf(shown string, chosenBy Criterion) []Choice {
	choices := []Choice{{Job: described(shown)[0]}}
	if len(described(shown)) > 1 {
		choices = folded(shown, false)
	}
	choices[0].ChosenBy = chosenBy
	return choices
}

func TestAnActionIsBoundToWhatWasShown(t *testing.T) {
	asSeen := model.Change{Action: model.Cancel, OnlyWaiting: true}
	isHeld := func(job *model.Job) bool { return job.State == model.Held }
	const started = " not cancelled: it has started since it was chosen"
	for _, c := range []struct {
		change                   model.Change
		chosenBy                 Criterion
		shown, now, sent, spared string
	}{
		{cancelIt, nil, "1 pending", "1 running", "cancel 1", ""},
		{asSeen, nil, "1 pending", "1 running", "", "1" + started},
		{asSeen, nil, "1 pending", "1 held", "cancel 1", ""},
		{asSeen, nil, "1 running", "1 pending", "cancel 1", ""},
		{asSeen, nil, "1 errored", "1 pending", "", "1 not cancelled: it is no longer errored"},
		{asSeen, nil, "1 pending", "1 unknown", "", "1 not cancelled: its state is now unknown"},
		{asSeen, isHeld, "1 held", "1 pending", "", "1 not cancelled: it no longer matches the filter"},
		{cancelIt, nil, "1 running", "", "", "1 not cancelled: it has left the queue"},
		{cancelIt, nil, "1 running", "1 running bobs", "", "1 not cancelled: its id now belongs to another user's job"},
		{holdIt, nil, "1 pending", "1 running", "",
			"1 not held: it has started, and a hold only keeps a job from starting"},
		{releaseIt, nil, "1 held", "1 running", "", "1 not released: it is running, not held"},
		{requeueIt, nil, "1 running", "1 completed", "", "1 not requeued: it has already ended (completed)"},
		{requeueIt, nil, "1 running", "1 running leaving", "", "1 not requeued: it is already ending"},
		{requeueIt, nil, "1 running", "1 running restarted", "",
			"1 not requeued: it has been restarted since it was chosen"},
		{lowerTime, nil, "1 errored", "1 running", "", "1 not fixed: it has started, so it needs no fix"},
		{clearError, nil, "1 errored", "1 pending", "", "1 not fixed: it is no longer errored"},

		{cancelIt, nil, "3_[4-9] pending", "3_4 running; 3_5 running; 3_[6-9] pending",
			"cancel 3_[6-9]", "3_[4-5]" + started},
		{cancelIt, nil, "3_[4-9] pending", "3_[6-9] pending",
			"cancel 3_[6-9]", "3_[4-5] not cancelled: it has left the queue"},
		{cancelIt, nil, "3_[4-5] pending", "3_4 running; 3_[1,5-9] pending", "cancel 3_5", "3_4" + started},
		{holdIt, nil, "3_5 pending", "3_[4-9] pending", "hold 3_5", ""},

		{asSeen, nil, "3_1 running; 3_[2-9] pending", "3_1 completed; 3_2 running; 3_[3-9] pending", "cancel 3", ""},
		{asSeen, nil, "3_1 held; 3_[2-9] pending", "3_1 held; 3_2 running; 3_[3-9] pending",
			"cancel 3_1 3_[3-9]", "3_2" + started},
		{asSeen, isActive, "3_1 running; 3_2 running", "3_1 pending; 3_2 running",
			"cancel 3_2", "3_1 not cancelled: it no longer matches the filter"},
		{asSeen, nil, "3_1 running; 3_2 running", "3_1 running; 3_2 running; 3_3 running", "cancel 3_1 3_2", ""},
		{asSeen, nil, "3_1 running; 3_2 running", "3_1 completed; 3_2 failed",
			"", "3 not cancelled: it has already ended (failed)"},
		{requeueIt, nil, "8+0 running; 8+1 running", "8+0 running; 8+1 running", "requeue 8", ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fake{queue: described(c.now)}
			proposal, _ := fleetOf(policy{}, f).Propose(c.change, rowOf(c.shown, c.chosenBy))
			sent, spared := sentFor(t, f, proposal.Plan)
			same(t, c.shown+" → "+c.now+": sent", sent, c.sent)
			same(t, c.shown+" → "+c.now+": spared", spared, c.spared)
		})
	}
}

func TestTheUnstartedTasksAloneAreSparedOnceTheyStart(t *testing.T) {
	f := &fake{queue: described("3_1 running; 3_2 running")}
	proposal, _ := fleetOf(policy{}, f).Propose(cancelIt, folded("3_1 running; 3_2 pending", false))
	sent, _ := sentFor(t, f, proposal.Unstarted)
	same(t, "sent", sent, "")
}

func TestNothingIsSentForAJobThatCannotBeChecked(t *testing.T) {
	const unchecked = "1 not cancelled: nothing was sent, as it could not be checked: "
	for want, f := range map[string]*fake{
		unchecked + "down": {queue: described("1 running"), down: errors.New("down")},
		unchecked + `1 record could not be read, starting with ""`: {unreadable: 1},
	} {
		proposal, _ := fleetOf(policy{}, f).Propose(cancelIt, rowOf("1 running", nil))
		sent, spared := sentFor(t, f, proposal.Plan)
		same(t, "sent and spared", sent+spared, want)
	}
}

func TestADamagedListingSettlesNoOutcome(t *testing.T) {
	open := []Report{{Outcomes: []model.Outcome{{Job: job("1", model.Running), Change: cancelIt}}}}
	same(t, "by a whole listing", told(settled(open, &model.Listing{}, backend.Query{})), "1 cancelled")
	same(t, "by a damaged one", told(settled(open, &model.Listing{Unreadable: 1}, backend.Query{})), "")
}
