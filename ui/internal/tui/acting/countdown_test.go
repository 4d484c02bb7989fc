package acting

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/part"
)

// The demo's jobs that another waits for, and that none does.
const leaderID, lonerID = "7302", "48120"

// countingDown has a cancel under its countdown. answer lets the scheduler say what else that touches.
func countingDown(t *testing.T, id string) (c *Changes, answer func()) {
	fleet := scheduler.Open(scheduler.Options{Demo: true})
	jobs, err := fleet.Find(t.Context(), []string{id})
	if err != nil {
		t.Fatal(err)
	}
	c, s := New(nil), part.State{Fleet: fleet, Now: time.Now(), Canvas: part.Canvas{Width: 80}}
	selection := part.Selection{Choices: []scheduler.Choice{{Job: jobs[0]}}}
	requests := c.Propose(s, part.Change{Selection: selection, Change: model.Change{Action: model.Cancel}})
	return c, func() {
		for _, request := range requests.(part.Batch) {
			if task := request.(part.Task); task.Delay == 0 {
				task.Run(t.Context()).Deliver(s)
			}
		}
	}
}

func TestQuittingSendsACancelOnlyOnceItIsKnownToTouchNothingElse(t *testing.T) {
	for id, isSent := range map[string]bool{leaderID: false, lonerID: true} {
		synctest.Test(t, func(t *testing.T) {
			c, answer := countingDown(t, id)
			c.Quit()
			if c.Sending() || c.exitIfDone() != nil {
				t.Fatalf("%s: it did not wait for the check", id)
			}
			checkProgress(t, c, "hpcq quits when this is done · checking what else cancelling "+id+" touches…")
			answer()
			if c.Sending() != isSent || c.quitting != isSent {
				t.Errorf("%s: sending %t, quitting %t", id, c.Sending(), c.quitting)
			}
		})
	}
}

func TestQuittingTwiceDropsACancelThatIsStillUnchecked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := countingDown(t, lonerID)
		c.Quit()
		c.Quit()
		if words := strings.Join(c.Farewell(), "; "); c.exitIfDone() == nil || words != lonerID+" was not cancelled" {
			t.Errorf("it stayed, or left saying %q", words)
		}
	})
}

func TestTakingACancelBackTakesTheQuitBackToo(t *testing.T) {
	for _, undo := range []func(*Changes) part.Request{(*Changes).Undo, (*Changes).UndoAll} {
		synctest.Test(t, func(t *testing.T) {
			c, answer := countingDown(t, lonerID)
			c.Quit()
			undo(c)
			answer()
			if c.Sending() || c.quitting {
				t.Errorf("sending %t, quitting %t", c.Sending(), c.quitting)
			}
		})
	}
}
