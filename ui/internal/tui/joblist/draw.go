package joblist

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/detail"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// The cursor, the mark and the fold each have a cell before the id.
const gutter = "   "

// A narrower table needs even the cell before the frame.
const marginFromWidth = 100

// What a list says when it has no jobs, and cannot tell yet whether there are any.
const (
	Asking     = "Asking the scheduler…"
	Unanswered = "There is nothing to show until the scheduler answers."
)

// Draw gives the table, and the panes about the current job. empty is the text for a list with no jobs at all.
func (l *List) Draw(f part.Frame, columns []listing.Column[listing.Row], empty string) []string {
	if len(l.rows) == 0 {
		l.rowsSince = time.Time{}
	} else if l.rowsSince.IsZero() {
		l.rowsSince = f.Now
	}
	if len(l.rows) == 0 {
		pane := l.listPane(f, widget.Whole(f))
		pane.Body = append([]string{""}, l.emptyLines(pane.Inside(f), empty)...)
		if l.InPlaceOfRows != nil {
			below := pane.Inside(f)
			below.Room = pane.Lines() - len(pane.Body) - 1
			pane.Body = slices.Concat(pane.Body, []string{""}, l.InPlaceOfRows(below))
		}
		return pane.Draw(f.Theme)
	}
	layout, remarks := l.arrange(f)
	table := l.tableLines(layout.List.Inside(f), columns, layout.List.Lines()-len(remarks)-1)
	l.cursor.Place(f, layout.List, len(remarks)+1)
	list := l.listPane(f, layout.List)
	list.Body = slices.Concat(remarks, table)
	panes := []widget.Pane{list}
	if layout.Why.Shown() {
		panes = append(panes, l.whyPane(f, layout.Why))
	}
	l.log.crowdedOut = l.logSize(f) != widget.LogHidden && !layout.Log.Shown()
	if layout.Log.Shown() {
		panes = append(panes, l.logPane(f, layout.Log))
	}
	if layout.Cluster.Shown() {
		panes = append(panes, widget.ClusterPane(f, layout.Cluster))
	}
	return widget.Compose(f.Theme, f.Room, panes...)
}

// arrange also gives the remarks above the table, which are wrapped to its width and then take from its height.
func (l *List) arrange(f part.Frame) (layout widget.Layout, remarks []string) {
	needs := widget.Needs{Rows: len(l.rows), Log: l.logSize(f), Cluster: len(f.Poll.Nodes) > 0}
	remarks = l.caveatLines(widget.Arrange(f, needs).List.Inside(f))
	needs.Remarks = len(remarks)
	return widget.Arrange(f, needs), remarks
}

// Click implements part.Clickable.
func (l *List) Click(_ part.State, at part.Point) part.Request {
	return l.cursor.Click(at, len(l.rows))
}

// listPane has its title, and no body yet.
func (l *List) listPane(f part.Frame, box widget.Box) widget.Pane {
	position := l.cursor.Position(len(l.rows))
	if l.isPartial() {
		position = widget.Join(" ", position, "so far")
	}
	title := widget.Join(" · ", f.Theme.Title(f.Title), l.summary(), f.Theme.Faint(position))
	return widget.Pane{Box: box, Title: title, Note: widget.GaugesBeside(f, title, box), Flush: true}
}

// summary says how the list is narrowed and ordered, if it is.
func (l *List) summary() string {
	var parts []string
	if l.Caption != "" {
		parts = append(parts, l.Caption)
	}
	if l.query.filter != "" {
		parts = append(parts, "filter "+model.Printable(l.query.filter))
	}
	if l.query.state != nil {
		parts = append(parts, "only "+l.query.state.String())
	}
	if l.Narrowed() {
		parts = append(parts, model.Plural(len(l.rows), "row"))
	}
	if l.query.sort != l.usualSort || l.query.reversed {
		parts = append(parts, "by "+string(l.query.sort)+pick.If(l.query.reversed, ", reversed", ""))
	}
	if len(l.marks) > 0 {
		parts = append(parts, model.Some(len(l.marks)).String()+" marked")
	}
	return strings.Join(parts, " · ")
}

// tableLines is the header, and up to a number of rows.
func (l *List) tableLines(f part.Frame, columns []listing.Column[listing.Row], height int) []string {
	if l.tableWidth != f.Width {
		l.tableWidth = f.Width
		l.table.Forget()
	}
	l.table.Columns = listing.MarkMatches(columns, l.applied)
	from, to := l.cursor.Window(len(l.rows), height)
	margin := pick.If(f.Width >= marginFromWidth, 1, 0)
	table := l.table.Lines(l.rows[from:to], f.Width-len(gutter)-margin, f.Theme)
	lines := []string{gutter + table[0]}
	for i, row := range l.rows[from:to] {
		isCurrent := from+i == l.cursor.At
		line := f.Theme.Accent(signs(row, isCurrent, l.isMarked(row))) + table[i+1]
		if seconds, cancelling := f.Countdowns[row.Job.Key()]; cancelling {
			line = withCountdown(f, line, seconds)
		}
		if l.inQueue && isStale(f.Snapshots, row.Job.Cluster) || l.isRemembered(row) {
			line = f.Theme.Faint(ansi.Strip(line))
		} else if isCurrent {
			line = f.Theme.Current(line, f.Width)
		}
		lines = append(lines, line)
	}
	return lines
}

// signs fills a row's gutter.
func signs(row listing.Row, isCurrent, isMarked bool) string {
	fold := " "
	if row.Fold != nil {
		fold = pick.If(row.Fold.Open, "▾", "▸")
	}
	return pick.If(isCurrent, "▌", " ") + pick.If(isMarked, "■", " ") + fold
}

func withCountdown(f part.Frame, line string, seconds int) string {
	tail := fmt.Sprintf("  cancelling in %ds", seconds) + f.Keys.Phrase(", %s to undo", keys.Undo)
	return theme.Cut(line, f.Width-ansi.StringWidth(tail)-1) + f.Theme.Paint(model.Errored, tail)
}

func isStale(snapshots []scheduler.Snapshot, cluster string) bool {
	return slices.ContainsFunc(snapshots, func(s scheduler.Snapshot) bool { return s.Name == cluster && s.Err != nil })
}

// An explanation that leaves this many lines is followed by the job's facts, if all of them fit.
const minFactLines = 4

func (l *List) whyPane(f part.Frame, box widget.Box) widget.Pane {
	row, _ := l.Current()
	then, note := f.State, f.Keys.Phrase("%s for more", keys.Open)
	if l.isRemembered(row) {
		then.Now = l.remembered[row.Job.Cluster].polled // so that no time runs on as if the job were known to be there
		note = "as of " + model.Moment(model.TimeOf(then.Now), f.Now)
	}
	body := detail.Preview(then, row, l.Group, box.TextWidth(), box.Lines())
	if spare := box.Lines() - len(body); spare >= minFactLines && row.Fold == nil {
		if facts := listing.Facts(f.Theme, row.Job, box.TextWidth(), f.Now); len(facts) < spare {
			body = slices.Concat(body, []string{""}, facts)
		}
	}
	if last := box.Lines() - 1; len(body) > last+1 {
		body[last] = theme.Cut(body[last]+" …", box.TextWidth())
	}
	return widget.Pane{
		Box:   box,
		Title: f.Theme.Title(listing.Title(row.Job)),
		Note:  f.Theme.Faint(note),
		Body:  body,
	}
}
