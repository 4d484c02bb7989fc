package scheduler

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// troubled is a fake whose jobs' clocks run, and whose logs all stop at one moment.
type troubled struct {
	*fake
	logsStop model.Time
	nodes    []model.Node
}

func watchTroubled(t *testing.T, scope Scope, jobs ...*model.Job) (*troubled, *Watch) {
	f := &troubled{fake: &fake{queue: jobs}, logsStop: model.TimeOf(time.Now().Add(time.Hour))}
	fleet := fleetOf(policy{}, f.fake)
	fleet.hosts[0].clusters[0].backend = f
	return f, fleet.Watch(t.Context(), scope, 0)
}

func (f *troubled) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	f.edit(func() {
		for _, job := range f.queue {
			job.Elapsed = model.TimeOf(time.Now()).Since(job.Started)
		}
	})
	return f.fake.Jobs(ctx, query, out)
}

func (f *troubled) Nodes(_ context.Context, out *model.Listing) error {
	f.note("nodes")
	f.edit(func() { out.Nodes = f.nodes })
	return nil
}

func (f *troubled) Detail(_ context.Context, job *model.Job) (model.Detail, error) {
	f.note("detail")
	fields := []model.Field{{Name: "JobId", Value: job.ID}}
	return model.Detail{Job: job, Fields: fields, Stdout: "/log", Stderr: "/log", Interactive: job.Name == "bash"}, nil
}

func (f *troubled) Stat(context.Context, []string) (shell.Written, error) {
	return shell.Written{"/log": min(f.logsStop, model.TimeOf(time.Now())).In(time.UTC)}, nil
}

func startedNow(id string, limit time.Duration) *model.Job {
	j := job(id, model.Running)
	j.Started = model.TimeOf(time.Now())
	j.Limit = model.Some(limit)
	j.Hosts = "n1"
	return j
}

// warned reads "1 memory, 2 quiet_log".
func warned(warnings []model.JobWarning) string {
	var all []string
	for _, warning := range warnings {
		all = append(all, warning.Job.ID+" "+warning.Kind.String())
	}
	return strings.Join(all, ", ")
}

func TestAWarningIsToldOnceAndShownWhileItHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		others := startedNow("3", time.Hour)
		others.User = "bob"
		f, w := watchTroubled(t, Scope{All: true}, startedNow("1_1", time.Hour), startedNow("1_2", time.Hour), others)
		same(t, "at first", warned(pass(t, w, 45*time.Minute).Warned), "")
		update := pass(t, w, 7*time.Minute)
		same(t, "told", warned(update.Warned), "1_1 time_limit")
		same(t, "rows", len(update.Snapshots[0].Warnings), 2)
		same(t, "told again", warned(pass(t, w, 3*time.Minute).Warned), "")
		f.edit(func() { f.queue[0].Limit = model.Some(5 * time.Hour) })
		same(t, "rows once one has more time", len(pass(t, w, time.Minute).Snapshots[0].Warnings), 1)
	})
}

func TestANodeThatWasDownBeforeAJobStartedIsNotUnderIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, w := watchTroubled(t, Scope{})
		f.edit(func() { f.nodes = []model.Node{{Name: "n1", State: model.NodeDown, RawState: "down*"}} })
		pass(t, w, 2*time.Minute)
		f.edit(func() { f.queue = []*model.Job{startedNow("1", 9*time.Hour)} })
		same(t, "by the old list", warned(pass(t, w, time.Minute).Warned), "")
		same(t, "by a new one", warned(pass(t, w, 12*time.Minute).Warned), "1 node_down")
	})
}

func TestAQuietLogIsFoundUnlessTheJobIsInteractive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session := startedNow("2", 9*time.Hour)
		session.Name = "bash"
		f, w := watchTroubled(t, Scope{}, startedNow("1", 9*time.Hour), session)
		same(t, "after a short silence", warned(pass(t, w, 85*time.Minute).Warned), "")
		same(t, "after a long one", warned(pass(t, w, 15*time.Minute).Warned), "1 quiet_log")
		same(t, "details", f.count("detail"), 2)
	})
}

func TestALogIsLookedAtAsSoonAsItsJobCouldBeCalledIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queued := startedNow("1", 9*time.Hour)
		queued.Started -= 9 * 60
		_, w := watchTroubled(t, Scope{}, queued)
		snapshot := pass(t, w, time.Second).Snapshots[0]
		cluster, old := snapshot.Cluster, snapshot.Jobs[0]
		_, err := cluster.Detail(t.Context(), old)
		same(t, "error", err, nil)
		same(t, "awaits a look", cluster.warningFacts(old, nil, 0).LogAwaitsLook, true)
		pass(t, w, 2*time.Minute)
		facts := cluster.warningFacts(old, nil, 0)
		same(t, "still awaits one", facts.LogAwaitsLook, false)
		same(t, "its last write is known", facts.Log.Written.Known(), true)
	})
}

func TestTheLogPaneAndTheWarningsShareOneLookUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, w := watchTroubled(t, Scope{}, startedNow("1", 9*time.Hour), startedNow("2", 9*time.Hour))
		snapshot := pass(t, w, time.Minute).Snapshots[0]
		_, isKnown := snapshot.Cluster.KnownOutputs(snapshot.Jobs[0])
		same(t, "known at first", isKnown, false)
		_, err := snapshot.Cluster.Detail(t.Context(), snapshot.Jobs[0])
		same(t, "error", err, nil)
		for _, job := range pass(t, w, time.Hour).Snapshots[0].Jobs {
			detail, _ := snapshot.Cluster.KnownOutputs(job)
			same(t, "the log of "+job.ID, detail.Stdout, "/log")
		}
		same(t, "details", f.count("detail"), 2)
	})
}

func TestWarningsKeepToTheIdleBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var jobs []*model.Job
		for i := range 200 {
			jobs = append(jobs, startedNow(strconv.Itoa(i+1), 9*time.Hour))
		}
		f, w := watchTroubled(t, Scope{}, jobs...)
		requests := func() int { return f.count("jobs") + f.count("nodes") + f.count("history") + f.count("detail") }
		pass(t, w, 10*time.Minute)
		before := requests()
		pass(t, w, 2*time.Hour)
		if made := requests() - before; made > 180 || f.count("detail") == 0 {
			t.Errorf("%d requests in two hours, %d of them for details", made, f.count("detail"))
		}
	})
}
