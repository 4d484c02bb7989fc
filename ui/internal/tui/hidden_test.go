package tui

import "testing"

func TestTotalsSayThatJobsAreHidden(t *testing.T) {
	const brief, note = "everyone (some hidden)", "demo/gridengine: this site hides some users' jobs"
	withScreen(t, nil, func(d *driver) {
		d.sees("!hidden", "!hides")
		d.press("a")
		d.sees(brief, "!"+note) // a full list keeps its rows
		d.press("5")
		d.sees(brief, note)
		d.press("2")
		d.sees(brief, "this site hides some users' ended jobs", "!"+note)
		d.press("1 a")
		d.sees("!hidden", "!hides")
	})
}
