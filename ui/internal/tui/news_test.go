package tui

import (
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/tui/part"
)

func TestOnlyNewsOfTroubleJoinsANoticeThatIsStillBeingRead(t *testing.T) {
	now := time.Date(2027, 1, 5, 9, 30, 0, 0, time.UTC)
	for state, want := range map[model.State]string{
		model.Completed: "6 held",
		model.Failed:    "09:30 7 train failed · 6 held",
		model.Errored:   "09:30 7 train errored · 6 held",
	} {
		var shown notice
		shown.show(part.Inform("6 held"), now.Add(-time.Second))
		var n news
		n.gather([]*model.Job{{ID: "7", Base: "7", Name: "train", State: state}}, nil)
		requests, _ := n.announce(part.State{Now: now, Poll: part.NewPoll(nil)}).(part.Batch)
		told, _ := requests[0].(part.Notice)
		shown.show(told, now)
		if shown.text != want {
			t.Errorf("got %q, want %q", shown.text, want)
		}
	}
}
