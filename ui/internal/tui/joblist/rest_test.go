package joblist

import (
	"testing"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

func TestTheCursorRestsOnlyOnARowThatItStaysOn(t *testing.T) {
	l := New(Options{})
	l.rows = []listing.Row{{Job: &model.Job{ID: "1", Base: "1"}}, {Job: &model.Job{ID: "2", Base: "2"}}}
	wait := func(inFront bool) part.Task { return l.rest.follow(l.rows[l.cursor.At].Key(), inFront).(part.Task) }
	restsAfter := func(timer part.Task) bool {
		timer.Run(t.Context()).Deliver(part.State{})
		_, rests := l.Resting()
		return rests
	}
	first := wait(true)
	l.Move(1)
	second := wait(true)
	if restsAfter(first) {
		t.Error("the wait on a row that was left counts for the next")
	}
	if !restsAfter(second) {
		t.Error("it does not rest")
	}
	l.Attend(part.State{}, false)
	if _, rests := l.Resting(); rests {
		t.Error("it rests in a list that is covered")
	}
}
