package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
)

func TestARunningJobShowsItsUseAndItsNodeOnAKey(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/train_unet enter")
		d.sees("% of 16 CPUs", "of 96G (61%)", "% of 2 GPUs")
		d.press("i")
		d.sees("GPUs on gpu01", "NVIDIA A100")
	})
}

func TestAWarningLeavesUseInASmallPreview(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("jjjjjjjjjj")
		d.pass(time.Second)
		d.sees("48135 merge_bams", "mem 94%", "It is near its memory limit", "→ It may be killed")
		d.send(tea.WindowSizeMsg{Width: 160, Height: 45})
		d.sees("Running on cn01", "Memory", "of 32G (94%)")
	})
}

func TestNothingIsRunOnANodeForAWorkflowsRow(t *testing.T) {
	withScreen(t, filtered("peaks"), func(d *driver) {
		for _, key := range []string{"i", "t", "d"} {
			d.press(key)
			d.sees("this row is 24 jobs; press")
			d.pass(time.Minute)
			d.press("k")
			d.sees("!this row is")
		}
	})
}
