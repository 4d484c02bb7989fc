package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// page is text that covers the view until it is closed: the help, or the results of a bulk action.
type page struct {
	textPane
	title   string
	content func(*app) []string
	width   int // that the lines were laid out for
}

func (p *page) view(a *app, height int) []string {
	if p.width != a.width {
		p.lines, p.width = p.content(a), a.width
	}
	body := p.textPane.view(a, height-1)
	return append([]string{a.rule(p.title, a.Theme.Faint(p.position()))}, body...)
}

// paragraphs is a page's content that only needs wrapping.
func paragraphs(texts []string) func(*app) []string {
	return func(a *app) (lines []string) {
		for _, text := range texts {
			lines = append(lines, theme.Wrap(model.Printable(text), a.width-4, "  ")...)
		}
		return lines
	}
}

func (a *app) toggleHelp() tea.Cmd {
	if a.page == nil {
		a.page = &page{title: "Help", content: (*app).helpLines}
	} else {
		a.page = nil
	}
	return nil
}

var stateMeanings = map[model.State]string{
	model.Errored: "will not start until someone acts", model.Failed: "ended badly", model.Running: "holds resources",
	model.Suspended: "started, now stopped", model.Pending: "will start by itself", model.Held: "has a hold on it",
	model.Completed: "ended well", model.Cancelled: "was ended by someone", model.Unknown: "hpcq cannot tell, and does not guess",
}

func (a *app) helpLines() []string {
	var entries []string
	// The keys for moving come first in the table and are needed least.
	moves := slices.IndexFunc(a.bindings, func(b binding) bool { return b.name == "open" })
	for _, b := range slices.Concat(a.bindings[moves:], a.bindings[:moves]) {
		if len(b.keys) > 0 && (!b.mutates || !a.readOnly()) {
			entries = append(entries, a.Theme.Bold(pad(b.label(), 10))+b.help)
		}
	}
	entries = append(entries, "")
	for _, state := range model.States() {
		entries = append(entries, a.Theme.Paint(state, fmt.Sprintf("%s %-10s", theme.Glyph(state), state))+stateMeanings[state])
	}
	const columnWidth = 64
	rows := (len(entries) + max(1, a.width/columnWidth) - 1) / max(1, a.width/columnWidth)
	lines := make([]string, rows)
	for i, entry := range entries {
		lines[i%rows] = pad(lines[i%rows], i/rows*columnWidth) + entry
	}
	return lines
}
