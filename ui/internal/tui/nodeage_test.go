package tui

import (
	"strings"
	"testing"
	"time"
)

func TestTheNodesFiguresHaveTheirOwnAge(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		expect := func(where, want string, isWanted bool) {
			t.Helper()
			top := strings.Join(strings.Split(d.text(), "\n")[:5], "\n")
			if strings.Contains(top, want) != isWanted {
				t.Errorf("%s: %q shown is not %t in\n%s", where, want, isWanted, top)
			}
		}
		expect("gauges as new as the jobs", "as of", false)
		d.pass(30 * time.Second)
		expect("older gauges", "as of 00:00  CPU", true)
		for _, view := range []string{"3", "4"} {
			d.press(view)
			expect("view "+view, " 31s ago", true)
		}
		d.press("r")
		expect("after a refresh", " 0s ago", true)
		expect("after a refresh", "as of", false)
	})
}
