// Package sweep checks what hpcq makes of testdata/lab/sweep, the same way on each scheduler.
package sweep

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// groups are the sweep's failed tasks, each with the name that its cause and its log must hold.
var groups = []struct{ tasks, name string }{
	{"2,7", "no_such_solver"},
	{"4", "holdout.csv"},
	{"9", "no_such_aligner"},
}

// CheckGroups takes what why --json printed, and a way to run the command that it gives for each log.
func CheckGroups(t *testing.T, why string, run func(command string) string) {
	t.Helper()
	var answer struct {
		Failures []struct {
			Tasks, Cause string
			Log          []string
			LogCommand   string `json:"log_command"`
		}
	}
	if err := json.Unmarshal([]byte(why), &answer); err != nil || len(answer.Failures) != len(groups) {
		t.Fatalf("want %d groups in %s (%v)", len(groups), why, err)
	}
	for i, want := range groups {
		got := answer.Failures[i]
		isQuoted := strings.Contains(strings.Join(got.Log, "\n"), want.name)
		if got.Tasks != want.tasks || !strings.Contains(got.Cause, want.name) || !isQuoted {
			t.Errorf("want tasks %s to fail on %s, got %+v", want.tasks, want.name, got)
			continue
		}
		if log := run(got.LogCommand); !strings.Contains(log, want.name) {
			t.Errorf("%s printed no %s:\n%s", got.LogCommand, want.name, log)
		}
	}
}

// CheckRuns takes the file "runs", once the failed tasks should have run a second time and no other.
func CheckRuns(t *testing.T, runs string) {
	t.Helper()
	const want = "1 2 2 3 4 4 5 6 7 7 8 9 9"
	if got := strings.Join(slices.Sorted(strings.FieldsSeq(runs)), " "); got != want {
		t.Errorf("the tasks that ran are %s, want %s", got, want)
	}
}
