package tui

import (
	"testing"
	"time"
)

func TestARowListsItsJobs(t *testing.T) {
	for keys, filter := range map[string]string{"3": "host:", "m": "host:", "4": "queue:", "5": "user:"} {
		withScreen(t, nil, func(d *driver) {
			d.press(keys)
			d.pass(5 * time.Second)
			d.sees("enter its jobs")
			d.press("enter")
			d.sees("everyone", "filter "+filter, " cluster:")
		})
	}
}

func TestBackUndoesTheInnermostThing(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/rerun enter space enter x ?")
		for _, phrases := range [][]string{
			{"was not cancelled", "─ Help"},
			{"[Why]"},
			{"1 marked"},
			{"filter rerun", "!marked"},
			{"!filter rerun"},
		} {
			d.press("esc")
			d.sees(phrases...)
		}
		d.press("2 esc")
		d.sees("x cancel")
	})
}

func TestSavedNodesOpenOnTheirView(t *testing.T) {
	withScreen(t, saved("PARTITION STATE NODELIST\ncpu idle n[1-2]\n"), func(d *driver) {
		d.sees("n2", "m map")
	})
}
