package tui

import (
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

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

func TestNothingSaysEveryoneWhereOnlyYourJobsAreShown(t *testing.T) {
	for key, want := range map[string]string{"5": "others hidden · simulated", "6": "Problems · only your jobs"} {
		withScreen(t, nil, func(d *driver) {
			d.press(key)
			d.mu.Lock()
			snapshots := slices.Clone(d.app.polls.snapshots)
			for i := range snapshots {
				snapshots[i].Hidden = scheduler.Hidden{Cluster: snapshots[i].Name, Subject: model.OthersJobs}
			}
			d.app.polls.snapshots = snapshots
			d.mu.Unlock()
			d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
			d.sees(want)
		})
	}
}
