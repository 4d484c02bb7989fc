package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
)

func filtered(filter string) func(*scheduler.Options, *Options) {
	return func(_ *scheduler.Options, options *Options) { options.Filter = filter }
}

func TestAnArraysProgressComesOnceTheCursorRests(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 160, Height: 45})
		d.sees("sweep", "!24/500")
		d.press("/sweep enter")
		d.pass(time.Second)
		d.sees("24/500", "4 failed; about", "Done: 24 of 500 tasks (20 completed, 4 failed).")
		d.press("esc g")
		d.sees("24/500")
		d.pass(10 * time.Minute) // in which the queue forgets most of the tasks that end
		d.sees("/500", "!24/500", "4 failed")
	})
}

func TestSomeOfAnArraysTasksHaveNoProgress(t *testing.T) {
	withScreen(t, filtered("sweep state:running"), func(d *driver) {
		d.sees("sweep", "!/500", "!Done:", "!R rerun")
	})
}

func TestAnArrayIsRerunForFailuresThatTheQueueHasForgotten(t *testing.T) {
	withScreen(t, filtered("sweep"), func(d *driver) {
		d.sees("R rerun")
		d.press("R")
		d.sees("rerun what ended")
		d.press("e")
		d.sees("--tasks 4,17-19")
	})
}
