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

func TestBackReturnsToTheRowWithTheScopeItHad(t *testing.T) {
	for keys, origin := range map[string]string{"4": "─ Queues", "5": "─ Users", "7 j j j": "─ Limits ─"} {
		withScreen(t, nil, func(d *driver) {
			d.press("/rerun enter space " + keys)
			d.pass(5 * time.Second)
			d.press("enter")
			d.pass(5 * time.Second)
			d.sees("everyone", "esc back", "!marked")
			d.press("/zzz enter esc")
			d.sees("─ Jobs · filter", "!zzz")
			d.press("esc")
			d.sees(origin)
			d.press("enter 1 2 1")
			d.sees("filter rerun", "1 marked", "!everyone")
		})
	}
}

func TestBackReturnsFromAReservationsNodes(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("3 /gpu enter 7 enter")
		d.sees("edu01")
		d.press("enter esc")
		d.sees("─ Nodes · filter name:")
		d.press("esc")
		d.sees("─ Reservations")
		d.press("3")
		d.sees("filter gpu")
	})
}

func TestAnEmptyListSaysSoOnce(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("a /queue:R10 enter")
		d.sees("No job matches queue:R10. Press esc to see them all.", "!No job matches.")
	})
}

func TestSeveralNamesAreOfferedAsAList(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("3 /edu01 space edu02 enter")
		d.sees("No node matches; all words must match, so for several nodes write edu01,edu02.")
		d.press("esc /edu01 space nosuch space state:down enter")
		d.sees("No node matches. Press")
	})
}

func TestSortingPassesOverWhatNoRowHas(t *testing.T) {
	withScreen(t, saved("PARTITION STATE NODELIST\ncpu idle n[1-2]\n"), func(d *driver) {
		d.press("o o o")
		d.sees("by queues")
		d.press("o")
		d.sees("!· by ")
	})
}
