package tui

import (
	"regexp"
	"testing"
	"time"
)

func TestARowListsItsJobs(t *testing.T) {
	for keys, filter := range map[string]string{"4": "queue:", "5": "user:"} {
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

func TestAnOpenHistoryKeepsUpAndKeepsItsCursor(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("2 j")
		d.sees("!make_figures")
		current := regexp.MustCompile(`─ \d+ \w+ ─`).FindString(d.text())
		if current == "" {
			t.Fatalf("no job is previewed on:\n%s", d.text())
		}
		d.pass(2 * time.Minute)
		d.sees("completed make_figures", current)
		d.pass(10 * time.Minute) // the polls forget it
		d.sees("completed make_figures", current)
	})
}
