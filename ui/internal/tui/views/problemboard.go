package views

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// board is the groups of a report under the headings of their sections. The cursor stops only at groups.
type board struct {
	groups  []*listing.Group
	totals  map[listing.Section]string
	largest map[listing.Section]int // the size of its largest group
	at      int                     // among the groups
	moved   bool                    // until then the cursor stays on what costs most

	outages map[string]scheduler.Outages // by cluster

	lines  []boardLine // as they were last drawn
	window widget.Cursor
}

// boardLine is a group, by its place among them, or else a heading or the gap above one.
type boardLine struct {
	group   int
	heading bool
	gap     bool
}

func (l boardLine) isGroup() bool { return !l.heading && !l.gap }

// boardHeading is what a board says of itself.
type boardHeading struct{ whose, note, empty string }

// show keeps the cursor on its group.
func (b *board) show(report listing.Report) {
	before := b.current()
	b.groups = report.Groups()
	b.totals = map[listing.Section]string{}
	b.largest = map[listing.Section]int{}
	for i, group := range b.groups {
		if b.totals[group.Section] == "" {
			b.totals[group.Section] = report.Total(group.Section)
		}
		b.largest[group.Section] = max(b.largest[group.Section], group.Size)
		if b.moved && before != nil && group.Cluster == before.Cluster && group.ID == before.ID {
			b.at = i
		}
	}
	b.at = max(0, min(b.at, len(b.groups)-1))
	b.lines = nil
}

func (b *board) current() *listing.Group {
	if len(b.groups) == 0 {
		return nil
	}
	return b.groups[b.at]
}

func (b *board) move(by int) {
	b.at = max(0, min(b.at+by, len(b.groups)-1))
	b.moved = true
}

// nextSection goes round to the first from the last.
func (b *board) nextSection(part.State) part.Request {
	isLater := func(group *listing.Group) bool { return group.Section > b.current().Section }
	b.move(max(0, slices.IndexFunc(b.groups, isLater)) - b.at)
	b.window.Top = len(b.lines) // so that the section comes to the top
	return nil
}

func (b *board) click(at part.Point) part.Request {
	move, hit := b.window.Click(at, len(b.lines)).(part.Move)
	if !hit {
		return nil
	}
	return part.Move{By: b.lines[b.window.At+move.By].group - b.at}
}

func (b *board) layOut(spaced bool) {
	b.lines = b.lines[:0]
	for i, group := range b.groups {
		startsSection := i == 0 || group.Section != b.groups[i-1].Section
		if startsSection && spaced && i > 0 {
			b.lines = append(b.lines, boardLine{group: i, gap: true})
		}
		if startsSection {
			b.lines = append(b.lines, boardLine{group: i, heading: true})
		}
		if i == b.at {
			b.window.At = len(b.lines)
		}
		b.lines = append(b.lines, boardLine{group: i})
	}
}

func (b *board) draw(f part.Frame, heading boardHeading) []string {
	list := widget.Pane{
		Box:   widget.Whole(f),
		Title: widget.Join(" · ", f.Theme.Title(f.Title), heading.whose),
		Note:  f.Theme.Faint(heading.note),
		Flush: true,
	}
	if len(b.groups) == 0 {
		list.Body = append([]string{""}, theme.Wrap("   "+heading.empty, list.Span()-1, "   ")...)
		return list.Draw(f.Theme)
	}
	b.layOut(widget.IsRoomy(f))
	layout := widget.ArrangePreviewed(f, len(b.lines))
	list.Box = layout.List
	if b.lines[b.window.At-1].heading {
		b.window.Top = min(b.window.Top, b.window.At-1)
	}
	from, to := b.window.Window(len(b.lines), list.Lines())
	b.window.Place(f, list.Box, 0)
	list.Body = b.drawLines(list.Inside(f), from, to)
	if heading.note == "" {
		const cornersAndGaps = 10
		list.Note = f.Theme.Faint(b.below(to, f.Width-ansi.StringWidth(list.Title)-cornersAndGaps))
	}
	panes := []widget.Pane{list}
	if layout.Why.Shown() {
		panes = append(panes, groupPreview(f, layout.Why, b.current(), b.outages[b.current().Cluster]))
	}
	return widget.Compose(f.Theme, f.Room, panes...)
}

// below reads "↓ 12 more · Idle: 96 CPUs", so that nobody takes what is broken for all that there is.
func (b *board) below(firstHidden, room int) string {
	if firstHidden >= len(b.lines) {
		return ""
	}
	first := b.lines[firstHidden].group
	note := "↓ " + strconv.Itoa(len(b.groups)-first) + " more"
	for _, line := range b.lines[firstHidden:] {
		section := b.groups[line.group].Section
		longer := note + " · " + section.String() + ": " + b.totals[section]
		if line.heading && ansi.StringWidth(longer) <= room {
			note = longer
		}
	}
	return note
}

// The widths from which a line has room for more than its summary.
const clusterFrom, notesFrom, barsFrom = 72, 96, 130

const barWidth = 10

func (b *board) drawLines(f part.Frame, from, to int) []string {
	cluster := listing.ClusterColumn(f.Tables, func(group *listing.Group) string { return group.Cluster })
	clusterOf := pick.If(f.Width >= notesFrom, cluster.Text, cluster.Brief)
	clusterWidth, noteWidth := 0, 0
	for _, group := range b.groups {
		clusterWidth = max(clusterWidth, ansi.StringWidth(model.Printable(clusterOf(group))))
		noteWidth = max(noteWidth, ansi.StringWidth(group.Note))
	}
	var lines []string
	for _, line := range b.lines[from:to] {
		group := b.groups[line.group]
		if !line.isGroup() {
			title := " " + f.Theme.Bold(group.Section.String()) + "  " + f.Theme.Faint(b.totals[group.Section])
			lines = append(lines, pick.If(line.gap, "", title))
			continue
		}
		var facts []string
		if f.Width >= notesFrom && noteWidth > 0 {
			facts = append(facts, f.Theme.Faint(theme.Pad(group.Note, noteWidth)))
		}
		if f.Width >= barsFrom {
			facts = append(facts, b.bar(f.Theme, group))
		}
		if f.Width >= clusterFrom && clusterWidth > 0 {
			facts = append(facts, f.Theme.Faint(theme.Pad(model.Printable(clusterOf(group)), clusterWidth)))
		}
		lines = append(lines, groupLine(f, group, strings.Join(facts, "  "), line.group == b.at))
	}
	return lines
}

// bar compares a group with the largest of its section.
func (b *board) bar(th theme.Theme, group *listing.Group) string {
	if group.Size == 0 {
		return strings.Repeat(" ", barWidth)
	}
	filled := theme.Bar(float64(group.Size), float64(b.largest[group.Section]), barWidth)
	return th.Paint(group.Tone, theme.Pad(strings.TrimRight(filled, "─"), barWidth))
}

// groupLine lets the summary run on into the room of the facts that the group lacks.
func groupLine(f part.Frame, group *listing.Group, facts string, isCurrent bool) string {
	blank := ansi.StringWidth(facts) - ansi.StringWidth(strings.TrimLeft(ansi.Strip(facts), " "))
	facts = ansi.TruncateLeft(facts, blank, "") + " "
	glyph := f.Theme.Paint(group.Tone, theme.Glyph(group.Tone))
	lead := f.Theme.Accent(pick.If(isCurrent, "▌", " ")) + " " + glyph + " "
	room := f.Width - ansi.StringWidth(facts)
	line := theme.Pad(theme.Cut(lead+model.Printable(group.Summary), room-1), room) + facts
	if isCurrent {
		return f.Theme.Current(line, f.Width)
	}
	return line
}
