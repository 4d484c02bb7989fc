package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
)

func TestMarkedNodesAreDrainedAndResumed(t *testing.T) {
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 60, Height: 15}} {
		withScreen(t, nil, func(d *driver) {
			d.send(size)
			d.press("3 /gpu0 enter G space k space D")
			d.sees("Why drain gpu")
			d.press("enter")
			d.sees("a drain needs a reason")
			d.press("fan;$(id) enter")
			d.sees("Drain gpu", "$ simulate drain")
			d.press("y")
			d.sees("] drained: fan;$(id)")
			d.pass(3 * time.Second)
			d.sees("draining")
			d.press("esc /reason:fan enter * U")
			d.sees("Resume gpu", `are drained ("fan;$(id)")`)
			d.press("y")
			d.sees("] resumed")
		})
	}
}

func TestANodeThatIsDownIsNotResumed(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("3 /cn17 enter U")
		d.sees("cn17 not resumed: not drained but down")
	})
}

func TestNoNodeIsDrainedByAPasteOrWhenReadOnly(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("3 /gpu01 enter")
		d.pressEvery(time.Millisecond, "Dfan enter y")
		d.pass(time.Second)
		d.sees("!Drain", "!drained", "!draining")
	})
	withScreen(t, func(o *scheduler.Options, _ *Options) { o.ReadOnly = true }, func(d *driver) {
		d.press("3 /gpu01 enter D")
		d.sees("read-only", "!Why drain")
	})
}

func TestAJobIsSuspendedAndResumed(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/train_unet enter z")
		d.sees("Suspend job", "keeps its memory")
		d.press("y")
		d.sees("suspended train_unet")
		d.pass(2 * time.Second)
		d.press("U")
		d.sees("Resume job")
		d.press("y")
		d.sees(" resumed", "running train_unet")
	})
}

func TestMarksThatAreAllHiddenAreNotDrained(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("3 /cn01 enter space /x enter D")
		d.sees("no marked node is shown", "!Why drain")
	})
}

func TestAUsersOwnKeyWinsOverDrainInAnOpenNode(t *testing.T) {
	withScreen(t, withKeys(map[string][]string{"cancel": {"D"}}), func(d *driver) {
		d.press("3 /gpu01 enter enter")
		d.pass(5 * time.Second)
		d.press("D")
		d.sees("Jobs on gpu01", "!Why drain")
	})
}
