package dialog

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"hpcq/ui/internal/tui/part"
)

// Question is answered by one key. Enter is never a yes.
type Question struct {
	Heading
	Answers []Answer // other than no
}

// Answer is one way to say yes.
type Answer struct {
	Key, Label string
	Chosen     func() part.Request
}

// Handle implements part.Dialog.
func (q *Question) Handle(_ part.State, msg tea.Msg) (request part.Request, ended bool) {
	key, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return nil, false
	}
	pressed := strings.ToLower(key.String())
	for _, answer := range q.Answers {
		if answer.Key == pressed {
			return answer.Chosen(), true
		}
	}
	if pressed == "n" || pressed == "esc" || pressed == "q" {
		return part.Inform("nothing was changed"), true
	}
	return nil, false
}

// Draw implements part.Dialog.
func (q *Question) Draw(c part.Canvas) []string {
	lines := append(q.lines(c), "", "")
	for _, answer := range append(slices.Clip(q.Answers), Answer{Key: "n", Label: "no"}) {
		hint := "   " + c.Theme.Bold(answer.Key) + " " + answer.Label
		if last := len(lines) - 1; lipgloss.Width(lines[last]+hint) <= c.Width {
			lines[last] += hint
		} else {
			lines = append(lines, hint)
		}
	}
	return lines
}
