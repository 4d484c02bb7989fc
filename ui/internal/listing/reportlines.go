package listing

import (
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// reportLine is one group, as a sentence that is wrapped and never cut.
type reportLine struct {
	tone                       model.State
	cluster, summary, note, id string
}

// Lines draws the parts of the report that have something in them. With a width of 0, each group is one line.
func (r Report) Lines(tc TableContext, width int, th theme.Theme) []string {
	var lines []string
	part := func(title string, groups []reportLine) {
		if len(groups) == 0 {
			return
		}
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, th.Bold(title))
		for _, group := range groups {
			lines = append(lines, group.draw(tc, width, th)...)
		}
	}
	part("Broken", brokenLines(r.Broken))
	part("Waiting: "+r.Total(WaitingSection), waitLines(r.Waiting))
	part("Idle: "+r.Total(IdleSection), idleLines(r.Idle))
	return lines
}

func brokenLines(problems []*Problem) []reportLine {
	lines := make([]reportLine, len(problems))
	for i, p := range problems {
		lines[i] = reportLine{
			tone: p.Tone(), cluster: p.Cluster, summary: p.String(), note: model.Abridge(p.Jobs, 3), id: p.ID(),
		}
	}
	return lines
}

func waitLines(groups []*model.WaitGroup) []reportLine {
	lines := make([]reportLine, len(groups))
	for i, group := range groups {
		lines[i] = reportLine{tone: WaitTone(group), cluster: group.Cluster, summary: group.Summary, id: group.ID}
		if waited, known := group.Waited.Get(); known {
			lines[i].note = "oldest " + model.Span(waited)
		}
	}
	return lines
}

// WaitTone is the state whose colour and glyph a group is shown with.
func WaitTone(group *model.WaitGroup) model.State {
	switch {
	case group.Kind == model.WaitHold:
		return model.Held
	case group.Outlook == model.Stuck:
		return model.Errored
	}
	return model.Pending
}

func idleLines(groups []*model.IdleGroup) []reportLine {
	lines := make([]reportLine, len(groups))
	for i, group := range groups {
		lines[i] = reportLine{tone: IdleTone(group), cluster: group.Cluster, summary: group.Summary, id: group.ID}
	}
	return lines
}

func (l reportLine) draw(tc TableContext, width int, th theme.Theme) []string {
	const indent = "  "
	text := l.summary
	if tc.ShowClusters {
		text = l.cluster + ": " + text
	}
	lines := theme.Wrap(model.Printable(text), width-len(indent), "")
	tail := "group " + l.id
	if l.note != "" {
		tail = model.Printable(l.note) + "; " + tail
	}
	if width == 0 {
		lines[0] += " [" + tail + "]"
	} else {
		for _, line := range theme.Wrap(tail, width-len(indent), "") {
			lines = append(lines, th.Faint(line))
		}
	}
	lead := th.Paint(l.tone, theme.Glyph(l.tone)) + " "
	for i, line := range lines {
		lines[i] = lead + strings.TrimRight(line, " ")
		lead = indent
	}
	return lines
}
