// Package dialog has the questions and text entries at the bottom of the screen.
package dialog

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/ui/internal/tui/part"
)

// Queue is the dialogs that are open. The first has the keys, and the others wait their turn.
type Queue struct{ open []queued }

type queued struct {
	dialog    part.Dialog
	deafUntil time.Time
}

// Add opens a dialog.
func (q *Queue) Add(ask part.Ask, now time.Time) {
	q.open = append(q.open, queued{dialog: ask.Dialog, deafUntil: now.Add(ask.DeafFor)})
}

// IsOpen reports whether a dialog has the keys.
func (q *Queue) IsOpen() bool { return len(q.open) > 0 }

// Handle gives a key or a paste to the first dialog, if there is one and it is listening.
func (q *Queue) Handle(s part.State, msg tea.Msg) part.Request {
	if !q.IsOpen() || s.Now.Before(q.open[0].deafUntil) {
		return nil
	}
	request, ended := q.open[0].dialog.Handle(s, msg)
	if ended {
		q.open = q.open[1:]
	}
	return request
}

// Draw draws the first dialog, which must exist.
func (q *Queue) Draw(c part.Canvas) []string { return q.open[0].dialog.Draw(c) }
