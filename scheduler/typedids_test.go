package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/deptree"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/judge"
)

func TestAnIDOfAnotherServerNamesNoJobHere(t *testing.T) {
	for _, scheduler := range []model.Scheduler{model.PBS, model.Torque} {
		for _, id := range []string{"2.other", "3.other", "2.sr", "2.srv2", "2.oth*", "2.other@srv"} {
			site := newCrowdedSite(scheduler, 0)
			jobs, err := site.fleet().FindPatiently(t.Context(), []string{id})
			same(t, "jobs for "+id, len(jobs), 0)
			bt.Says(t, err, "did you mean "+model.BaseOf(id)+".srv?")
			same(t, site.commands(), strings.Contains(site.commands(), id), false)
		}
		for _, id := range []string{"2", "2.srv", "2.SRV", "2.srv.example.org", "2.sr*", "2.srv@srv", "3.srv.exa*"} {
			answer := doToJob(t, newCrowdedSite(scheduler, 0).fleet(), "find", id)
			same(t, id+" is "+answer, strings.HasPrefix(answer, model.BaseOf(id)+".srv of alice"), true)
		}
		site := newCrowdedSite(scheduler, 0)
		site.submit("2", "bob", model.Running).server = "far"
		same(t, "one that moved here", doToJob(t, site.fleet(), "find", "2.far"), "2.far of bob is running")
	}
}

func TestATaskOfARangeTakesItsArraysServer(t *testing.T) {
	c := &Cluster{Scheduler: model.PBS}
	waiting := []*model.Job{pbsJob("5[1-5].srv", model.Pending)}
	matches, _ := c.matchAll(c.probes([]string{"5[2].other", "5[3].srv.example.org"}), waiting, inQueue)
	same(t, "matches", len(matches), 1)
	same(t, "id", matches[0].job.ID, "5[3].srv")
}

func TestATaskThatIsNotThereListsNobodysJobs(t *testing.T) {
	site := newCrowdedSite(model.PBS, 0)
	c := site.fleet().Cluster("c1")
	doToJob(t, &Fleet{hosts: []*host{{clusters: []*Cluster{c}}}}, "find", "2")
	site.ran = nil
	matches, err := c.findMoved(t.Context(), []string{"2[9]"})
	same(t, "error", err, nil)
	same(t, "matches", len(matches), 0)
	same(t, "commands", site.commands(), "qselect")
}

func TestOnlyAnIDThatCouldExistIsWaitedFor(t *testing.T) {
	const lag = 20 * time.Second
	for id, want := range map[string]time.Duration{"1.7": 0, "3.7": 0, "train": 0, "1_7": 0, "9": lag, "9.7": lag} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := newCrowdedSite(model.GridEngine, 0).fleet().FindPatiently(t.Context(), []string{id})
			bt.Says(t, err, "there is no job")
			same(t, "the wait for "+id, time.Since(start), want)
		})
	}
}

func TestOneLookSharesAListingThatAPlanDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const own = "qstat -xml -r -s a -u alice"
		site := newCrowdedSite(model.GridEngine, 0)
		fleet := site.fleet()
		look := InOneLook(t.Context())
		jobs, _ := fleet.Find(look, []string{"2"})
		plan := &Plan{}
		plan.Add(fleet.Cluster("c1"), model.Change{Action: model.Cancel}, jobs[0])
		plan.Consequences(look)
		same(t, "outcome", told(plan.Apply(t.Context(), func(int) {})[0].Outcomes), "2 cancelled")
		same(t, "commands", site.commands(), own+"; "+own+"; qdel 2; "+own)
		time.Sleep(briskInterval)
		_, err := fleet.Find(look, []string{"2"})
		bt.Says(t, err, "there is no job")
	})
}

func TestAHoldThatAnErrorHidesCanBeReleased(t *testing.T) {
	errored, held := job("1", model.Errored), job("1", model.Errored)
	held.Holds = model.UnnamedHold
	same(t, "objection", Objection(model.Release, held), nil)
	bt.Says(t, Objection(model.Release, errored), "not held")
	release := model.Change{Action: model.Release}
	same(t, "once lifted", outcomeOf(release, held, reply{}, []*model.Job{errored}).Result, model.Done)
	same(t, "if it stays", outcomeOf(release, held, reply{}, []*model.Job{held}).Result, model.NoEffect)
}

func TestAJobThatWaitsOnAnotherServerIsNoDependent(t *testing.T) {
	for depends, want := range map[model.Depends]int{"afterok:6.srv": 1, "afterok:6": 1, "afterok:6.other": 0} {
		waiter := pbsJob("7.srv", model.Held)
		waiter.Depends = depends
		found := findDependents([]*model.Job{pbsJob("6.srv", model.Running)}, []*model.Job{waiter}, backend.Ties{})
		same(t, string(depends), len(found), want)
	}
}

func TestADependencyOnAnotherServerIsNotOnTheLocalJobOfThatNumber(t *testing.T) {
	for _, c := range []struct {
		waiter, awaited string
		isLocal         bool
	}{
		{"7.srv", "6.srv", true}, {"7.srv", "6.srv.example.org", true}, {"7.srv", "6", true},
		{"7.srv", "6.other", false},
		{"7.far", "6.srv", true}, {"7.far", "6.far", false}, // it has moved here
	} {
		id, isLocal := c.awaited, c.isLocal
		leader, waiter := pbsJob("6.srv", model.Errored), pbsJob(c.waiter, model.Held)
		waiter.Cause = model.WaitsForJob
		waiter.Depends = model.Depends("afterok:" + id)
		jobs := []*model.Job{leader, waiter}
		evidence := func(job *model.Job) string {
			return fmt.Sprint(diagnose.Explain(&diagnose.Case{Job: job, Related: jobs}).Evidence)
		}
		same(t, id+" in why", strings.Contains(evidence(waiter), "which is errored"), isLocal)
		same(t, id+" blocks", strings.Contains(evidence(leader), "It blocks"), isLocal)
		same(t, id+" in the row", behindErrored(waiter, erroredBases(jobs)) != waiter, isLocal)

		isBehind := func(obstacle judge.Obstacle) bool {
			_, is := obstacle.(judge.Behind)
			return is
		}
		ruling := judge.New(judge.Facts{Jobs: jobs}).Job(waiter)
		same(t, id+" for the judge", slices.ContainsFunc(ruling.Obstacles, isBehind), isLocal)

		facts := deptree.Facts{Jobs: jobs}
		same(t, id+" awaited", deptree.Of(waiter, facts).Awaited.Links[0].Job.State == model.Errored, isLocal)
		same(t, id+" waiting", len(deptree.Of(leader, facts).Waiting.Links) == 1, isLocal)
		same(t, id+" to be looked up", len(deptree.Missing(waiter, facts)), 0)
	}
}

func TestAJobThatMovedHereDependsOnALocalOne(t *testing.T) {
	leader, waiter := pbsJob("6.srv", model.Running), pbsJob("7.far", model.Held)
	waiter.Depends = "afterok:6.srv"
	same(t, "dependents", len(findDependents([]*model.Job{leader}, []*model.Job{waiter}, backend.Ties{})), 1)
	same(t, "waiting", len(deptree.Of(leader, deptree.Facts{Jobs: []*model.Job{leader, waiter}}).Waiting.Links), 1)
}
