package judge

import (
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

func waiting(id string, state model.State, cause model.Cause, depends model.Depends) *model.Job {
	return &model.Job{ID: id, Base: id, Scheduler: model.Slurm, State: state, Cause: cause, Depends: depends}
}

// judging gives every job a request of so many CPUs, on a site with four nodes.
func judging(cpus int64, jobs ...*model.Job) Facts {
	facts := Facts{Now: noon, Book: fixedBook{Hosts: fourNodes()}, Jobs: jobs}
	for _, job := range jobs {
		facts.Entries = append(facts.Entries, rules.Entry{Job: job, Ask: new(tasks(1, cpus))})
	}
	return facts
}

func wantOutlook(t *testing.T, what string, got Ruling, want model.Outlook) {
	t.Helper()
	if got.Outlook != want {
		t.Errorf("%s: got %s, want %s", what, told(got), want)
	}
}

func TestTheSchedulersWordBesideTheRules(t *testing.T) {
	const starts, stuck, unknown = model.Starts, model.Stuck, model.UnknownOutlook
	for _, c := range []struct {
		state                  model.State
		cause                  model.Cause
		fits, tooBig, withNone model.Outlook
	}{
		{model.Pending, model.OthersAhead, starts, stuck, unknown},
		{model.Pending, model.StartsLater, starts, stuck, unknown},
		{model.Pending, model.Throttled, starts, stuck, unknown},
		{model.Pending, model.NodesDown, starts, stuck, unknown},
		{model.Pending, model.QueueStopped, starts, stuck, stuck},
		{model.Pending, model.UsageLimit, unknown, stuck, unknown},
		{model.Pending, model.UnknownReason, unknown, stuck, unknown},
		{model.Held, model.UserHold, stuck, stuck, stuck},
		{model.Errored, model.RequestLimit, stuck, stuck, stuck},
		{model.Errored, model.BadWorkDir, stuck, stuck, stuck},
		{model.Running, model.NoCause, "", "", ""},
	} {
		job := waiting("1", c.state, c.cause, "")
		wantOutlook(t, "where it fits", New(judging(1, job)).Job(job), c.fits)
		wantOutlook(t, "where it is too big", New(judging(99, job)).Job(job), c.tooBig)
		wantOutlook(t, "with no rules", New(Facts{Now: noon}).Job(job), c.withNone)
	}
}

func TestAJobIsNoBetterOffThanWhatItWaitsFor(t *testing.T) {
	others := []*model.Job{
		waiting("1", model.Running, model.NoCause, ""),
		waiting("2", model.Held, model.UserHold, ""),
		waiting("3", model.Pending, model.WaitsForJob, "afterany:2"),
		waiting("4", model.Failed, model.BadExit, ""),
		waiting("5", model.Pending, model.WaitsForJob, "afterok:9"),
	}
	for depends, want := range map[model.Depends]model.Outlook{
		"afterok:1":           model.Starts,
		"afterok:2":           model.Stuck,
		"afterok:3":           model.Stuck,
		"afterok:1,afterok:3": model.Stuck,
		"afterok:1?afterok:3": model.Starts,
		"afterok:4":           model.Stuck,
		"afterany:4":          model.Starts,
		"afterok:8(failed)":   model.Stuck,
		"afterok:8":           model.UnknownOutlook,
		"afterok:5":           model.Stuck,
		"singleton":           model.Stuck,
	} {
		job := waiting("9", model.Pending, model.WaitsForJob, depends)
		wantOutlook(t, string(depends), New(judging(1, append(others, job)...)).Job(job), want)
	}
}

func TestAChangeHelpsOnlyIfNothingElseIsInTheWay(t *testing.T) {
	release := model.Change{Action: model.Release}
	held := waiting("1", model.Held, model.UserHold, "")
	wantOutlook(t, "released", New(judging(1, held)).After(held, release), model.Starts)
	wantOutlook(t, "released and too big", New(judging(99, held)).After(held, release), model.Stuck)
	shorter := model.Change{Action: model.LowerTime, Limit: time.Minute}
	wantOutlook(t, "shortened and held", New(judging(1, held)).After(held, shorter), model.Stuck)
	byAdmin := waiting("1", model.Held, model.AdminHold, "")
	wantOutlook(t, "held by an admin", New(judging(1, byAdmin)).After(byAdmin, release), model.Stuck)
}

func TestTheSchedulersOwnTestCounts(t *testing.T) {
	job := waiting("1", model.Pending, model.NoCause, "")
	for _, c := range []struct {
		cpus     int64
		runnable bool
		want     model.Outlook
	}{{1, true, model.Starts}, {1, false, model.Stuck}, {99, true, model.UnknownOutlook}, {17, true, model.Stuck}} {
		facts := judging(c.cpus, job)
		facts.Opinions = map[string]rules.Opinion{"1": {Runnable: c.runnable}}
		wantOutlook(t, "with an opinion", New(facts).Job(job), c.want)
	}
}

func TestAnEditDoesNotEndAWaitForAnotherJob(t *testing.T) {
	shorter := model.Change{Action: model.LowerTime, Limit: time.Minute}
	for _, depends := range []model.Depends{"afterok:8", ""} {
		job := waiting("9", model.Pending, model.WaitsForJob, depends)
		wantOutlook(t, "behind an unseen job", New(judging(1, job)).After(job, shorter), model.UnknownOutlook)
	}
}

func TestAJobWhoseStateIsUnknownHasNotEnded(t *testing.T) {
	leader := waiting("1", model.Unknown, model.NoCause, "")
	job := waiting("2", model.Pending, model.WaitsForJob, "afterany:1")
	wantRuling(t, New(judging(1, leader, job)).Job(job),
		"unknown: hpcq cannot see the state of job 1, which it waits for")
}

func TestASingletonWaitsForEveryEarlierNamesake(t *testing.T) {
	job := waiting("3", model.Pending, model.WaitsForJob, "singleton")
	held := waiting("1", model.Held, model.UserHold, "")
	facts := judging(1, held, waiting("2", model.Running, model.NoCause, ""), job)
	wantRuling(t, New(facts).Job(job), "stuck: waits for job 1, which is held")
}

func TestAShorterTimeIsNoHelpToAJobThatWaitsForMore(t *testing.T) {
	upgrade := rules.Reservation{
		Name: "upgrade", Start: at(30 * time.Minute), End: at(time.Hour), Hosts: []string{"c1"},
	}
	job := waiting("2", model.Pending, model.WaitsForJob, "afterok:1")
	facts := judging(1, waiting("1", model.Running, model.NoCause, ""), job)
	facts.Book = fixedBook{Hosts: fourNodes()[:1], Reservations: []rules.Reservation{upgrade}}
	wantRuling(t, New(facts).Job(job),
		"starts: it would run into reservation upgrade, on c1 from 12:30 to 13:00 | waits for job 1, which is running")
}
