package dialog

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// Entry is answered by a line of text.
type Entry struct {
	Heading
	Hint   string
	Secret bool // what is typed is not shown
	// A Shut entry has no cursor, and shows ShutHint. The gate gives it no text until it has opened it.
	Shut     bool
	ShutHint string

	Changed   func(s part.State, text string) part.Request // at each edit
	Entered   func(s part.State, text string) part.Request
	Dismissed func(part.State) part.Request

	label string
	input textinput.Model
}

// NewEntry starts with a text, and with handlers that do nothing.
func NewEntry(label, text string) *Entry {
	ignore := func(part.State, string) part.Request { return nil }
	e := &Entry{Changed: ignore, Entered: ignore, Dismissed: part.Always(nil), label: label, input: textinput.New()}
	e.input.SetVirtualCursor(false) // its own cursor would blink, and so never let the program rest
	e.input.SetValue(text)
	e.input.Focus()
	return e
}

// Handle implements part.Dialog.
func (e *Entry) Handle(s part.State, msg tea.Msg) (request part.Request, ended bool) {
	if key, isKey := msg.(tea.KeyPressMsg); isKey {
		switch key.String() {
		case "enter":
			return e.Entered(s, e.input.Value()), true
		case "esc":
			return e.Dismissed(s), true
		case "up":
			return part.Move{By: -1}, false
		case "down":
			return part.Move{By: 1}, false
		}
	}
	before := e.input.Value()
	e.input, _ = e.input.Update(msg)
	if e.input.Value() == before {
		return nil, false
	}
	return e.Changed(s, e.input.Value()), false
}

// Draw implements part.Dialog.
func (e *Entry) Draw(c part.Canvas) []string {
	shown := e.input
	if e.Secret {
		shown = textinput.New()
	}
	lead := " " + c.Theme.Bold(model.Printable(e.label)) + " "
	line := withCursor(c, lead, shown, c.Width)
	if e.Shut {
		line = ansi.Truncate(lead, c.Width, "…")
	}
	lines := append(e.lines(c), line)
	for _, hint := range theme.Wrap(pick.If(e.Shut, e.ShutHint, e.Hint), c.Width-2, "") {
		lines = append(lines, " "+c.Theme.Faint(hint))
	}
	return lines
}

// withCursor draws an input after a lead, and cuts the start off so that the cursor stays within the width.
func withCursor(c part.Canvas, lead string, input textinput.Model, width int) string {
	letters, at := []rune(input.Value()+" "), input.Position()
	before := lead + model.Printable(string(letters[:at]))
	before = ansi.TruncateLeft(before, max(0, ansi.StringWidth(before)-width+4), "…")
	cursor := c.Theme.Reversed(model.Printable(string(letters[at])))
	return before + cursor + model.Printable(string(letters[at+1:]))
}
