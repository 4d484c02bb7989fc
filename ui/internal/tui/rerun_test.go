package tui

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
)

func TestRerunTakesTwoKeysWhereverTheJobIsShown(t *testing.T) {
	for _, c := range []struct{ keys, command, result string }{
		{"/prepare enter", "$ simulate requeue 48117", "48117 run again; it was requeued"},
		{"/prepare enter enter", "$ simulate requeue 48117", "48117 run again; it was requeued"},
		{"2 /integrate enter", "--like 48103 --time 4h run.sh", "48103 run again; its new id is 4"},
		{"2 /grid_search enter", "--tasks 2,4,7,9-11 run.sh", "48063_[2,4,7,9-11] run again; its new id is 4"},
		{"2 /grid_search enter enter", "--tasks 2,4,7,9-11 run.sh", "its new id is 4"},
		{"2 /id:48063_4 enter", "--tasks 4 run.sh", "48063_4 run again"},
		{"2 /sweep enter", "--tasks 4,17-19 --mem 8G run.sh", "its new id is 4"},
	} {
		for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 60, Height: 15}} {
			withScreen(t, nil, func(d *driver) {
				d.send(size)
				d.press(c.keys)
				d.sees("R rerun")
				d.press("R")
				d.sees(c.command, "outlook ● starts")
				d.press("y")
				d.sees(c.result)
			})
		}
	}
}

func TestTheNewJobIsListedAtOnce(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("2 /load_atlas enter R y 1 /load_atlas")
		d.sees("pending load_atlas")
	})
}

func TestTheWayOfARerunCanBeChosen(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/prepare enter R")
		d.sees("requeue: same id", "w new job instead")
		d.press("w")
		d.sees("new job: today's run.sh", "simulate submit --like 48117", "w requeue instead")
		d.press("y")
		d.sees("its new id is")
		d.press("2 /integrate enter R")
		d.sees("new job", "!instead")
	})
}

func TestOneGroupOfFailedTasksCanBeRerun(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("2 /grid_search enter R g")
		d.sees("1 Tasks 2,7: no module named xgboost", "3 Tasks 9-11")
		d.press("3")
		d.sees("--tasks 9-11 run.sh")
		d.press("g a")
		d.sees("--tasks 2,4,7,9-11 run.sh")
		d.press("g 1")
		d.sees("2,7 (2 in all): no module named xgboost")
		d.press("y")
		d.sees("48063_[2,7] run again")
	})
}

func TestAGroupLeavesOutTasksThatTheFilterHides(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("2 /id:48063[2,9,10] enter R g")
		d.sees("1 Task 2: no module", "2 Tasks 9-10", "all 3 tasks")
		d.press("1")
		d.sees("--tasks 2 run.sh")
	})
}

func TestTheRequestOfARerunCanBeChanged(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("2 /load_atlas enter R")
		d.sees("memory 16G → 32G", "--mem 32G")
		d.press("s")
		d.sees("memory 16G,", "!--mem", "s larger request")
		d.press("s e tab 40 enter")
		d.sees("memory 32G → 40", "write a size")
		d.press("G enter")
		d.sees("memory 16G → 40G", "--mem 40G")
		d.press("e")
		d.sees("memory 16G → 40G")
		d.press("9d esc")
		d.sees("--mem 40G", "!9d")
		d.press("e 99d enter")
		d.sees("it would never start", "!y yes", "e edit request")
		d.press("y")
		d.sees("it would never start", "!new id")
	})
}

func TestFailedAndRunningWorkNeverShareAYes(t *testing.T) {
	const markedBoth, openArray = "/name:prepare,tractography enter *", "/sweep enter enter"
	for _, c := range []struct {
		keys string
		sees []string
	}{
		{markedBoth + " R y", []string{"Which do you mean?", "Running: job 7327"}},
		{markedBoth + " R e", []string{"$ simulate requeue 48117", "still in the queue: 1 job"}},
		{markedBoth + " R e y", []string{"48117 run again", "running tractography", "!marked"}},
		{markedBoth + " R s", []string{"Requeue job 7327 (tractography)"}},
		{openArray + " R e", []string{"--tasks 4,17-19"}},
		{openArray + " R s", []string{"Requeue 1 job, 8 tasks"}},
		{"/sweep enter R", []string{"Requeue 1 job, 8 tasks"}}, // its row shows no failure
		{"/name:prepare,four_gpus enter * R", []string{"$ simulate requeue 48117", "still in the queue: 1 job"}},
	} {
		withScreen(t, nil, func(d *driver) {
			d.press(c.keys)
			d.sees(c.sees...)
		})
	}
}

func TestALongRerunTakesItsYesOnTheLastPage(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 60, Height: 15})
		d.press("2 /name:load_atlas,integrate enter * R y")
		d.sees("Run again: 2 of 2 jobs", "page 1 of 2", "!y yes")
		d.press("space")
		d.sees("page 2 of 2", "y yes")
		d.send(tea.WindowSizeMsg{Width: 61, Height: 15})
		d.press("y")
		d.sees("page 1 of 2")
		d.press("space y")
		d.sees("2 of 2 run again", "48105 run again; its new id is", "48103 run again; its new id is")
	})
}

func TestRerunIsRefusedInReadOnlyMode(t *testing.T) {
	for _, keys := range []string{"/prepare enter", "2", "/name:prepare,tractography enter *", "/sweep enter enter"} {
		withScreen(t, func(o *scheduler.Options, _ *Options) { o.ReadOnly = true }, func(d *driver) {
			d.press(keys + " R")
			d.sees("cannot rerun", "read-only", "!R rerun", "!Run again")
		})
	}
}

func TestPastedOrHastyKeysRerunNothing(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("2")
		d.pass(time.Second)
		d.paste("Ry")
		d.pass(time.Second)
		d.sees(ignoredBurst, "!Run again")
		d.pressEvery(keyInterval, "Ry")
		d.sees(ignoredEarly, "Run again")
		d.pass(time.Second)
		d.paste("yes")
		d.pass(time.Second)
		d.sees(ignoredBurst, "Run again")
	})
}

func TestAnEndedJobIsOfferedOnlyWhatSuitsIt(t *testing.T) {
	for _, keys := range []string{"2 /integrate enter enter", "2 /grid_search enter enter"} {
		withScreen(t, nil, func(d *driver) {
			d.press(keys)
			d.sees("R rerun")
			for _, hint := range []string{"x cancel", "f fix", " edit"} {
				if strings.Contains(d.text(), hint) {
					t.Errorf("after %q it offers %q", keys, hint)
				}
			}
		})
	}
}
