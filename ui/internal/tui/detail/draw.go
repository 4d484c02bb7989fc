package detail

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

var tabNames = [tabCount]string{Why: "Why", Details: "Details", Output: "Output", Script: "Script"}

const (
	asking = "Asking the scheduler…"
	indent = "   "
)

// Draw implements part.Part.
func (p *Pane) Draw(f part.Frame) []string {
	if p.tab != Output || p.group == nil {
		return p.drawTab(f)
	}
	f.Room--
	heading := theme.Spread("   "+p.groupHeading(), "", f.Width)
	return slices.Insert(p.drawTab(f), 1, f.Theme.Bold(heading))
}

func (p *Pane) drawTab(f part.Frame) []string {
	text := &p.texts[p.tab]
	var caveat []string
	if p.tab == Output {
		for _, line := range p.output.caveat(f.Width - len(indent)) {
			caveat = append(caveat, indent+f.Theme.Bold(line))
		}
		caveat = caveat[:min(len(caveat), max(0, f.Room-3))]
	}
	body := text.Draw(f.Canvas, f.Room-2-len(caveat), func(width int) []string { return p.content(f.State, width) })
	subtitle := ""
	if p.tab == Output {
		subtitle = p.output.title(text.Follow && p.row.Job.State.Active() && p.group == nil)
	}
	return slices.Concat([]string{
		f.Theme.Rule(listing.Title(p.row.Job), tabBar(f.Theme, p.tab), f.Width),
		f.Theme.Faint(theme.Spread(indent+subtitle, text.Position()+" ", f.Width)),
	}, caveat, body)
}

func tabBar(th theme.Theme, open Tab) string {
	bar := ""
	for tab, name := range tabNames {
		if Tab(tab) == open {
			bar += th.Reversed("[" + name + "]")
		} else {
			bar += th.Faint(" " + name + " ")
		}
	}
	return bar
}

func (p *Pane) content(s part.State, width int) []string {
	answered := p.explained && p.err == nil
	var lines []string
	switch {
	case p.tab == Why:
		lines = listing.Why(s.Theme, p.diagnosis, width, howToFix(s, p.row.Job), true)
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
