package scheduler

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// slow is a scheduler that takes a hundred jobs in a command, and its time over each.
type slow struct {
	*fake
	each time.Duration
}

func (s slow) Plan(_ model.Change, jobs []*model.Job) ([]backend.Step, error) {
	var steps []backend.Step
	for chunk := range slices.Chunk(jobs, 100) {
		steps = append(steps, backend.Step{Jobs: chunk})
	}
	return steps, nil
}

func (s slow) Do(ctx context.Context, step backend.Step) ([]string, error) {
	defer time.Sleep(s.each)
	return s.fake.Do(ctx, step)
}

// slowPlan cancels that many pending jobs. It notes those that were sent, in their order.
func slowPlan(jobs int, each time.Duration) (f *fake, plan *Plan, sent *[]string) {
	f, plan, sent = &fake{}, &Plan{}, new([]string)
	c := fleetOf(policy{}, f).Cluster("c1")
	c.backend = slow{f, each}
	for i := 1; i <= jobs; i++ {
		f.queue = append(f.queue, job(strconv.Itoa(i), model.Pending))
		plan.Add(c, model.Change{Action: model.Cancel, OnlyWaiting: true}, job(strconv.Itoa(i), model.Pending))
	}
	f.do = func(step backend.Step) ([]string, error) {
		*sent = append(*sent, ids(step.Jobs)...)
		named := backend.ByBase(step.Jobs)
		f.queue = slices.DeleteFunc(f.queue, func(job *model.Job) bool { return named[job.Base] != nil })
		return nil, nil
	}
	return f, plan, sent
}

func TestASlowSchedulerIsAskedAgainAsThePlanGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, plan, sent := slowPlan(2500, 2*time.Second)
		f.after(t, 30*time.Second, func() { f.queue[len(f.queue)-1].State = model.Running })
		outcomes := plan.Apply(t.Context(), func(int) {})[0].Outcomes
		same(t, "outcomes", tally(outcomes), "2499 done, 1 refused")
		same(t, "each was sent once, in order", slices.Equal(*sent, numbers(1, 2499)), true)
		for _, command := range f.calls["do"] {
			isFresh := func(listed time.Time) bool { return !listed.After(command) && command.Sub(listed) < checkLasts }
			same(t, "a fresh listing", slices.ContainsFunc(f.calls["jobs"], isFresh), true)
		}
	})
}

func TestAQuickSchedulerIsNotListedForEveryThousandJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, plan, _ := slowPlan(15_000, time.Millisecond)
		same(t, "outcomes", tally(plan.Apply(t.Context(), func(int) {})[0].Outcomes), "15000 done")
		same(t, "listings", f.count("jobs"), 8)
	})
}

func TestFollowersInAnEarlierPortionAreSparedWithTheirLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, plan, sent := slowPlan(1, 2*time.Second)
		for i := 2; i <= 1001; i++ {
			f.queue = append(f.queue, depending(fmt.Sprint(i, " pending <afterok:1"))...)
		}
		wider := plan.Consequences(t.Context()).WithDependents
		f.after(t, time.Second, func() { f.queue[0].State = model.Running })
		same(t, "outcomes", tally(wider.Apply(t.Context(), func(int) {})[0].Outcomes), "300 done, 701 refused")
		same(t, "sent", len(*sent), 300)
	})
}

func TestChosenJobsGoBeforeThoseThatTheyWaitFor(t *testing.T) {
	f := &fake{queue: depending("1 running; 2 pending <afterany:1; 3 pending; 4 pending <afterok:2")}
	var choices []Choice
	for _, job := range f.queue {
		choices = append(choices, Choice{Job: job})
	}
	proposal, _ := fleetOf(policy{}, f).Propose(cancelIt, choices)
	same(t, "commands", fmt.Sprint(proposal.Commands), "[cancel 4 2 1 3]")
}

func TestAPlanThatIsAbandonedLeavesUnknownOnlyWhatWasOnItsWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, plan, _ := slowPlan(1000, 2*time.Second)
		ctx, abandon := context.WithTimeout(t.Context(), 7*time.Second)
		defer abandon()
		outcomes := plan.Apply(ctx, func(int) {})[0].Outcomes
		same(t, "outcomes", tally(outcomes), "100 outcome unknown, 300 done, 600 not sent")
	})
}

func TestACommandThatTimedOutIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: described("1 pending")}
		f.do = func(backend.Step) ([]string, error) { return nil, fmt.Errorf("no answer: %w", shell.ErrInterrupted) }
		same(t, "outcome", applied(t, fleetOf(policy{}, f), holdIt, described("1 pending")),
			"no effect: 1 not held: it is still pending (no answer: interrupted)")
	})
}
