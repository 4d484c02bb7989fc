package tui

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
)

func TestMaintenanceIsInTheHeaderOfEveryView(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 60, Height: 15}} {
			d.send(size)
			for _, key := range strings.Fields("1 2 3 4 5 6 7") {
				d.press(key)
				header := strings.Join(strings.Split(d.text(), "\n")[:2], "\n")
				if !strings.Contains(header, "! maintenance ") {
					t.Errorf("view %s at %d columns starts with:\n%s", key, size.Width, header)
				}
			}
		}
	})
}

func TestLimitsLeadToTheirNodesAndJobs(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("7")
		d.press("enter")
		d.sees("edu01", "◇ reserved", "2 of 80")
		d.press("7 j j j")
		d.sees("QOS long: 1 of 1 running job for alice, so no more can start")
		d.press("enter")
		d.sees("user:alice qos:long", "train_unet")
		d.press("7")
		d.sees("─ Limits ─", "ansys")
		d.press("a")
		d.sees("Limits of everyone")
		d.press("a /")
		d.sees("─ Limits ─", "This view has no filter")
	})
}

func TestALicenceLeadsToItsHoldersAndWaiters(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 140, Height: 40})
		d.press("7 j j")
		d.sees("licence matlab: 2 of 2 licences", "enter its jobs")
		d.press("enter")
		d.pass(2 * time.Second)
		d.sees("5 rows", "fit_model", "running", "frank")
	})
}
