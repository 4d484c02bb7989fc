package tui

import (
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/scheduler"
)

// find is where a phrase first starts on the screen. A space in it stands for several.
func (d *driver) find(phrase string) (line, column int) {
	d.t.Helper()
	pattern := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(phrase), " ", " +"))
	for y, text := range strings.Split(d.text(), "\n") {
		if at := pattern.FindStringIndex(text); at != nil {
			return y, ansi.StringWidth(text[:at[0]])
		}
	}
	d.t.Fatalf("expected %q on:\n%s", phrase, d.text())
	return 0, 0
}

func (d *driver) click(phrase string) {
	d.t.Helper()
	y, x := d.find(phrase)
	d.send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft})
	d.pass(keyInterval)
}

func TestAClickSelectsARowAViewOrATab(t *testing.T) {
	sizes := []tea.WindowSizeMsg{{Width: 60, Height: 15}, {Width: 80, Height: 24}, {Width: 250, Height: 70}}
	for _, size := range sizes {
		withScreen(t, nil, func(d *driver) {
			d.send(size)
			d.click("long_md")
			d.sees("▌ 48124", "─ 48124 long_md")
			d.click("STATE")
			d.click("─ 48124")
			d.sees("▌ 48124")
			d.press("enter")
			d.click("Details")
			d.sees("[Details]")
			d.press("?")
			d.click("3")
			d.sees("─ Nodes")
			d.click("cn18")
			d.sees("▌ cn18")
			d.press("1 a") // problems now stand above the table
			d.pass(10 * time.Second)
			d.press("g")
			d.click("7307")
			d.sees("▌ 7307")
		})
	}
}

func TestAClickFindsItsRowAfterScrollingAndItsNodeOnTheMap(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("3 G")
		d.click("mpi02")
		d.sees("▌ mpi02")
		d.send(tea.MouseWheelMsg{Button: tea.MouseWheelUp})
		d.sees("▌ edu01")
		d.press("m")
		d.click("✗ ✗")
		d.sees("cn17 slurm")
	})
}

func TestNoClickActsOrAnswers(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		clickAll := func(fromLine int) {
			for y := fromLine; y < 24; y++ {
				for x := 1; x < 80; x += 13 {
					d.send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft})
				}
			}
			d.pass(time.Second)
		}
		clickAll(1)
		d.sees("!cancelling", "!Confirm", "enter for more")
		d.press("/sweep enter x")
		clickAll(0)
		d.sees("Confirm", "─ Jobs", "!cancelled")
	})
}

func TestAClickDropsAKeyThatWasMeantForAnotherRow(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(keysOf("x")[0])
		d.click("long_md")
		d.sees("▌ 48124", "!cancelling", "!Confirm")
	})
}

func TestTheMouseCanBeLeftToTheTerminal(t *testing.T) {
	for _, setting := range []bool{true, false} {
		withScreen(t, func(_ *scheduler.Options, options *Options) { options.Config.Mouse = setting }, func(d *driver) {
			for _, want := range []bool{setting, !setting, setting} {
				d.text()
				if isTaken := d.app.View().MouseMode != tea.MouseModeNone; isTaken != want {
					t.Errorf("with mouse = %t: taken is %t", setting, isTaken)
				}
				d.press("M")
			}
		})
	}
}
