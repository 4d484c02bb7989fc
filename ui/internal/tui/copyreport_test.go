package tui

import (
	"strings"
	"testing"

	"hpcq/scheduler"
)

func TestAKeyCopiesAReport(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("enter")
		d.pass(glance)
		d.press("Y")
		d.pass(glance)
		d.sees("sent a report on 7302", "hpcq why 7302 --report")
		isWhole := strings.HasPrefix(d.clipboard, "== hpcq report") && strings.Contains(d.clipboard, "== End of")
		if !isWhole || !strings.Contains(d.clipboard, "verdict | Will not start") {
			t.Errorf("the clipboard has %q", d.clipboard)
		}
	})
}

func TestAUsersOwnKeyWinsOverTheReports(t *testing.T) {
	rebind := func(_ *scheduler.Options, options *Options) { options.Config.Keys = map[string][]string{"copy": {"Y"}} }
	withScreen(t, rebind, func(d *driver) {
		d.press("Y")
		d.pass(glance)
		d.sees("sent 7302")
		if d.clipboard != "7302" {
			t.Errorf("the clipboard has %q", d.clipboard)
		}
	})
}
