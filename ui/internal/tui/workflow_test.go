package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
)

// withWorkflows opens the demo on a screen that has room for all its rows.
func withWorkflows(t *testing.T, setUp func(*scheduler.Options, *Options), story func(*driver)) {
	withScreen(t, setUp, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 160, Height: 60})
		story(d)
	})
}

func TestAKeyAndASettingTurnFoldingOff(t *testing.T) {
	withWorkflows(t, nil, func(d *driver) {
		d.sees("48×", "24×", "call_peaks (*)", "1 running, 47 pending", "!(sample1)")
		d.press("w")
		d.sees("!48×", "(sample1)", "call_peaks (chr1)")
		d.press("w")
		d.sees("48×")
	})
	off := func(_ *scheduler.Options, options *Options) { options.Config.FoldWorkflows = false }
	withWorkflows(t, off, func(d *driver) {
		d.sees("!48×", "(sample1)")
		d.press("w")
		d.sees("48×")
	})
}

func TestAWorkflowOpensToItsMembers(t *testing.T) {
	withWorkflows(t, nil, func(d *driver) {
		d.press("/ peaks enter")
		d.sees("24 jobs with like names: 1 running, 23 pending.", "!48×")
		d.press("e")
		d.sees("this row is 24 jobs")
		d.press("enter j")
		d.sees("call_peaks (chr24)", "Comment: rule_call_peaks_wildcards_chr1")
		d.press("left")
		d.sees("24 jobs with like names", "!chr24")
	})
}

func TestAnActionOnAWorkflowAsksAndTakesWhatTheFilterShows(t *testing.T) {
	withWorkflows(t, nil, func(d *driver) {
		d.press("/ sample2 enter x")
		d.pass(time.Second)
		d.sees("Cancel 11 jobs of")
		d.press("y")
		d.pass(5 * time.Second)
		d.press("esc")
		d.sees("1 running, 36 pending, 11 cancelled")
	})
}

func TestAWorkflowAsksEvenIfOnlyOneOfItsJobsWouldChange(t *testing.T) {
	withWorkflows(t, nil, func(d *driver) {
		d.press("/ peaks space state:pending enter x")
		d.pass(time.Second)
		d.press("y")
		d.pass(5 * time.Second)
		d.press("esc / peaks enter x")
		d.pass(time.Second)
		d.sees("Cancel job", "holds 1 running, 23 cancelled")
	})
}

func TestAMarkOnAWorkflowTakesNoJobThatJoinsItLater(t *testing.T) {
	withWorkflows(t, nil, func(d *driver) {
		d.press("/ sample2 enter space")
		d.sees("11 marked")
		d.press("/")
		d.send(tea.KeyPressMsg{Code: tea.KeyBackspace})
		d.press("enter")
		d.sees("■▸48×")
		d.press("p")
		d.sees("Hold 11 jobs of")
	})
}
