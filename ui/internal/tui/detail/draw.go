package detail

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

var tabNames = [tabCount]string{Why: "Why", Details: "Details", Output: "Output", Script: "Script"}

const (
	asking = "Asking the scheduler…"
	indent = "   "
)

// Draw implements part.Part.
func (p *Pane) Draw(f part.Frame) []string {
	pane := widget.Pane{Box: widget.Whole(f), Flush: true, Sideless: p.tab == Output || p.tab == Script}
	labels := tabLabels(f.Theme, p.tab)
	pane.Note = strings.Join(labels, "")
	pane.Title = f.Theme.Title(theme.Cut(listing.Title(p.row.Job), max(8, pane.RoomForTitle())))
	p.tabBar, p.tabBarLine = widget.Tabs{X: pane.NoteX(), Labels: labels}, f.Top
	f = pane.Inside(f)
	if p.tab == Output && p.group != nil {
		pane.Body = []string{f.Theme.Bold(indent + p.groupHeading())}
		f.Room--
	}
	pane.Body = append(pane.Body, p.drawTab(f)...)
	return pane.Draw(f.Theme)
}

// Click implements part.Clickable.
func (p *Pane) Click(_ part.State, at part.Point) part.Request {
	tab, isOnTab := p.tabBar.At(at.X)
	if !isOnTab || at.Y != p.tabBarLine {
		return nil
	}
	return p.turnTab(tab - int(p.tab))
}

func (p *Pane) drawTab(f part.Frame) []string {
	text := &p.texts[p.tab]
	var caveat []string
	if p.tab == Output {
		for _, line := range p.output.caveat(f.Width - len(indent)) {
			caveat = append(caveat, indent+f.Theme.Bold(line))
		}
		caveat = caveat[:min(len(caveat), max(0, f.Room-2))]
	}
	body := text.Draw(f.Canvas, f.Room-1-len(caveat), func(width int) []string { return p.content(f.State, width) })
	subtitle := ""
	if p.tab == Output {
		subtitle = p.output.title(text.Follow && p.row.Job.State.Active() && p.group == nil)
	}
	return slices.Concat([]string{
		f.Theme.Faint(theme.Spread(indent+subtitle, text.Position()+" ", f.Width)),
	}, caveat, body)
}

func tabLabels(th theme.Theme, open Tab) []string {
	var labels []string
	for tab, name := range tabNames {
		if Tab(tab) == open {
			labels = append(labels, th.Reversed(th.Title("["+name+"]")))
		} else {
			labels = append(labels, th.Faint(" "+name+" "))
		}
	}
	return labels
}

func (p *Pane) content(s part.State, width int) []string {
	answered := p.explained && p.err == nil
	var lines []string
	switch {
	case p.tab == Why:
		lines = listing.Why(s.Theme, s.Tables.Use.AddTo(p.diagnosis, p.row), width, howToFix(s, p.row.Job), true)
	case p.tab == Details:
		lines = listing.Details(s.Theme, p.detail, width, s.Now)
	case p.tab == Output && answered:
		lines = p.output.lines(width)
	case p.tab == Script && answered:
		lines = p.script.lines(width)
	}
	switch {
	case !p.explained:
		return append(lines, "", s.Theme.Faint(asking))
	case p.err != nil:
		excuse := "This is from the last poll. The scheduler did not answer: " + p.err.Error()
		return slices.Concat(lines, []string{""}, paragraph(excuse, width))
	}
	return lines
}

func paragraph(text string, width int) []string { return theme.Wrap(model.Printable(text), width, "") }
