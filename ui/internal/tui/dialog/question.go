package dialog

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/tui/part"
)

// Asker is a dialog that is answered by one key, which the gate must pass.
type Asker interface {
	part.Dialog
	// IsYes reports whether the key is one of the ways to say yes.
	IsYes(tea.KeyPressMsg) bool
	// Fits reports whether all that a yes agrees to has been shown.
	Fits(part.Canvas) bool
}

// Question is answered by one key. Enter is never a yes.
type Question struct {
	Heading
	Details []string // paragraphs that, unlike the heading's, may be cut short in a small window
	Answers []Answer // other than no
}

// Answer is one way to say yes.
type Answer struct {
	Key, Label string // without a label, it is left out of the line of answers
	Chosen     func(part.State) part.Request
}

func answerFor(key tea.KeyPressMsg, answers []Answer) (Answer, bool) {
	for _, answer := range answers {
		if strings.EqualFold(answer.Key, key.String()) {
			return answer, true
		}
	}
	return Answer{}, false
}

// IsYes implements Asker.
func (q *Question) IsYes(key tea.KeyPressMsg) bool {
	_, isYes := answerFor(key, q.Answers)
	return isYes
}

// Handle implements part.Dialog.
func (q *Question) Handle(s part.State, msg tea.Msg) (request part.Request, ended bool) {
	key, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return nil, false
	}
	return choose(s, key, q.Answers)
}

// choose takes one of the answers, or a no.
func choose(s part.State, key tea.KeyPressMsg, answers []Answer) (request part.Request, ended bool) {
	if answer, found := answerFor(key, answers); found {
		return answer.Chosen(s), true
	}
	if pressed := strings.ToLower(key.String()); pressed == "n" || pressed == "esc" || pressed == "q" {
		return part.Inform("nothing was changed"), true
	}
	return nil, false
}

// Fits reports whether all of the heading and the answers can be seen.
func (q *Question) Fits(c part.Canvas) bool { return len(indented(c, q.Paragraphs)) <= q.mostRoom(c) }

// mostRoom is the lines of text that there can be, if the question covers all else.
func (q *Question) mostRoom(c part.Canvas) int {
	const otherLines = 3 // the title, a gap, and one for a word on ignored keys
	return c.Height - otherLines - len(answerLines(c, q.Answers))
}

// Draw implements part.Dialog.
func (q *Question) Draw(c part.Canvas) []string {
	title, text := []string{q.rule(c)}, indented(c, q.Paragraphs)
	if !q.Fits(c) {
		refusal := []string{
			"   " + c.Theme.Paint(model.Errored, "This question does not fit."),
			"   Enlarge the window, or press " + c.Theme.Key("n") + ".",
		}
		return slices.Concat(title, abridge(text, usualRoom(c)), []string{""}, refusal)
	}
	room := min(max(usualRoom(c), len(text)+1), q.mostRoom(c))
	details := abridge(indented(c, q.Details), room-len(text))
	return slices.Concat(title, text, details, []string{""}, answerLines(c, q.Answers))
}

func answerLines(c part.Canvas, answers []Answer) []string {
	lines := []string{""}
	for _, answer := range append(slices.Clip(answers), Answer{Key: "n", Label: "no"}) {
		if answer.Label == "" {
			continue
		}
		hint := "   " + c.Theme.Key(answer.Key) + " " + answer.Label
		if last := len(lines) - 1; lipgloss.Width(lines[last]+hint) <= c.Width {
			lines[last] += hint
		} else {
			lines = append(lines, hint)
		}
	}
	return lines
}
