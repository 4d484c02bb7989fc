package tui

import (
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// page is text that covers all else until it is closed: the help, or the results of a bulk action.
type page struct {
	title   string
	content func(s part.State, width int) []string
	text    widget.Text
}

func textPage(request part.ShowText) *page {
	wrap := func(_ part.State, width int) []string {
		var lines []string
		for _, paragraph := range request.Paragraphs {
			wrapped := theme.Wrap(model.Printable(paragraph), width, "  ")
			lines = append(lines, theme.Fill(wrapped, max(1, len(wrapped)))...)
		}
		return lines
	}
	return &page{title: request.Title, content: wrap}
}

func (p *page) Bindings(part.State) []part.Binding {
	return []part.Binding{part.Hint(keys.Back, "back")}
}

func (p *page) Move(by int) { p.text.Scroll(by) }

func (p *page) Draw(f part.Frame) []string {
	pane := widget.Pane{Box: widget.Whole(f), Title: f.Theme.Title(p.title), Flush: true}
	f = pane.Inside(f)
	pane.Body = p.text.Draw(f.Canvas, f.Room, func(width int) []string { return p.content(f.State, width) })
	pane.Note = f.Theme.Faint(p.text.Position())
	return pane.Draw(f.Theme)
}
