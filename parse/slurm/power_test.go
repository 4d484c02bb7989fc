package slurm

import (
	"strings"
	"testing"

	"hpcq/parse/rules"
)

func TestTheRulesNameANodesPowerAsTheListOfNodesDoes(t *testing.T) {
	for state, want := range map[string]string{
		"IDLE+CLOUD+POWERING_DOWN": "powering down", "IDLE%": "powering down",
		"IDLE+CLOUD+POWERED_DOWN": "powered down", "IDLE~": "powered down", "IDLE+POWER": "powered down",
		"IDLE+CLOUD+NOT_RESPONDING+POWERING_UP": "powering up", "IDLE#": "powering up",
		"IDLE+POWER_DOWN": "due to power down",
	} {
		if service, got := serviceOf(strings.Split(state, "+")); service != rules.Returning || got != want {
			t.Errorf("%s: got %v, %q", state, service, got)
		}
	}
}
