package scheduler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/slurm"
)

// merging is a fake that, like Slurm, lists the waiting tasks of its one array in one row.
type merging struct {
	*fake
	tasksDown error
	meanwhile func() // happens between the poll and the listing of tasks
	sent      []string
}

func mergingFleet(queue string) (*merging, *Fleet) {
	m := &merging{fake: &fake{queue: described(queue)}}
	m.do = m.obey
	fleet := fleetOf(policy{}, m.fake)
	fleet.Cluster("c1").backend = m
	return m, fleet
}

func (m *merging) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	err := m.fake.Jobs(ctx, query, out)
	waiting := only(out.Jobs, isWaiting)
	if len(waiting) == 0 {
		return err
	}
	var tasks model.TaskSet
	var counts model.Counts
	for _, part := range waiting {
		tasks = tasks.Union(part.TaskSet())
		counts.Add(part)
	}
	row := waiting[0].WithTasks(tasks)
	row.Shape = model.Unstarted
	if counts[row.State] < counts.Total() {
		row.State = model.Pending
		row.Cause = model.Mixed
		row.Why = "some are held"
		row.Reason = fmt.Sprint(counts[model.Held] > 0, counts[model.Errored] > 0)
	}
	out.Jobs = append(only(out.Jobs, func(job *model.Job) bool { return !isWaiting(job) }), row)
	return err
}

func (m *merging) Tasks(context.Context, []*model.Job) (groups []*model.Job, err error) {
	m.note("tasks")
	m.edit(func() {
		if m.meanwhile != nil {
			m.meanwhile()
		}
		groups = m.queue
		err = m.tasksDown
	})
	return groups, err
}

func (m *merging) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	steps, err := slurm.New(backend.Runner{}, "").Plan(change, jobs)
	for i := range steps {
		steps[i].Change = change
	}
	return steps, err
}

func (m *merging) obey(step backend.Step) ([]string, error) {
	m.sent = append(m.sent, strings.Join(step.Args, " "))
	states := map[model.Action]model.State{
		model.Hold: model.Held, model.Release: model.Pending, model.Cancel: model.Cancelled,
	}
	for _, named := range step.Jobs {
		changed := named.WithTasks(named.TaskSet())
		changed.State = states[step.Change.Action]
		changed.Cause = model.NoCause
		queue := []*model.Job{changed}
		for _, part := range m.queue {
			if rest := part.TaskSet().Without(named.TaskSet()); len(rest) > 0 {
				queue = append(queue, part.WithTasks(rest))
			}
		}
		m.queue = queue
	}
	return nil, nil
}

const mixedArray = "3_1 running; 3_[2-4,7-9] pending; 3_[5-6] held"

func TestAMixedRowIsSplit(t *testing.T) {
	for _, c := range []struct {
		queue, meanwhile, want string
		requests               int
	}{
		{mixedArray, "", "3_1 running, 3_[2-4,7-9] pending, 3_[5-6] held", 1},
		{"3_1 errored; 3_2 held; 3_[3-9] pending", "", "3_1 errored, 3_2 held, 3_[3-9] pending", 1},
		{"3_1 running; 3_[2-9] held", "", "3_1 running, 3_[2-9] held", 0},
		{"3_1 held; 3_[2-9] pending", "3_1 held; 3_2 running; 3_[3-9] pending",
			"3_1 held, 3_2 pending, 3_[3-9] pending", 1},
		{"3_1 running; 3_2 held; 3_[3-9] pending", "3_[1-2] held; 3_[3-9] pending",
			"3_1 running, 3_2 held, 3_[3-9] pending", 1},
	} {
		m, fleet := mergingFleet(c.queue)
		if c.meanwhile != "" {
			m.meanwhile = func() { m.queue = described(c.meanwhile) }
		}
		jobs, warning, err := fleet.Cluster("c1").Jobs(t.Context(), Scope{})
		same(t, c.queue, fmt.Sprint(rows(jobs), warning, err), c.want+"<nil>")
		same(t, "mixed rows", len(only(jobs, isMixed)), 0)
		same(t, "requests", m.count("tasks"), c.requests)
	}
}

func TestARowThatCannotBeSplitSaysSo(t *testing.T) {
	m, fleet := mergingFleet(mixedArray)
	m.tasksDown = errors.New("timed out")
	jobs, warning, _ := fleet.Cluster("c1").Jobs(t.Context(), Scope{})
	whole, _ := model.Summarize(jobs)
	same(t, "the array", whole.Why, "1 running, 8 pending; some are held")
	same(t, "warning", warning, "could not ask which tasks of 3 are held: timed out")
}

// actOn takes the way of a command that is given an id.
func actOn(t *testing.T, fleet *Fleet, change model.Change, id string) (planned, outcomes string) {
	t.Helper()
	jobs, notFound := fleet.Find(t.Context(), []string{id})
	choices, unchosen := fleet.Choose(t.Context(), jobs)
	proposal, refusal := fleet.Propose(change, choices)
	if err := errors.Join(notFound, unchosen, refusal); err != nil {
		return "", err.Error()
	}
	planned = strings.ReplaceAll(strings.Join(proposal.Commands, "; "), "'", "")
	return planned, told(proposal.Plan.Apply(t.Context(), func(int) {})[0].Outcomes)
}

func TestEveryTaskOfAMixedRowCanBeReached(t *testing.T) {
	for _, c := range []struct {
		change         model.Change
		id, sent, want string
	}{
		{holdIt, "3_8", "scontrol hold 3_8", "3_8 held"},
		{releaseIt, "3_5", "scontrol release 3_5", "3_5 released"},
		{releaseIt, "3_4", "", "cannot release 3_4: it is pending, not held"},
		{releaseIt, "3", "scontrol release 3_[5-6]", "3_[5-6] released"},
		{releaseIt, "3_[1-5]", "scontrol release 3_5", "3_5 released"},
		{cancelIt, "3_[2-4,7-9]", "scancel -v 3_[2-4,7-9]", "3_[2-4,7-9] cancelled"},
		{cancelIt, "3_[4-5]", "scancel -v 3_[4-5]", "3_[4-5] cancelled"},
	} {
		synctest.Test(t, func(t *testing.T) {
			m, fleet := mergingFleet(mixedArray)
			planned, outcomes := actOn(t, fleet, c.change, c.id)
			same(t, c.id, outcomes, c.want)
			same(t, "planned", planned, c.sent)
			same(t, "sent", strings.Join(m.sent, "; "), c.sent)
		})
	}
}

func TestAllThatWaitsOfAMixedArrayIsStillCancelledByState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, fleet := mergingFleet(mixedArray)
		jobs, _ := fleet.Find(t.Context(), []string{"3"})
		choices, _ := fleet.Choose(t.Context(), jobs)
		proposal, _ := fleet.Propose(cancelIt, choices)
		proposal.Unstarted.Apply(t.Context(), func(int) {})
		same(t, "sent", strings.Join(m.sent, "; "), "scancel -v --state=PENDING 3; scancel -v 3_[5-6]")
	})
}

func TestNothingIsClaimedOfTasksThatCannotBeToldApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, fleet := mergingFleet(mixedArray)
		m.tasksDown = errors.New("timed out")
		_, outcomes := actOn(t, fleet, releaseIt, "3_5")
		same(t, "release", outcomes, "cannot release 3_5: "+errMixed.Error())
		_, outcomes = actOn(t, fleet, holdIt, "3_8")
		same(t, "hold", outcomes, "hold 3_8: outcome unknown (it was sent, and "+errMixed.Error()+")")

		jobs, _, _ := fleet.Cluster("c1").Jobs(t.Context(), Scope{})
		isPending := func(job *model.Job) bool { return job.State == model.Pending }
		proposal, _ := fleet.Propose(cancelIt, []Choice{{Job: only(jobs, isPending)[0], ChosenBy: isPending}})
		same(t, "by a filter", told(proposal.Plan.Apply(t.Context(), func(int) {})[0].Outcomes),
			"3_[2-9] not cancelled: "+errMixed.Error())
	})
}

func TestASplitIsAskedForOnlyWhenItMayHaveChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, fleet := mergingFleet("")
		known := splits{}
		for _, c := range []struct {
			later    time.Duration
			queue    string
			requests int
		}{
			{0, "3_[2-8] pending; 3_9 held", 1},
			{10 * time.Second, "3_2 running; 3_[3-8] pending; 3_9 held", 1},
			{10 * time.Second, "3_[3-8] pending; 3_[2,9] held", 2},
			{10 * time.Second, "3_3 errored; 3_[4-8] pending; 3_[2,9] held", 3},
			{splitLasts, "3_3 errored; 3_[4-7] pending; 3_[2,8-9] held", 4},
		} {
			time.Sleep(c.later)
			m.queue = described(c.queue)
			out := fleet.Cluster("c1").newListing()
			same(t, "error", m.Jobs(t.Context(), backend.Query{}, out), nil)
			known.apply(t.Context(), m, out, &budget{})
			same(t, "rows", rows(out.Jobs), rows(m.queue))
			same(t, "requests by "+c.queue, m.count("tasks"), c.requests)
			pending := only(out.Jobs, func(job *model.Job) bool { return job.State == model.Pending })
			same(t, "key of the pending tasks", pending[0].Key().Task, "*")
		}
	})
}

func TestTheScreenSplitsWithinTheIdleBudgetAndAfterAnAction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, fleet := mergingFleet(mixedArray)
		w := fleet.Watch(t.Context(), Scope{}, 0)
		same(t, "rows", rows(pass(t, w, 5*time.Minute).Snapshots[0].Jobs), rows(described(mixedArray)))
		requests := func() int { return m.count("jobs") + m.count("nodes") + m.count("tasks") + m.count("history") }
		before := requests()
		const heldElsewhere = "3_1 running; 3_[2-4,7-8] pending; 3_[5-6,9] held"
		m.edit(func() { m.queue = described(heldElsewhere) })
		same(t, "an hour later", rows(pass(t, w, time.Hour).Snapshots[0].Jobs), rows(described(heldElsewhere)))
		if made := requests() - before; made > 92 {
			t.Errorf("%d requests in an idle hour", made)
		}

		w.Touch()
		proposal, _ := fleet.Propose(releaseIt, []Choice{{Job: described("3_[5-6] held")[0]}})
		w.Apply(proposal.Plan.Apply(t.Context(), func(int) {})[0])
		same(t, "after a release", rows(pass(t, w, 15*time.Second).Snapshots[0].Jobs),
			"3_1 running, 3_[2-4,7-8] pending, 3_[5-6] pending, 3_9 held")

		m.edit(func() { m.queue = described(mixedArray) })
		w.Refresh()
		same(t, "after a refresh", rows(pass(t, w, 0).Snapshots[0].Jobs), rows(described(mixedArray)))
	})
}
