//go:build lab

package site

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// listed is the records of one of hpcq's JSON listings, as a user sees them.
func listed[Record any](t *testing.T, user, command, key string) []Record {
	t.Helper()
	text := strings.Join(as(t, user, binary+" "+command+" --json"), "\n")
	var document map[string]json.RawMessage
	var records []Record
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%s: %v in %s", command, err, text)
	}
	if err := json.Unmarshal(document[key], &records); err != nil {
		t.Fatalf("%s: %v in %s", command, err, text)
	}
	return records
}

// checkReservationsAndLimits needs the site as it is seeded.
func checkReservationsAndLimits(t *testing.T) {
	type reservation struct {
		Name                string
		Nodes, Users        []string
		Maintenance, Usable bool
	}
	const want = "[{course [c04] [carol] false false} {upgrade [g01 g02] [root] true false}]"
	if got := fmt.Sprint(listed[reservation](t, "bob", "reservations", "reservations")); got != want {
		t.Errorf("bob's reservations are %s, want %s", got, want)
	}

	type limit struct {
		Name, Resource string
		Limit, Used    int
	}
	dept := limit{"dept", "CPU", 4, 4}
	for command, bindsDept := range map[string]bool{"limits": true, "limits -a": true, "limits -u carol": false} {
		got := listed[limit](t, "bob", command, "limits")
		if slices.Contains(got, dept) != bindsDept || !slices.Contains(got, limit{"matlab", "matlab licence", 2, 2}) {
			t.Errorf("%s, as bob, gives %v", command, got)
		}
	}

	type node struct {
		Reservations []string
		Free         int `json:"cpus_free"`
	}
	for user, want := range map[string]string{"bob": "[{[course] 0}]", "carol": "[{[course] 16}]"} {
		if got := fmt.Sprint(listed[node](t, user, "nodes c04", "nodes")); got != want {
			t.Errorf("to %s the reserved node is %s, want %s", user, got, want)
		}
	}
}
