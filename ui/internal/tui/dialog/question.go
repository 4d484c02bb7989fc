package dialog

import (
	"strings"

	tea "charm.land/bubbletea/v2"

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
	hint := func(key, label string) string { return "   " + c.Theme.Bold(key) + " " + label }
	hints := ""
	for _, answer := range q.Answers {
		hints += hint(answer.Key, answer.Label)
	}
	return append(q.lines(c), "", hints+hint("n", "no"))
}
