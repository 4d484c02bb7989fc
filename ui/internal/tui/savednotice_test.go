package tui

import (
	"strings"
	"testing"

	"hpcq/scheduler"
)

func TestTheScreenSaysWhatWasReadOfAMessage(t *testing.T) {
	const table = "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n12 cpu align erin PD 0:00 1 (Priority)\n"
	const message = "Hello, my job will not start.\n\n" + table
	withScreen(t, saved(message), func(d *driver) {
		d.sees("align", "read squeue (lines 3-4) · not read: line 1")
	})
	withDeadKey := func(fleet *scheduler.Options, options *Options) {
		saved(message)(fleet, options)
		options.Config.Keys = map[string][]string{"cancel": {"dd"}}
	}
	withScreen(t, withDeadKey, func(d *driver) { d.sees("cancel cannot have the key", "not read") })
	withScreen(t, saved(table), func(d *driver) {
		if strings.Contains(d.text(), "read squeue") {
			t.Errorf("clean output needs no notice:\n%s", d.text())
		}
	})
}
