package scheduler

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// editable is a fake whose one queue allows an hour, and whose jobs' rows are their records.
type editable struct {
	*fake
	paths map[string]shell.PathReport // any other is missing
}

type rowRecord struct{ job *model.Job }

func (r rowRecord) Job() *model.Job { return r.job }

func (r rowRecord) Asks() model.Amendment {
	return model.Amendment{Time: r.job.Limit.Or(0), Account: r.job.Account}
}

func (r rowRecord) Amend(to model.Amendment) (rules.Rewrite, error) {
	return rules.Rewrite{Commands: [][]string{to.Flags()}, Gives: to.Over(r.Asks())}, nil
}

// Restates lets a job start with less time than it asks for.
func (r rowRecord) Restates(rewrite rules.Rewrite, aspect model.Aspect) bool {
	return aspect == model.TimeAspect && r.job.Started.Known() && r.Asks().Time < rewrite.Gives.Time
}

func (e editable) Records(context.Context, []*model.Job) (records []rules.Record, _ error) {
	e.note("records")
	e.edit(func() {
		for _, job := range e.queue {
			records = append(records, rowRecord{new(*job)})
		}
	})
	return records, nil
}

func (editable) EditSteps(rewrite rules.Rewrite, jobs []*model.Job) []backend.Step {
	return []backend.Step{{Args: rewrite.Commands[0], Jobs: jobs}}
}

func (e editable) Book(ctx context.Context, user string) (rules.Book, error) {
	book, err := e.fake.Book(ctx, user)
	plain := book.(rules.Plain)
	plain.Limits = []model.Limit{{Owner: "queue cpu", Resource: model.WallTime, Per: model.PerJob, Value: 3600}}
	return plain, err
}

func (e editable) CheckPath(_ context.Context, path string, _ bool) (shell.PathReport, error) {
	e.note("path")
	if report, exists := e.paths[path]; exists {
		return report, nil
	}
	return shell.PathReport{Fault: shell.PathMissing, Component: path}, nil
}

// withEditable has jobs that each ask for two hours, and a scheduler that does to all of them what a step names.
func withEditable(t *testing.T, count int, story func(*testing.T, editable, *Fleet, []Choice)) {
	synctest.Test(t, func(t *testing.T) {
		e := editable{&fake{}, map[string]shell.PathReport{}}
		var choices []Choice
		for i := range count {
			waiting := job(strconv.Itoa(i+1), model.Pending)
			waiting.Cluster = "c1"
			waiting.Scheduler = model.Slurm
			waiting.Limit = model.Some(2 * time.Hour)
			e.queue = append(e.queue, waiting)
			choices = append(choices, Choice{Job: new(*waiting)})
		}
		e.do = func(step backend.Step) ([]string, error) {
			for _, job := range e.queue {
				job.Limit = model.Some(step.Change.To.Time)
			}
			return nil, nil
		}
		fleet := fleetOf(policy{}, e.fake)
		fleet.Cluster("c1").backend = e
		story(t, e, fleet, choices)
	})
}

func toldOf(proposal Proposal) string {
	var outcomes []model.Outcome
	for _, report := range proposal.Plan.ApplyWith(context.Background(), Oversight{}) {
		outcomes = append(outcomes, report.Outcomes...)
	}
	return told(outcomes)
}

func TestAnEditIsBoundToWhatWasShownAndJudgedByTheRecord(t *testing.T) {
	for want, meanwhile := range map[string]func(editable){
		"1 changed": func(editable) {},
		"1 not changed: its request has been changed since it was shown": func(e editable) {
			e.queue[0].Account = "bio"
		},
		"1 not changed: it has started, and only the request of a waiting job can be changed": func(e editable) {
			e.queue[0].State = model.Running
		},
		"1 not changed: its record has time 2h": func(e editable) {
			e.do = func(backend.Step) ([]string, error) { return nil, nil }
		},
	} {
		withEditable(t, 1, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
			edits := fleet.PrepareEdits(t.Context(), choices)
			proposal, forecasts, err := edits.Propose(model.Amendment{Time: time.Hour})
			same(t, "error", err, nil)
			same(t, "before", forecasts[0].Before.Outlook, model.Stuck)
			same(t, "after", forecasts[0].After.Outlook, model.Starts)
			meanwhile(e)
			same(t, "outcome", toldOf(proposal), want)
		})
	}
}

func TestAJobThatStartsAtOnceIsToldWithWhatItWasGiven(t *testing.T) {
	for want, c := range map[string]struct {
		given   time.Duration
		refusal []string
	}{
		"1 changed": {given: time.Hour},
		"1 changed; it has started, with time 35m":    {given: 35 * time.Minute},
		"1 not changed: it has started, with time 2h": {given: 2 * time.Hour},
		"1 not changed: 1 is no longer pending":       {35 * time.Minute, []string{"1 is no longer pending"}},
	} {
		withEditable(t, 1, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
			e.do = func(backend.Step) ([]string, error) {
				e.queue[0].State = model.Running
				e.queue[0].Started = 1
				e.queue[0].Limit = model.Some(c.given)
				return c.refusal, nil
			}
			proposal, _, _ := fleet.PrepareEdits(t.Context(), choices).Propose(model.Amendment{Time: time.Hour})
			same(t, "outcome", toldOf(proposal), want)
		})
	}
}

func TestAnEditThatHalfTakesSaysWhichHalf(t *testing.T) {
	withEditable(t, 1, func(t *testing.T, _ editable, fleet *Fleet, choices []Choice) {
		edits := fleet.PrepareEdits(t.Context(), choices)
		proposal, _, _ := edits.Propose(model.Amendment{Time: time.Hour, Account: "bio"})
		same(t, "outcome", toldOf(proposal),
			"1 not changed: its record has account unset; but it does now have time 1h")
	})
}

func TestFixingManyJobsCostsWhatOneDoes(t *testing.T) {
	withEditable(t, 500, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
		proposal, err := fleet.FindFixes(t.Context(), choices).Propose()
		same(t, "error", err, nil)
		same(t, "fixed", strings.Count(toldOf(proposal), " fixed"), 500)
		for call, want := range map[string]int{"do": 1, "book": 2, "entries": 2, "records": 3, "jobs": 2} {
			same(t, call, e.count(call), want)
		}
	})
}

func TestAJobThatIsStillStuckIsNotFixed(t *testing.T) {
	withEditable(t, 1, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
		proposal, _ := fleet.FindFixes(t.Context(), choices).Propose()
		e.queue[0].State = model.Held
		e.queue[0].Cause = model.AdminHold
		same(t, "outcome", toldOf(proposal), "1 not fixed: the change was made, but it is still stuck: held")
	})
}

func TestAnErrorIsClearedOnlyWithAPathThatWorks(t *testing.T) {
	const untried = "fix 1: outcome unknown " +
		"(it is back in line, and only its next try will show whether the fault is gone)"
	wasThere := shell.PathReport{Fault: shell.PathFine, Made: 50}
	madeSince := shell.PathReport{Fault: shell.PathFine, Made: 150}
	for _, c := range []struct {
		paths   map[string]shell.PathReport
		given   string
		nextTry model.State
		want    string
	}{
		{nil, "", model.Errored, "cannot fix 1: on the login node /old does not exist, so the job would error again"},
		{nil, "/new", model.Errored,
			"cannot fix 1: on the login node /new does not exist, so the job would error again"},
		{map[string]shell.PathReport{"/new": wasThere}, "/new", model.Pending, "1 fixed"},
		{map[string]shell.PathReport{"/old": madeSince}, "", model.Pending, "1 fixed"},
		{map[string]shell.PathReport{"/old": wasThere}, "", model.Running, "1 fixed"},
		{map[string]shell.PathReport{"/old": wasThere}, "", model.Errored,
			"1 not fixed: it was tried again, and is errored"},
		{map[string]shell.PathReport{"/old": wasThere}, "", model.Pending, untried},
	} {
		withEditable(t, 1, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
			e.paths = c.paths
			fleet.Cluster("c1").backend = e
			errored := e.queue[0]
			errored.State = model.Errored
			errored.Cause = model.BadWorkDir
			errored.Path = "/old"
			errored.Limit = model.Some(time.Hour)
			choices[0].Job = new(*errored)
			e.do = func(backend.Step) ([]string, error) {
				errored.State = model.Pending
				errored.Cause = model.NoCause
				e.after(t, 30*time.Second, func() { errored.State = c.nextTry })
				return nil, nil
			}
			fixes := fleet.FindFixes(t.Context(), choices)
			same(t, "answer", fixes.Answer(model.WorkDirPath, c.given), nil)
			fixes.CheckPaths(t.Context())
			if proposal, err := fixes.Propose(); err != nil {
				same(t, "refusal", err.Error(), c.want)
			} else {
				same(t, "outcome", toldOf(proposal), c.want)
			}
		})
	}
}

func TestARelativeOutputIsBlamedOnTheDirectoryOnlyWhenThatIsInQuestion(t *testing.T) {
	job := &model.Job{Cause: model.BadOutput, WorkDir: "/work", Path: "logs/out"}
	for workDir, want := range map[string]model.PathRole{"": model.OutputPath, "/new": model.WorkDirPath} {
		paths := new(Fixes).pathsAfter(job, model.Change{WorkDir: workDir})
		same(t, "the path to give", paths[len(paths)-1].role, want)
	}
}

func TestAFixGoesByTheJobOfAnotherUserThatItWaitsFor(t *testing.T) {
	for leaderState, want := range map[model.State]int{model.Running: 1, model.Held: 0} {
		for _, cause := range []model.Cause{model.WaitsForJob, model.UserHold} {
			withEditable(t, 1, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
				follower := e.queue[0]
				follower.Cause = cause
				follower.Depends = "afterok:7"
				if cause == model.UserHold {
					follower.State = model.Held
					follower.Limit = model.Some(time.Hour)
				}
				choices[0].Job = new(*follower)
				leader := job("7", leaderState)
				leader.User = "bob"
				e.queue = append(e.queue, leader)
				fixes := fleet.FindFixes(t.Context(), choices)
				same(t, "fixes behind a job that is "+leaderState.String(), len(fixes.Fixable), want)
			})
		}
	}
}

func TestAJobSeenToStartOnlyOnceIsNotYetFixed(t *testing.T) {
	withEditable(t, 1, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
		e.after(t, 46*time.Second, func() { e.queue[0].State = model.Running })
		outcome := &model.Outcome{Job: choices[0].Job, Result: model.Done}
		report := &Report{parts: map[string][]*model.Job{"1": {choices[0].Job}}}
		fleet.Cluster("c1").awaitRetrials(t.Context(), []*model.Outcome{outcome}, report)
		same(t, "result", outcome.Result, model.Unconfirmed)
		same(t, "words", outcome.Words, "it has only just started again, and may yet fail as it did before")
	})
}

// withArray edits tasks 1-4 of array 1, which the scheduler then shows as after. They may have one shared record.
func withArray(t *testing.T, shared bool, after []*model.Job, want string) {
	t.Helper()
	withEditable(t, 0, func(t *testing.T, e editable, fleet *Fleet, _ []Choice) {
		waiting := limitedTo("1_[1-4]", model.Pending, 2*time.Hour)
		e.queue = []*model.Job{waiting}
		e.do = func(backend.Step) ([]string, error) {
			e.queue = after
			return nil, nil
		}
		if shared {
			fleet.Cluster("c1").backend = detachedEditable{editable: e, showsRuns: true}
		}
		edits := fleet.PrepareEdits(t.Context(), []Choice{{Job: new(*waiting)}})
		proposal, _, _ := edits.Propose(model.Amendment{Time: time.Hour})
		same(t, "outcome", toldOf(proposal), want)
	})
}

func limitedTo(id string, state model.State, limit time.Duration) *model.Job {
	j := job(id, state)
	j.Cluster = "c1"
	j.Scheduler = model.Slurm
	j.Limit = model.Some(limit)
	return j
}

// detachedEditable has one record for all of a job, which is as the last of its rows.
type detachedEditable struct {
	editable
	showsRuns bool
}

type detachedRecord struct {
	rowRecord
	showsRuns bool
}

func (r detachedRecord) OfRun(row *model.Job) (rules.Record, bool) {
	return rowRecord{row}, r.showsRuns
}

func (e detachedEditable) Records(context.Context, []*model.Job) ([]rules.Record, error) {
	return []rules.Record{detachedRecord{rowRecord{e.queue[len(e.queue)-1].Whole()}, e.showsRuns}}, nil
}

func TestTasksThatStartedBeforeAnEditCameAreToldApart(t *testing.T) {
	for _, shared := range []bool{false, true} {
		withArray(t, shared, []*model.Job{
			limitedTo("1_1", model.Running, 2*time.Hour), limitedTo("1_2", model.Running, 2*time.Hour),
			limitedTo("1_3", model.Running, time.Hour), limitedTo("1_[4]", model.Pending, time.Hour),
		}, "1_[3-4] changed; 1_[1-2] not changed: it has started, with time 2h")
		withArray(t, shared, []*model.Job{
			limitedTo("1_1", model.Running, 35*time.Minute), limitedTo("1_[2-4]", model.Pending, time.Hour),
		}, "1_[1-4] changed; 1_1 has started, with time 35m")
		withArray(t, shared, []*model.Job{limitedTo("1_[1-4]", model.Pending, 2*time.Hour)},
			"1_[1-4] not changed: its record has time 2h")
	}
}

func TestAJobWhoseRunIsNotShownIsChangedOnlyIfItCouldNotHaveStartedFirst(t *testing.T) {
	for limit, want := range map[time.Duration]string{
		2 * time.Hour:    "1 changed",
		30 * time.Minute: "edit 1: outcome unknown (" + startedMeanwhile + ")",
	} {
		withEditable(t, 1, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
			fleet.Cluster("c1").backend = detachedEditable{editable: e}
			e.queue[0].Limit = model.Some(limit)
			choices[0].Job.Limit = model.Some(limit)
			e.do = func(backend.Step) ([]string, error) {
				e.queue[0] = limitedTo("1", model.Running, time.Hour)
				return nil, nil
			}
			proposal, _, _ := fleet.PrepareEdits(t.Context(), choices).Propose(model.Amendment{Time: time.Hour})
			same(t, "outcome", toldOf(proposal), want)
		})
	}
}
