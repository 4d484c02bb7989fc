package scheduler

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/shell"
)

// hasty moves its jobs on while its rules are read.
type hasty struct {
	*fake
	moveOn func()
}

func (h hasty) Book(ctx context.Context, user string) (rules.Book, error) {
	h.edit(h.moveOn)
	return h.fake.Book(ctx, user)
}

func TestAJobThatStopsWaitingWhileItIsExplainedIsLookedAtAgain(t *testing.T) {
	for want, moveOn := range map[string]func(*fake){
		"Running":   func(f *fake) { f.queue = []*model.Job{job("1", model.Running)} },
		"Cancelled": func(f *fake) { f.queue, f.ended = nil, []*model.Job{job("1", model.Cancelled)} },
		"Waiting":   func(*fake) {},
	} {
		f := &fake{queue: []*model.Job{job("1", model.Pending)}}
		cluster := fleetOf(policy{}, f).Cluster("c1")
		cluster.backend = hasty{f, func() { moveOn(f) }}
		diagnosis, _, err := cluster.Explain(t.Context(), job("1", model.Pending))
		same(t, "error", err, nil)
		same(t, "verdict", diagnosis.Summary, want)
		same(t, "readings of the rules", f.count("book"), 1)
	}
}

type forgetter struct{ *submitter }

func (forgetter) ForgetsScripts() {}

func TestARerunIsOfferedWithABlankForAScriptThatIsNotKept(t *testing.T) {
	cluster := fleetOf(policy{}, &fake{}).Cluster("c1")
	cluster.backend = forgetter{&submitter{fake: &fake{}}}
	parts := []*model.Job{job("5_1", model.Failed), job("5_2", model.Failed)}
	next := strings.Join(cluster.Preview(parts[0].Whole(), parts, nil, time.Time{}).Next, " ")
	if !strings.Contains(next, "with its script for FILE: hpcq rerun 5 --script FILE") {
		t.Errorf("the advice is %q", next)
	}
}

func TestAFixIsOfferedWithABlankForAPathThatItWouldRefuse(t *testing.T) {
	cluster := fleetOf(policy{}, &fake{}).Cluster("c1")
	for _, c := range []struct {
		asks  model.PathRole
		fault shell.PathFault
		want  string
	}{
		{model.OutputPath, shell.PathMissing, "hpcq fix 1 --output PATH"},
		{model.WorkDirPath, shell.PathClosed, "hpcq fix 1 --workdir DIR"},
		{model.OutputPath, shell.PathFine, "hpcq fix 1"},
		{model.NoPath, shell.PathMissing, "hpcq fix 1"},
	} {
		diagnosis := model.Diagnosis{Job: job("1", model.Errored), Fix: &model.Fix{Asks: c.asks}}
		cluster.nameFixCommands(&diagnosis, &shell.PathReport{Fault: c.fault})
		same(t, "command", diagnosis.FixCommand, c.want)
	}
}

// onlyJobIn opens a message that has one job.
func onlyJobIn(t *testing.T, message string) (*Cluster, *model.Job) {
	t.Helper()
	fleet := Open(Options{Saved: strings.NewReader(message), SavedName: "mail"})
	t.Cleanup(func() { fleet.Close() })
	clusters, _ := fleet.Clusters(t.Context())
	same(t, "clusters", len(clusters), 1)
	jobs, _, _ := clusters[0].Jobs(t.Context(), Scope{All: true})
	same(t, "jobs", len(jobs), 1)
	return clusters[0], jobs[0]
}

func TestTheRowOfAPastedJobAgreesWithItsVerdict(t *testing.T) {
	ticket, err := os.ReadFile("../testdata/tickets/P32-posted.txt")
	same(t, "error", err, nil)
	cluster, pasted := onlyJobIn(t, string(ticket))
	listed := []*model.Job{pasted}
	marked := cluster.savedMarksOf(t.Context(), listed).mark(listed)
	same(t, "mark", marked[0].Stuck, "every listed queue instance that it could use is disabled")
}

func TestThePreviewOfAReportHasItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		demo := Open(Options{Demo: true})
		defer demo.Close()
		demo.Clusters(t.Context())
		failed := job("48117", model.Failed)
		failed.Cluster, failed.Scheduler = "demo/slurm", model.Slurm
		report, err := demo.JobReport(t.Context(), failed)
		same(t, "error", err, nil)
		cluster, reported := onlyJobIn(t, report)
		if next := cluster.Preview(reported, nil, nil, time.Now()).Next; !strings.Contains(next[0], "scanpy") {
			t.Errorf("the advice is %q", next)
		}
	})
}
