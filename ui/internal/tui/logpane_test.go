package tui

import (
	"regexp"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
	"hpcq/ui/internal/config"
)

func openedOn(filter string, settings config.Config) func(*scheduler.Options, *Options) {
	return func(_ *scheduler.Options, options *Options) { options.Filter, options.Config = filter, settings }
}

func (d *driver) epochs() []string {
	return regexp.MustCompile(`epoch \d+`).FindAllString(d.text(), -1)
}

func TestTheLogGrowsWithNoKeyPressed(t *testing.T) {
	withScreen(t, openedOn("train_unet", config.Config{}), func(d *driver) {
		d.sees("48106.out", "loss")
		for _, wait := range []time.Duration{15 * time.Second, 5 * time.Minute, 30 * time.Second} {
			before := d.epochs()
			d.pass(wait)
			if slices.Equal(before, d.epochs()) {
				t.Errorf("nothing new after %v:\n%s", wait, d.text())
			}
		}
	})
}

func TestTheLogOfAnArrayOrOfAFailedJob(t *testing.T) {
	withScreen(t, openedOn("name:sweep", config.Config{}), func(d *driver) {
		if !regexp.MustCompile(`48108_\d+ running · 48108_\d+\.out`).MatchString(d.text()) {
			t.Errorf("the task is not named:\n%s", d.text())
		}
	})
	withScreen(t, openedOn("prepare", config.Config{}), func(d *driver) {
		d.sees("48117.err", "stderr", "No module named")
		d.press("S")
		d.sees("48117.out", "stdout", "prepare started on")
	})
}

func TestTheLogCanBeHiddenAndEnlarged(t *testing.T) {
	withScreen(t, openedOn("state:running", config.Config{LogPane: config.LogHidden}), func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 100, Height: 36})
		d.sees("!epoch")
		d.press("H")
		normal := len(d.epochs())
		d.press("L")
		if large := len(d.epochs()); normal == 0 || large <= normal {
			t.Errorf("%d lines of the log, and %d enlarged", normal, large)
		}
		d.press("H")
		d.sees("!epoch")
	})
}

func TestAUsersKeyWinsOverThatOfTheLog(t *testing.T) {
	settings := config.Config{Keys: map[string][]string{"history": {"H"}}}
	withScreen(t, openedOn("train_unet", settings), func(d *driver) {
		d.press("H")
		d.sees("!48106.out")
		d.press("1")
		d.sees("48106.out")
	})
}
