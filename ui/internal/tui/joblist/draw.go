package joblist

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"time"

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

// What a list says when it has no jobs, and cannot tell yet whether there are any.
const (
	Asking     = "Asking the scheduler…"
	Unanswered = "There is nothing to show until the scheduler answers."
)

// Draw gives a summary, the table and a preview of the current job. empty is the text for a list with no jobs at all.
func (l *List) Draw(f part.Frame, columns []listing.Column[listing.Row], empty string) []string {
	if len(l.rows) == 0 {
		l.rowsSince = time.Time{}
	} else if l.rowsSince.IsZero() {
		l.rowsSince = f.Now
	}
	summary := " " + f.Theme.Faint(l.summary())
	if f.NeedsGauges {
		summary, _ = widget.WithGauges(f.Canvas, f.Poll.Capacity, summary)
	}
	if len(l.rows) == 0 {
		return append([]string{summary, ""}, l.emptyLines(f, empty)...)
	}
	lines := append([]string{summary}, l.caveatLines(f)...)
	// The preview gives way to a question, and takes the room that a short list leaves.
	room := f.Room - len(lines) - 1
	previewHeight := 0
	if room >= 8 && !f.DialogOpen {
		previewHeight = min(max(room/3, room-len(l.rows)-1, 3), 9)
	}
	lines = append(lines, l.tableLines(f, columns, room-previewHeight)...)
	if previewHeight == 0 {
		return lines
	}
	return append(theme.Fill(lines, f.Room-previewHeight), l.preview(f)...)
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
	l.table.Columns = columns
	from, to := l.cursor.Window(len(l.rows), height)
	table := l.table.Lines(l.rows[from:to], f.Width-len(gutter), f.Theme)
	lines := []string{gutter + table[0]}
	for i, row := range l.rows[from:to] {
		isCurrent := from+i == l.cursor.At
		line := signs(row, isCurrent, l.marks[row.Key()]) + table[i+1]
		if seconds, cancelling := f.Countdowns[row.Job.Key()]; cancelling {
			line = withCountdown(f, line, seconds)
		}
		switch {
		case l.inQueue && isStale(f.Snapshots, row.Job.Cluster):
			line = f.Theme.Faint(ansi.Strip(line))
		case isCurrent:
			line = f.Theme.Bold(line)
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

func (l *List) preview(f part.Frame) []string {
	row, _ := l.Current()
	position := ""
	if len(l.rows) > l.cursor.Height {
		position = fmt.Sprintf("%d of %d", l.cursor.At+1, len(l.rows))
	}
	note := widget.Join(" · ", f.Keys.Phrase("%s for more", keys.Open), position)
	lines := []string{f.Theme.Rule(listing.Title(row.Job), f.Theme.Faint(note), f.Width)}
	for _, line := range detail.Preview(f.State, row, f.Width-len(gutter)-1) {
		lines = append(lines, gutter+line)
	}
	return lines
}
