// Package dialog has the questions and text entries at the bottom of the screen.
package dialog

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/ui/internal/tui/part"
)

const (
	// No question takes a yes sooner than this, since nobody could have read it.
	questionDeafFor = 250 * time.Millisecond
	// A question that comes this soon after its key is expected, and that time counts from the key.
	promptly = 200 * time.Millisecond
)

// Queue is the dialogs that are open. The first has the keys, and the others wait their turn.
type Queue struct {
	open      []part.Ask
	deafUntil time.Time
}

// Add opens a dialog. acted is when the user last pressed a key that could have led to a question.
func (q *Queue) Add(ask part.Ask, now, acted time.Time) {
	since := now
	if _, isQuestion := ask.Dialog.(Asker); isQuestion {
		ask.DeafFor = max(ask.DeafFor, questionDeafFor)
		if now.Sub(acted) < promptly {
			since = acted
		}
	}
	if !q.IsOpen() {
		q.deafUntil = since.Add(ask.DeafFor)
	}
	q.open = append(q.open, ask)
}

// IsOpen reports whether a dialog has the keys.
func (q *Queue) IsOpen() bool { return len(q.open) > 0 }

// Front is the dialog that has the keys, or nil.
func (q *Queue) Front() part.Dialog {
	if !q.IsOpen() {
		return nil
	}
	return q.open[0].Dialog
}

// IsDeaf reports whether a key that was pressed at that moment came too early for the dialog in front.
func (q *Queue) IsDeaf(pressed time.Time) bool { return pressed.Before(q.deafUntil) }

// Handle gives a key or a paste to the dialog in front, which must exist.
func (q *Queue) Handle(s part.State, msg tea.Msg) part.Request {
	request, ended := q.Front().Handle(s, msg)
	if !ended {
		return request
	}
	q.open = q.open[1:]
	if q.IsOpen() {
		q.deafUntil = s.Now.Add(q.open[0].DeafFor)
	}
	return request
}
