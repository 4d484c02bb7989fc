package dialog

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// Form is answered by new values for some of its fields.
type Form struct {
	Title  string
	Fields []Field
	// Remark says what would come of the texts, one for each field, and whether they can be submitted.
	Remark  func(texts []string) (remarks []Remark, valid bool)
	Entered func(s part.State, texts []string) part.Request
	// Dismissed, if set, is what follows esc.
	Dismissed func(part.State) part.Request

	inputs  []textinput.Model
	focus   int
	remarks []Remark
	valid   bool
}

// Field is a value that stays as it is unless another is typed.
type Field struct {
	Label, Current, Example string
	Text                    string // what has been typed before
}

// Remark is a line under the fields.
type Remark struct {
	Label, Text string
	Tone        model.State
}

// Open makes the form ready to be shown.
func (f *Form) Open() part.Ask {
	for _, field := range f.Fields {
		input := textinput.New()
		input.SetVirtualCursor(false) // its own cursor would blink, and so never let the program rest
		input.SetValue(field.Text)
		input.Focus()
		f.inputs = append(f.inputs, input)
	}
	f.remarks, f.valid = f.Remark(f.texts())
	return part.Ask{Dialog: f}
}

func (f *Form) texts() []string {
	texts := make([]string, len(f.inputs))
	for i, input := range f.inputs {
		texts[i] = strings.TrimSpace(input.Value())
	}
	return texts
}

// Handle implements part.Dialog.
func (f *Form) Handle(s part.State, msg tea.Msg) (request part.Request, ended bool) {
	if key, isKey := msg.(tea.KeyPressMsg); isKey {
		switch key.String() {
		case "enter":
			if !f.valid {
				return nil, false
			}
			return f.Entered(s, f.texts()), true
		case "esc":
			if f.Dismissed != nil {
				return f.Dismissed(s), true
			}
			return part.Inform("nothing was changed"), true
		case "tab", "down":
			f.focus = (f.focus + 1) % len(f.Fields)
			return nil, false
		case "shift+tab", "up":
			f.focus = (f.focus + len(f.Fields) - 1) % len(f.Fields)
			return nil, false
		}
	}
	before := f.texts()
	f.inputs[f.focus], _ = f.inputs[f.focus].Update(msg)
	if after := f.texts(); !slices.Equal(before, after) {
		f.remarks, f.valid = f.Remark(after)
	}
	return nil, false
}

const (
	formLabelWidth = 8
	maxCurrent     = 16
	remarksShown   = 2
)

// Draw implements part.Dialog. Its height does not change as the user types.
func (f *Form) Draw(c part.Canvas) []string {
	const otherLines = 3 // the title, the hint, and one for a word on ignored keys
	room := c.Height - otherLines - len(f.Fields)
	linesEach := pick.If(room >= 2*remarksShown, 2, 1)
	var remarks []string
	if room > 2*remarksShown {
		remarks = []string{""}
	}
	height := len(remarks) + remarksShown*linesEach
	for _, remark := range f.remarks[:min(len(f.remarks), remarksShown)] {
		remarks = append(remarks, remark.lines(c, linesEach)...)
	}

	shown := min(len(f.Fields), c.Height-otherLines-height)
	first := max(0, f.focus+1-shown)
	lines := []string{Heading{Title: f.Title}.rule(c)}
	for i := first; i < first+shown; i++ {
		lines = append(lines, f.fieldLine(c, i))
	}
	hint := "   " + c.Theme.Key("↑↓") + " field   "
	if f.valid {
		hint += c.Theme.Key("enter") + " go on   "
	}
	escape := pick.If(f.Dismissed == nil, " stop", " back")
	return slices.Concat(lines, theme.Fill(remarks, height), []string{hint + c.Theme.Key("esc") + escape})
}

func (f *Form) fieldLine(c part.Canvas, i int) string {
	width := 0
	for _, field := range f.Fields {
		width = max(width, min(maxCurrent, ansi.StringWidth(model.Printable(field.Current))))
	}
	field, input := f.Fields[i], f.inputs[i]
	current := theme.Cut(model.Printable(field.Current), width)
	current += strings.Repeat(" ", width-ansi.StringWidth(current))
	label := fmt.Sprintf("%-*s", formLabelWidth, field.Label)
	if i != f.focus && input.Value() == "" {
		return "   " + label + current
	}
	if i != f.focus {
		return "   " + label + c.Theme.Faint(current) + " → " + c.Theme.Bold(model.Printable(input.Value()))
	}
	lead := " ▌ " + c.Theme.Bold(label) + current + " → "
	line := lead + withCursor(c, "", input, c.Width-ansi.StringWidth(lead))
	if input.Value() == "" {
		line += " " + c.Theme.Faint(field.Example)
	}
	return line
}

func (r Remark) lines(c part.Canvas, most int) []string {
	width := c.Width - formLabelWidth - 4
	lines := theme.Wrap(model.Printable(r.Text), width, "")
	if len(lines) > most {
		lines = append(lines[:most-1], theme.Cut(strings.Join(lines[most-1:], " "), width))
	}
	for i, line := range lines {
		label := fmt.Sprintf("%-*s", formLabelWidth, pick.If(i == 0, r.Label, ""))
		lines[i] = "   " + c.Theme.Faint(label) + c.Theme.Paint(r.Tone, line)
	}
	return lines
}
