package scheduler

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

// doToJob goes from an id to what a command says, as the command does.
func doToJob(t *testing.T, fleet *Fleet, command, id string) string {
	t.Helper()
	jobs, err := fleet.Find(t.Context(), []string{id})
	if err != nil {
		return "unknown"
	}
	switch command {
	case "why":
		diagnosis, _, err := fleet.Cluster("c1").Explain(t.Context(), jobs[0])
		same(t, "explaining", err, nil)
		return strings.Join(append([]string{diagnosis.Summary}, diagnosis.Evidence...), " ")
	case "wait":
		ctx, stop := context.WithTimeout(t.Context(), briskInterval+time.Second)
		defer stop()
		jobs, _ = fleet.Wait(ctx, jobs, UntilEnded, 0, func(Progress) {})
	case "cancel":
		plan := &Plan{}
		plan.Add(fleet.Cluster("c1"), model.Change{Action: model.Cancel}, jobs[0])
		plan.Consequences(t.Context())
		return told(plan.Apply(t.Context(), func(int) {})[0].Outcomes)
	}
	return jobs[0].ID + " of " + jobs[0].User + " is " + stateAndWhy(jobs[0])
}

func TestACommandAboutOneJobLeavesOthersJobsAlone(t *testing.T) {
	const (
		own, bobs = "qstat -xml -r -s a -u alice; ", "qstat -xml -r -s a -u bob; "
		byID      = "qstat -f -w -t -E "
	)
	for _, c := range []struct {
		scheduler        model.Scheduler
		command, id      string
		answer, commands string
	}{
		{model.GridEngine, "find", "1", "1 of alice is running", own},
		{model.GridEngine, "find", "5", "5 of bob is running", own + "qstat -xml -j 5; " + bobs},
		{model.GridEngine, "find", "9", "unknown", own + "qstat -xml -j 9; qacct -j 9"},
		{model.GridEngine, "why", "1", "Running", own + own + "qstat -j 1; qstat -xml -j 1"},
		{model.GridEngine, "why", "3", "Completed", own + "qstat -xml -j 3; qacct -j 3; " + own},
		{model.GridEngine, "why", "4", "chdir to /no/4", own + "qstat -xml -j 4; " + own + "qstat -j 4"},
		{model.GridEngine, "wait", "1", "is running", own + own + own},
		{model.GridEngine, "wait", "4", "chdir to /no/4", own + "qstat -xml -j 4; " + own},
		{model.GridEngine, "wait", "6", "chdir to /no/6", own + "qstat -xml -j 6; " + bobs + bobs},
		{model.GridEngine, "cancel", "4", "4 cancelled", own + "qstat -xml -j 4; " + own + own + "qdel 4; " + own},

		{model.PBS, "find", "1", "1.srv of alice is running", byID + "1 1[]"},
		{model.PBS, "find", "5.srv", "5.srv of bob is running", byID + "5 5[]"},
		{model.PBS, "find", "3.srv", "is completed",
			byID + "3 3[]; qselect -u alice; qstat -x -f -w -t -E 3 3[]"},
		{model.PBS, "why", "5", "Running", byID + "5 5[]; " + byID + "5.srv; qstat -f -w 5.srv; " + byID + "5.srv"},
		{model.PBS, "why", "2", "Held", byID + "2 2[]; qstat -f -w -t -u alice; qstat -f -w 2.srv"},
		{model.PBS, "wait", "1", "is running", byID + "1 1[]; " + byID + "1.srv; " + byID + "1.srv"},
		{model.PBS, "wait", "3", "is completed", byID + "3 3[]; qselect -u alice; qstat -x -f -w -t -E 3 3[]; " +
			byID + "3.srv; qstat -x -f -w -t -E 3.srv"},
		{model.PBS, "cancel", "2", "2.srv cancelled",
			byID + "2 2[]; qstat -f -w -t -u alice; " + byID + "2.srv; qdel 2.srv; " + byID + "2.srv"},

		{model.Torque, "find", "3", "3.srv of alice is completed", "qstat -t -x 3"},
		{model.Torque, "why", "5", "Running", "qstat -t -x 5; qstat -t -x 5.srv; qstat -x 5.srv; qstat -t -x 5.srv"},
		{model.Torque, "wait", "1", "is running", "qstat -t -x 1; qstat -t -x 1.srv; qstat -t -x 1.srv"},
	} {
		t.Run(c.scheduler.String()+" "+c.command+" "+c.id, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				quiet, crowded := newCrowdedSite(c.scheduler, 0), newCrowdedSite(c.scheduler, 300)
				for _, site := range []*crowdedSite{quiet, crowded} {
					if answer := doToJob(t, site.fleet(), c.command, c.id); !strings.Contains(answer, c.answer) {
						t.Errorf("it said %q, want %q", answer, c.answer)
					}
					bt.Same(t, "commands", site.commands(), strings.TrimSuffix(c.commands, "; "))
				}
				same(t, "bytes in a crowd", crowded.bytes, quiet.bytes)
			})
		})
	}
}

func TestAJobThatMovedHereIsFoundByItsNumber(t *testing.T) {
	for _, scheduler := range []model.Scheduler{model.PBS, model.Torque} {
		site := newCrowdedSite(scheduler, 0)
		site.submit("7", "alice", model.Running).server = "far"
		site.submit("8", "bob", model.Running).server = "far"
		same(t, "the user's", doToJob(t, site.fleet(), "find", "7"), "7.far of alice is running")
		same(t, "another's", doToJob(t, site.fleet(), "find", "8"), "8.far of bob is running")
		same(t, "by its whole id", doToJob(t, site.fleet(), "find", "8.far"), "8.far of bob is running")
	}
	site := newCrowdedSite(model.PBS, 0)
	site.submit("3", "alice", model.Running).server = "far"
	same(t, "beside an ended one", doToJob(t, site.fleet(), "find", "3"), "3.far of alice is running")
}

func TestAnUnknownIDCostsPBSOnlyAListOfIDs(t *testing.T) {
	site := newCrowdedSite(model.PBS, 0)
	same(t, "answer", doToJob(t, site.fleet(), "find", "9"), "unknown")
	bt.Same(t, "commands", site.commands(),
		"qstat -f -w -t -E 9 9[]; qselect -u alice; qstat -x -f -w -t -E 9 9[]; qselect")
}

func TestADiagnosisAsksOnlyForTheCausesThatItTells(t *testing.T) {
	site := newCrowdedSite(model.GridEngine, 0)
	site.submit("7", "alice", model.Errored)
	site.submit("8", "alice", model.Held).after = "7"
	site.submit("9", "alice", model.Held).after = "8"
	answer := doToJob(t, site.fleet(), "why", "9")
	same(t, answer, strings.Contains(answer, "7, which is errored: can't chdir to /no/7"), true)
	same(t, site.commands(), strings.Count(site.commands(), "-xml -j"), 1)
	same(t, site.commands(), strings.Contains(site.commands(), "-xml -j 7"), true)
}

func TestACauseIsAskedForAgainOnlyIfItMayHaveChanged(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*testing.T, *Fleet, *crowdedJob)
		path      string
		requests  int
	}{
		"it stayed errored": {func(t *testing.T, fleet *Fleet, _ *crowdedJob) {
			for range 10 {
				time.Sleep(idleInterval)
				doToJob(t, fleet, "find", "4")
			}
		}, "/no/4", 1},
		"it left the error": {func(t *testing.T, fleet *Fleet, job *crowdedJob) {
			job.state = model.Running
			doToJob(t, fleet, "find", "4")
			job.state, job.lostFolder = model.Errored, "/no/other"
		}, "/no/other", 2},
		"nobody looked": {func(_ *testing.T, _ *Fleet, job *crowdedJob) {
			job.lostFolder = "/no/other"
			time.Sleep(time.Hour)
		}, "/no/other", 2},
		"it was cleared, and verified four times": {func(t *testing.T, fleet *Fleet, _ *crowdedJob) {
			jobs, _ := fleet.Find(t.Context(), []string{"4"})
			plan := &Plan{}
			plan.Add(fleet.Cluster("c1"), model.Change{Action: model.ClearError}, jobs[0])
			answer := told(plan.Apply(t.Context(), func(int) {})[0].Outcomes)
			same(t, answer, strings.Contains(answer, "still errored: can't chdir to /no/other"), true)
		}, "/no/other", 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				site := newCrowdedSite(model.GridEngine, 0)
				fleet := site.fleet()
				doToJob(t, fleet, "find", "4")
				c.meanwhile(t, fleet, site.jobs[3])
				same(t, "cause", doToJob(t, fleet, "find", "4"), "4 of alice is errored: can't chdir to "+c.path)
				same(t, "requests", strings.Count(site.commands(), "-xml -j 4"), c.requests)
			})
		})
	}
}

func TestOnlyAnEndedJobsRecordsAreReused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := newCrowdedSite(model.GridEngine, 0)
		fleet := site.fleet()
		scans := func() int { return strings.Count(site.commands(), "qacct") }
		doToJob(t, fleet, "find", "3")
		jobs, _ := fleet.Find(t.Context(), []string{"3"})
		same(t, "scans for an id, which may have a later record", scans(), 2)
		_, err := fleet.Cluster("c1").Detail(t.Context(), jobs[0])
		same(t, "error", err, nil)
		same(t, "scans at once", scans(), 2)
		time.Sleep(briskInterval)
		_, err = fleet.Cluster("c1").Detail(t.Context(), jobs[0])
		same(t, "error", err, nil)
		same(t, "scans later", scans(), 3)
	})
}

// narrowing is a scheduler that notes what it is asked about other users' jobs, and can list a job's own node.
type narrowing struct {
	*fake
	node  model.NodeState
	asked []backend.Query
}

func (n *narrowing) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	if query.Queue != "" {
		n.asked = append(n.asked, query)
	}
	return n.fake.Jobs(ctx, query, out)
}

func (n *narrowing) NodesOf(_ context.Context, job *model.Job, out *model.Listing) error {
	return out.AddNode(model.Node{Name: string(job.Hosts), State: n.node, CPUs: model.Some(8)})
}

func explainOn(t *testing.T, n *narrowing, subject *model.Job) {
	t.Helper()
	n.fake = &fake{queue: []*model.Job{subject}}
	c := fleetOf(policy{}, n.fake).Cluster("c1")
	c.backend = n
	_, _, err := c.Explain(t.Context(), subject)
	same(t, "explaining", err, nil)
}

func TestOnlyAJobWithAPlaceInLineListsItsQueue(t *testing.T) {
	for _, c := range []struct {
		cause    model.Cause
		priority float64
		cpus     int
		listings int
	}{
		{model.OthersAhead, 5, 1, 1},
		{model.OthersAhead, 0, 1, 0},
		{model.OthersAhead, 5, 9999, 0}, // it can never start
		{model.UsageLimit, 5, 1, 0},
	} {
		waiting := job("1", model.Pending)
		waiting.Queue, waiting.Cause, waiting.Priority, waiting.CPUs = "cpu", c.cause, c.priority, model.Some(c.cpus)
		n := &narrowing{}
		explainOn(t, n, waiting)
		same(t, fmt.Sprint("listings for ", c), len(n.asked), c.listings)
		for _, query := range n.asked {
			same(t, "only waiting jobs", query.Waiting, true)
		}
	}
}

func TestARunningJobListsAllNodesOnlyIfItsOwnIsOut(t *testing.T) {
	for state, listings := range map[model.NodeState]int{model.NodeMixed: 0, model.NodeDown: 1} {
		running := job("1", model.Running)
		running.Hosts = "n1"
		n := &narrowing{node: state}
		explainOn(t, n, running)
		same(t, fmt.Sprint("listings with the node ", state), n.count("nodes"), listings)
	}
}
