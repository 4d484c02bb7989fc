package export

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/model"
)

func TestAnyNameSurvivesJSON(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		name := rapid.String().Draw(t, "name") + "\u009b\u202e\"\\\n"
		var out strings.Builder
		var back struct {
			Jobs []struct {
				Name string
				CPUs *int
			}
		}
		if err := JSON(&out, "jobs", Jobs, []*model.Job{{Name: name}}, nil); err != nil || json.Unmarshal([]byte(out.String()), &back) != nil {
			t.Fatal(out.String(), err)
		}
		if back.Jobs[0].Name != name || back.Jobs[0].CPUs != nil || strings.ContainsAny(out.String(), "\u009b\u202e\x1b") {
			t.Fatalf("%q came back as %s", name, out.String())
		}
	})
}

func TestALongListingKeepsItsOrder(t *testing.T) {
	var jobs []*model.Job
	for i := range 4321 {
		jobs = append(jobs, &model.Job{CPUs: model.Some(i)})
	}
	var out strings.Builder
	var back struct{ Jobs []struct{ CPUs int } }
	if err := JSON(&out, "jobs", Jobs, jobs, nil); err != nil || json.Unmarshal([]byte(out.String()), &back) != nil || len(back.Jobs) != len(jobs) {
		t.Fatal(len(back.Jobs), err)
	}
	for i, job := range back.Jobs {
		if job.CPUs != i {
			t.Fatalf("record %d is in place %d", job.CPUs, i)
		}
	}
}

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "\u00a0=1": "'\u00a0=1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "␉=1", `a,"b"`: `a,"b"`} {
		var out strings.Builder
		if err := CSV(&out, Jobs, []*model.Job{{Name: name}}); err != nil {
			t.Fatal(err)
		}
		if records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll(); err != nil || records[1][3] != want {
			t.Errorf("%q: got %q, %v", name, records, err)
		}
	}
}
