package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

const minWidth, minHeight = 40, 10

func (a *app) View() tea.View {
	view := tea.NewView(a.Theme.Finish(a.frame()))
	view.AltScreen, view.MouseMode, view.WindowTitle = true, tea.MouseModeCellMotion, "hpcq"
	if counts := a.cluster.index.Counts; counts.Total() > 0 {
		view.WindowTitle += ": " + counts.String()
	}
	return view
}

func (a *app) frame() string {
	if a.width < minWidth || a.height < minHeight {
		return ansi.Wordwrap("hpcq needs a larger window.", max(1, a.width), "")
	}
	top := []string{a.titleLine()}
	if a.where()&inViews != 0 {
		line, _ := a.withGauges(a.counts())
		top = append(top, line)
	}
	status := a.statusLines()
	top = append(top, status[:min(len(status), a.height/3)]...)
	bottom := a.bottomLines()
	bottom = bottom[max(0, len(bottom)-(a.height-len(top))):]
	height := a.height - len(top) - len(bottom)
	var body []string
	switch a.where() {
	case inPage:
		body = a.page.view(a, height)
	case inDetail:
		body = a.detail.view(a, height)
	case inJobs, inHistory:
		body = a.jobsView(height)
	default:
		body = a.clusterView(height)
	}
	lines := slices.Concat(top, fill(body, height), bottom)
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, a.width, "…")
	}
	return strings.Join(lines, "\n")
}

// fill cuts or extends lines to a height.
func fill(lines []string, height int) []string {
	return append(lines[:min(len(lines), max(0, height))], make([]string, max(0, height-len(lines)))...)
}

// pad cuts or extends a line to a width.
func pad(line string, width int) string {
	line = ansi.Truncate(line, max(0, width), "…")
	return line + strings.Repeat(" ", max(0, width-ansi.StringWidth(line)))
}

// spread puts two texts at the ends of a line. The left one gives way.
func spread(left, right string, width int) string {
	return pad(left, width-ansi.StringWidth(right)-1) + " " + right
}

// rule is a line across the screen with a title, and something at its right.
func (a *app) rule(title, right string) string {
	if right != "" {
		right = " " + right + " "
	}
	title = ansi.Truncate(title, max(8, a.width-ansi.StringWidth(right)-8), "…")
	stretch := max(1, a.width-ansi.StringWidth(title)-ansi.StringWidth(right)-6)
	return a.Theme.Faint(" ─ ") + a.Theme.Bold(title) + " " + a.Theme.Faint(strings.Repeat("─", stretch)) + right + a.Theme.Faint("─")
}
