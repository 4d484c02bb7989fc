package export

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/model"
)

type decodedJob struct {
	Name string
	CPUs *int
}

// throughJSON writes the jobs, and reads them back with the standard decoder.
func throughJSON(t rapid.TB, jobs ...*model.Job) (text string, decoded []decodedJob) {
	var out strings.Builder
	if err := JSON(&out, "jobs", Jobs, jobs, nil); err != nil {
		t.Fatal(err)
	}
	var back struct{ Jobs []decodedJob }
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil {
		t.Fatalf("%v in %s", err, out.String())
	}
	if len(back.Jobs) != len(jobs) {
		t.Fatalf("%d jobs came back as %d", len(jobs), len(back.Jobs))
	}
	return out.String(), back.Jobs
}

func TestAnyNameSurvivesJSON(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		name := rapid.String().Draw(t, "name") + "\u009b\u202e\"\\\n"
		text, decoded := throughJSON(t, &model.Job{Name: name})
		if decoded[0] != (decodedJob{Name: name}) {
			t.Fatalf("%q came back as %s", name, text)
		}
		if strings.ContainsAny(text, "\u009b\u202e\x1b") {
			t.Fatalf("a terminal would obey %q", text)
		}
	})
}

func TestALongListingKeepsItsOrder(t *testing.T) {
	_, decoded := throughJSON(t, numberedJobs(4321)...)
	for i, job := range decoded {
		if *job.CPUs != i {
			t.Fatalf("record %d is in place %d", *job.CPUs, i)
		}
	}
}

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	nameColumn := slices.Index(Names(Jobs), "name")
	for name, want := range map[string]string{
		"=1+1":     "'=1+1",
		"+a":       "'+a",
		"-a":       "'-a",
		"\u00a0=1": "'\u00a0=1",
		"@SUM(A1)": "'@SUM(A1)",
		"\t=1":     "␉=1",
		`a,"b"`:    `a,"b"`,
	} {
		var out strings.Builder
		if err := CSV(&out, Jobs, []*model.Job{{Name: name}}); err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || records[1][nameColumn] != want {
			t.Errorf("%q: got %q, %v", name, records, err)
		}
	}
}

// numberedJobs gives each job its place as its number of CPUs.
func numberedJobs(count int) []*model.Job {
	jobs := make([]*model.Job, count)
	for i := range jobs {
		jobs[i] = &model.Job{
			ID:        fmt.Sprint(i),
			Name:      "sample",
			User:      "alice",
			CPUs:      model.Some(i),
			Submitted: model.Time(1_700_000_000 + i),
			Limit:     model.Some(time.Hour),
		}
	}
	return jobs
}

func BenchmarkJSON(b *testing.B) {
	jobs := numberedJobs(10_000)
	for b.Loop() {
		if err := JSON(io.Discard, "jobs", Jobs, jobs, nil); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCSV(b *testing.B) {
	jobs := numberedJobs(10_000)
	for b.Loop() {
		if err := CSV(io.Discard, Jobs, jobs); err != nil {
			b.Fatal(err)
		}
	}
}
