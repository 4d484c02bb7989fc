package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/internal/ticket"
	"hpcq/parse/model"
)

// verdictOf is all the words of a diagnosis.
func verdictOf(d model.Diagnosis) []string {
	words := fmt.Sprintln(d.Job.ID, d.Job.State, d.Summary, d.Outlook, d.Evidence, d.Log, d.Next, d.Source,
		d.FixCommand, d.Obstacles, d.Warnings, d.Use.LastWith(model.Use.HasCPU).CPU)
	for _, f := range d.Failures {
		words += fmt.Sprintln(f.Tasks, f.Cause, f.Note, f.Log, f.LogCommand, f.Sample.ID)
	}
	return strings.Fields(words)
}

func TestEachOfTheDemosReportsReadsBackToItsVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, fleet := t.Context(), Open(Options{Demo: true})
		defer fleet.Close()
		clusters, _ := fleet.Clusters(ctx)
		verdicts := map[string][]string{} // by report
		for _, c := range clusters {
			live, _, _ := c.Jobs(ctx, Scope{All: true})
			ended, _ := c.History(ctx, Scope{}, 24*time.Hour)
			seen := map[string]bool{}
			for _, part := range slices.Concat(live, ended) {
				for _, job := range []*model.Job{part, part.Whole()} {
					kind := fmt.Sprint(job.State, job.Cause, job.Shape, job.User == c.User)
					if seen[kind] {
						continue
					}
					seen[kind] = true
					diagnosis, _, _ := c.Explain(ctx, job)
					report, err := fleet.JobReport(ctx, job)
					if err != nil {
						t.Fatal(err)
					}
					verdicts[report] = verdictOf(diagnosis)
				}
			}
		}
		if len(verdicts) < 20 {
			t.Errorf("the demo has only %d kinds of job", len(verdicts))
		}
		time.Sleep(100 * time.Hour)
		for report, want := range verdicts {
			got := explainMessage(t, "Dear all,\n\n> "+strings.ReplaceAll(report, "\n", "\n> ")+"\nThanks\n")
			isBorneOut := got.Reported != "" && !strings.Contains(got.Reported, "would say")
			if !slices.Equal(verdictOf(got), want) || !isBorneOut {
				t.Errorf("got  %v (%s)\nwant %v", verdictOf(got), got.Reported, want)
			}
		}
	})
}

func explainMessage(t *testing.T, message string) model.Diagnosis {
	t.Helper()
	fleet := Open(Options{Saved: strings.NewReader(message), SavedName: "mail"})
	defer fleet.Close()
	clusters, failures := fleet.Clusters(t.Context())
	if len(clusters) != 1 {
		t.Fatalf("%v from:\n%s", failures, message)
	}
	jobs, _, err := clusters[0].Jobs(t.Context(), Scope{All: true})
	if len(jobs) != 1 {
		t.Fatalf("got %d jobs and %v from:\n%s", len(jobs), err, message)
	}
	diagnosis, _, err := clusters[0].Explain(t.Context(), jobs[0])
	if err != nil {
		t.Fatal(err)
	}
	return diagnosis
}

func TestTheLatestWordOnAReportedJobCounts(t *testing.T) {
	report := func(day int, state model.State, summary string) string {
		job := &model.Job{ID: "12", Base: "12", Scheduler: model.Slurm, State: state, Tasks: model.Some(1)}
		made := time.Date(2026, 3, day, 9, 0, 0, 0, time.UTC)
		return ticket.Write(model.JobReport{Made: made, Diagnosis: model.Diagnosis{Job: job, Summary: summary}})
	}
	row := func(rest string) string {
		return "\nJOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n" +
			"   12       cpu    train    alice " + rest + "\n\n"
	}
	older, newer := report(1, model.Pending, "older"), report(2, model.Pending, "newer")
	for _, c := range []struct{ message, want string }{
		{older + newer, "newer"},
		{newer + older, "newer"},
		{newer + report(1, model.Running, "older"), "newer"},
		{older + row("PD       0:00      1 (Priority)"), "older"},
		{row(" R       0:10      1 cn01") + older, "Running on cn01"},
	} {
		if got := explainMessage(t, c.message).Summary; got != c.want {
			t.Errorf("got %q, want %q, from:\n%s", got, c.want, c.message)
		}
	}
}
