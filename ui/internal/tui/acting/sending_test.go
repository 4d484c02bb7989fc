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

// underWay is Changes with one plan, which has that long to go.
func underWay(left time.Duration) (*Changes, *sending) {
	flight := newSending(&scheduler.Plan{})
	flight.hear(scheduler.Headway{Sent: 40, Total: 1000, Left: left})
	return &Changes{inFlight: []*sending{flight}}, flight
}

func checkProgress(t *testing.T, c *Changes, want string) {
	t.Helper()
	if got := c.Progress(part.State{Now: time.Now()}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestQuittingSaysThatItWaitsAndCanBeCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := underWay(5 * time.Minute)
		checkProgress(t, c, "sending: 40 of 1000 jobs, about 5m left")
		time.Sleep(time.Minute)
		c.Quit()
		checkProgress(t, c, "hpcq quits when this is done · sending: 40 of 1000 jobs, about 4m left")
		c.Quit()
		checkProgress(t, c, "stopping; checking what was sent…")
	})
}

func TestQuittingTwiceDoesNotStopAShortPlan(t *testing.T) {
	c, _ := underWay(0)
	c.Quit()
	c.Quit()
	checkProgress(t, c, "sending: 40 of 1000 jobs…")
}

func TestTheFarewellWaitsToTellWhatWasDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, flight := underWay(time.Minute)
		go func() {
			<-flight.wanted.Done()
			flight.outcomes = []model.Outcome{
				{Job: &model.Job{ID: "1"}, Result: model.Done},
				{Job: &model.Job{ID: "2"}, Result: model.NotSent, Words: "stopped"},
				{Job: &model.Job{ID: "3"}, Result: model.NotSent, Words: "stopped"},
			}
			close(flight.done)
		}()
		const want = "1 of 3 cancelled; 2, 3 not cancelled: stopped"
		if got := strings.Join(c.Farewell(), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
