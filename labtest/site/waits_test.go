//go:build lab

package site

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// checkSeededWaits needs the site as it was seeded.
func checkSeededWaits(t *testing.T) {
	text := strings.Join(as(t, "alice", binary+" problems -a"), "\n")
	for _, want := range []string{
		"1 task of bob waits for licence matlab, 2 of 2 in use by alice",
		"1 task of bob waits at the limit of account dept on CPUs, 4 of 4 in use by alice",
		"1 task of bob waits for maintenance reservation upgrade",
		"2 nodes down: power supply (d[01-02])",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("problems does not say %q:\n%s", want, text)
		}
	}

	var report struct {
		Waiting []struct {
			Group string
			Tasks int
			Jobs  []string
		}
	}
	out := strings.Join(as(t, "alice", binary+" problems -a --json"), "\n")
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatal(err)
	}
	var grouped []string
	for _, group := range report.Waiting {
		// Slurm itself says which tasks the ids stand for.
		tasks := as(t, "root", "squeue -h -r -t PD -o %i | grep -Fx -f <(scontrol show hostnames '"+
			strings.Join(withoutThrottles(group.Jobs), ",")+"')")
		if len(tasks) != group.Tasks || strings.HasPrefix(group.Group, "unknown") {
			t.Errorf("group %s counts %d tasks, and has %q", group.Group, group.Tasks, tasks)
		}
		grouped = append(grouped, tasks...)
	}
	pending := as(t, "root", "squeue -h -r -t PD -o %i")
	slices.Sort(grouped)
	slices.Sort(pending)
	if !slices.Equal(grouped, pending) {
		t.Errorf("the groups have %q, and Slurm has %q", grouped, pending)
	}
}

// withoutThrottles leaves of "7_[3-9%2]" what scontrol can expand as it does hosts.
func withoutThrottles(ids []string) []string {
	var plain []string
	for _, id := range ids {
		if start, _, throttled := strings.Cut(id, "%"); throttled {
			id = start + "]"
		}
		plain = append(plain, id)
	}
	return plain
}
