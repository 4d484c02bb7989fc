package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
)

func TestTheTreeShowsBothSidesOfAJob(t *testing.T) {
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 60, Height: 15}} {
		withScreen(t, filtered("rank_runs"), func(d *driver) {
			d.send(size)
			d.press("d")
			d.sees("It waits for", "pending pool_runs on success", "pending score_runs on any end",
				"Waiting for it", "pending write_up on success")
			d.press("G d")
			d.sees("pending train_vit", "!Waiting for it", "No job of alice's waits for it.")
			d.press("enter")
			d.sees("_runs", "[Why]")
		})
	}
}

func TestNoKeyActsInTheTree(t *testing.T) {
	withScreen(t, filtered("rank_runs"), func(d *driver) {
		d.press("d x p R")
		d.pass(time.Minute)
		d.sees("pending pool_runs", "!cancel", "!held")
	})
}

func TestTheTreeFindsAJobThatTheQueueHasForgotten(t *testing.T) {
	withScreen(t, filtered("analyse"), func(d *driver) {
		d.pass(20 * time.Minute)
		d.press("d")
		d.sees("failed prepare never: on success")
	})
}
