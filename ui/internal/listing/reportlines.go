package listing

import (
	"cmp"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Lines draws the parts of the report that have something in them. With a width of 0, each group is one line.
func (r Report) Lines(tc TableContext, width int, th theme.Theme) []string {
	var lines []string
	groups := r.Groups()
	for i, group := range groups {
		startsSection := i == 0 || group.Section != groups[i-1].Section
		if startsSection && i > 0 {
			lines = append(lines, "")
		}
		if startsSection {
			lines = append(lines, th.Bold(r.title(group.Section)))
		}
		lines = append(lines, group.lines(tc, width, th)...)
	}
	return lines
}

func (r Report) title(section Section) string {
	if section == BrokenSection {
		return section.String()
	}
	return section.String() + ": " + r.Total(section)
}

// lines is the group as a sentence that is wrapped and never cut.
func (g *Group) lines(tc TableContext, width int, th theme.Theme) []string {
	const indent = "  "
	text := g.Summary
	if tc.ShowClusters {
		text = g.Cluster + ": " + text
	}
	lines := theme.Wrap(model.Printable(text), width-len(indent), "")
	tail := model.Printable(joinKnown(cmp.Or(g.Note, g.jobIDs), "; ", "group "+g.ID))
	if width == 0 {
		lines[0] += " [" + tail + "]"
	} else {
		for _, line := range theme.Wrap(tail, width-len(indent), "") {
			lines = append(lines, th.Faint(line))
		}
	}
	lead := th.Paint(g.Tone, theme.Glyph(g.Tone)) + " "
	for i, line := range lines {
		lines[i] = lead + strings.TrimRight(line, " ")
		lead = indent
	}
	return lines
}
