package scheduler

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// folded is the choice of an array's parts by one row.
func folded(parts string, partial bool) []Choice {
	whole, _ := model.Summarize(described(parts))
	return []Choice{{Job: whole, Parts: described(parts), Partial: partial}}
}

func TestWhatAnActionNamesOfAChoice(t *testing.T) {
	const begun = "3_1 completed; 3_2 running; 3_[3-9] pending"
	for _, c := range []struct {
		change  model.Change
		choices []Choice
		want    string
	}{
		{cancelIt, folded(begun, false), "cancel 3"},
		{cancelIt, folded(begun, true), "cancel 3_2 3_[3-9]"},
		{holdIt, folded(begun, false), "hold 3_[3-9]"},
		{holdIt, folded("3_1 unknown; 3_2 unknown", true), "hold 3_1 3_2"},
		{requeueIt, folded(begun, false), "requeue 3_2"},
		{requeueIt, folded("8+0 running; 8+1 running", false), "requeue 8"},
		{releaseIt, folded("3_1 held; 3_[2-9] pending", false), "release 3_1"},
		{releaseIt, folded(begun, false), "cannot release 3: it is pending, not held"},
		{cancelIt, nil, "there is no job to cancel"},
	} {
		proposal, err := fleetOf(policy{}, &fake{}).Propose(c.change, c.choices)
		got := strings.ReplaceAll(strings.Join(proposal.Commands, "; "), "'", "")
		if err != nil {
			got = err.Error()
		}
		same(t, "commands", got, c.want)
	}
}

func TestCancellingABegunArrayOffersItsUnstartedTasksAlone(t *testing.T) {
	fleet := fleetOf(policy{}, &fake{})
	begun, _ := fleet.Propose(cancelIt, folded("3_2 running; 3_[3-9] pending", false))
	same(t, "unstarted", rows(begun.Unstarted.Jobs()), "3_[3-9] pending")
	waiting, _ := fleet.Propose(cancelIt, folded("3_2 held; 3_[3-9] pending", false))
	same(t, "with none started", waiting.Unstarted, nil)
}

func TestOneKeyReleasesOnlyWhenAllThatWaitsIsHeld(t *testing.T) {
	for parts, want := range map[string]model.Action{
		"3_1 running; 3_[2-9] held": model.Release,
		"3_1 held; 3_[2-9] pending": model.Hold,
		"3_1 running; 3_2 running":  model.Hold,
	} {
		same(t, parts, HoldOrRelease(folded(parts, false)), want)
	}
}

func TestAFixWithAWarningIsNeverMadeInBulk(t *testing.T) {
	jobs := described("1 errored dead; 2 errored dead")
	fleet := fleetOf(policy{}, &fake{queue: jobs})
	for _, job := range jobs {
		job.Cause = model.DeadDependency
	}
	same(t, "alone", fleet.Remedies(t.Context(), jobs[:1])[0].Fix.Action, model.DropDependency)
	for _, remedy := range fleet.Remedies(t.Context(), jobs) {
		same(t, "in bulk", remedy.Fix == nil && strings.Contains(fmt.Sprint(remedy.Err), "never done in bulk"), true)
	}
}

func TestALaterStepIsNotSentOnceAnEarlierOneIsRefused(t *testing.T) {
	f := &fake{do: func(backend.Step) ([]string, error) { return []string{"job 1: no such folder"}, nil }}
	jobs := described("1 errored")
	steps := []backend.Step{{Args: []string{"alter"}, Jobs: jobs}, {Args: []string{"clear"}, Jobs: jobs}}
	fleetOf(policy{}, f).Cluster("c1").send(t.Context(), steps, func(backend.Step, bool) bool { return true })
	same(t, "commands", f.count("do"), 1)
}

func TestARangeIsNotNamedAsAllThatWaitsWhileOtherTasksWait(t *testing.T) {
	for queue, want := range map[string]model.Shape{
		"3_[5-9] pending":           model.Unstarted,
		"3_4 held; 3_[5-9] pending": model.Subrange,
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fake{queue: described(queue)}
			f.do = f.remove
			report := cancel(t, fleetOf(policy{}, f), job("3_[5-9]", model.Pending))
			same(t, queue, report.Outcomes[0].Job.Shape, want)
		})
	}
}

func TestAnUnreadableRecordOfAnotherJobDoesNotStopAChoice(t *testing.T) {
	fleet := fleetOf(policy{}, &fake{queue: described("3_1 running; 3_2 running"), unreadable: 1})
	choices, err := fleet.Choose(t.Context(), described("3_1 running whole"))
	same(t, "choices", fmt.Sprint(rows(Targets(choices)), err), "3 running<nil>")
}
