package dialog

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// Sheet is a question that must be read in full. One that is too long for the window is turned page by page,
// and takes its yes on the last.
type Sheet struct {
	Title   string
	Rows    []Row
	Answers []Answer // the ways to say yes
	Options []Answer // these change the question and nothing else, so they work on any page

	page     int
	turnedAt size // in a window of another size, it starts again at the first page
}

type size struct{ width, height int }

// Row is a paragraph of a sheet, beside its label if it has one.
type Row struct {
	Label, Text string
	Brief       string       // stands for the text where the sheet would not fit on one page
	Tone        *model.State // nil for plain text
}

// IsYes implements Asker.
func (s *Sheet) IsYes(key tea.KeyPressMsg) bool {
	_, isYes := answerFor(key, s.Answers)
	return isYes
}

// Fits implements Asker.
func (s *Sheet) Fits(c part.Canvas) bool { return s.pageAt(c) == len(s.pages(c))-1 }

// Handle implements part.Dialog.
func (s *Sheet) Handle(state part.State, msg tea.Msg) (request part.Request, ended bool) {
	key, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return nil, false
	}
	switch key.String() {
	case "space", "down", "pgdown":
		s.turn(state.Canvas, 1)
	case "up", "pgup":
		s.turn(state.Canvas, -1)
	}
	return choose(state, key, slices.Concat(s.Answers, s.Options))
}

func (s *Sheet) turn(c part.Canvas, by int) {
	s.page = min(max(0, s.pageAt(c)+by), len(s.pages(c))-1)
	s.turnedAt = size{c.Width, c.Height}
}

func (s *Sheet) pageAt(c part.Canvas) int {
	if s.turnedAt != (size{c.Width, c.Height}) {
		return 0
	}
	return s.page
}

// room is the lines of a page.
func (s *Sheet) room(c part.Canvas) int {
	const otherLines = 3 // the title, a gap, and one for a word on ignored keys
	return max(1, c.Height-otherLines-len(answerLines(c, slices.Concat(s.Answers, s.Options))))
}

// pages has at least one page.
func (s *Sheet) pages(c part.Canvas) [][]string {
	var full, brief []string
	for _, row := range s.Rows {
		full = append(full, row.lines(c, row.Text)...)
		brief = append(brief, row.lines(c, cmp.Or(row.Brief, row.Text))...)
	}
	if len(full) <= s.room(c) {
		return [][]string{full}
	}
	return slices.Collect(slices.Chunk(brief, s.room(c)))
}

// Draw implements part.Dialog.
func (s *Sheet) Draw(c part.Canvas) []string {
	pages, at := s.pages(c), s.pageAt(c)
	title := []string{Heading{Title: s.Title}.rule(c)}
	answers := answerLines(c, slices.Concat(s.Answers, s.Options))
	if len(pages) == 1 {
		return slices.Concat(title, pages[0], []string{""}, answers)
	}
	position := fmt.Sprintf("   page %d of %d; ", at+1, len(pages))
	if at == len(pages)-1 {
		position = c.Theme.Faint(position + "↑ goes back")
	} else {
		position = c.Theme.Paint(model.Pending, position+"space reads on")
		answers = theme.Fill(answerLines(c, s.Options), len(answers))
	}
	return slices.Concat(title, theme.Fill(pages[at], s.room(c)), []string{position}, answers)
}

func (r Row) lines(c part.Canvas, text string) []string {
	labelWidth, indent := formLabelWidth, ""
	if r.Label == "" {
		labelWidth, indent = 0, "  "
	}
	lines := theme.Wrap(model.Printable(text), c.Width-labelWidth-4, indent)
	label := r.Label
	for i, line := range lines {
		if r.Tone != nil {
			line = c.Theme.Paint(*r.Tone, line)
		}
		lines[i] = "   " + c.Theme.Faint(fmt.Sprintf("%-*s", labelWidth, label)) + line
		label = ""
	}
	return lines
}
