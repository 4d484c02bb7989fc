package views

import (
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// section is one of the two tables of the Limits view.
type section[Row any] struct {
	rows    []Row
	caveats []string
	command string // that prints the caveats in full
	failed  bool   // some cluster did not answer
	cursor  widget.Cursor
}

func (t *section[Row]) rowAt(at int) (row Row, found bool) {
	if at < 0 || at >= len(t.rows) {
		return row, false
	}
	return t.rows[at], true
}

func (t *section[Row]) rowUnder(at part.Point) (row int, hit bool) {
	move, hit := t.cursor.Click(at, len(t.rows)).(part.Move)
	return t.cursor.At + move.By, hit
}

// notes is the lines above its table: what it may lack, or that it is empty.
func (t *section[Row]) notes(f part.Frame, width int, empty string) []string {
	var lines []string
	for _, caveat := range t.caveats {
		for _, line := range theme.Wrap(model.Printable(caveat), width, "") {
			lines = append(lines, "  "+f.Theme.Paint(model.Pending, line))
		}
	}
	switch {
	case len(t.rows)+len(lines) > 0:
		return lines
	case t.failed:
		return []string{"  These could not be read."}
	}
	return []string{"  " + empty}
}

// fitted gives each caveat one line where there is no room for the notes in full, and says where the rest is.
func (t *section[Row]) fitted(f part.Frame, box widget.Box, notes []string, room int) []string {
	if len(notes) <= room || len(t.caveats) == 0 {
		return notes
	}
	shown := t.caveats[:min(len(t.caveats), max(0, room-1))]
	rest := "in full: "
	if more := len(t.caveats) - len(shown); more > 0 {
		rest = model.Plural(more, pick.If(len(shown) > 0, "more note", "note")) + ": "
	}
	var lines []string
	for _, text := range append(slices.Clip(shown), rest+t.command) {
		lines = append(lines, "  "+f.Theme.Paint(model.Pending, theme.Cut(model.Printable(text), box.TextWidth()-1)))
	}
	return lines
}

// height is the lines that it would fill.
func (t *section[Row]) height(notes []string) int {
	return len(notes) + len(t.rows) + min(1, len(t.rows))
}

// body draws the cursor on row at, if it has such a row.
func (t *section[Row]) body(
	f part.Frame, box widget.Box, columns []listing.Column[Row], notes []string, at, room int,
) []string {
	if len(t.rows) == 0 {
		return t.fitted(f, box, notes, room)
	}
	notes = t.fitted(f, box, notes, max(room/3, room-t.height(nil)))
	t.cursor.At = at
	from, to := t.cursor.Window(len(t.rows), room-len(notes)-1)
	t.cursor.Place(f, box, len(notes)+1)
	table := listing.Table[Row]{Columns: columns}
	lines := table.Lines(t.rows[from:to], box.Span()-3, f.Theme)
	for i, line := range lines {
		if i > 0 && from+i-1 == at {
			lines[i] = f.Theme.Current(f.Theme.Accent("▌")+" "+line, box.Span())
		} else {
			lines[i] = "  " + line
		}
	}
	return slices.Concat(notes, lines)
}

// The row under the cursor is told in full on so many lines, where the limits have at least so many.
const sentenceLines, minLinesForSentence = 2, 7

func (v *limits) Draw(f part.Frame) []string {
	upper, lower := widget.Whole(f), widget.Whole(f)
	noReservations, noLimits := "There are none.", "There are none, beyond the size of job that each queue takes."
	if v.fetched.IsZero() {
		noReservations, noLimits = noRowsYet(f), noRowsYet(f)
	}
	above := v.reservations.notes(f, upper.TextWidth()-1, noReservations)
	below := v.limits.notes(f, lower.TextWidth()-1, noLimits)

	// The reservations get a third of the room, and any that the limits leave.
	edges := f.Room - upper.Lines()
	spare := f.Room - (v.limits.height(below) + edges + sentenceLines + 1)
	upper.Height = min(v.reservations.height(above)+edges, max(f.Room/3, spare, edges+2))
	lower.Y, lower.Height = upper.Height, f.Room-upper.Height

	room := lower.Lines()
	hasSentence := room >= minLinesForSentence
	if hasSentence {
		room -= sentenceLines + 1
	}
	atLimit := v.at - len(v.reservations.rows)
	reserved := v.reservations.body(f, upper, f.Tables.ReservationColumns(), above, v.at, upper.Lines())
	limited := v.limits.body(f, lower, f.Tables.LimitColumns(), below, atLimit, room)
	if hasSentence {
		limited = append(theme.Fill(limited, room+1), v.sentence(f, lower.TextWidth()-1)...)
	}
	title := func(name string, cursor widget.Cursor, rows int) string {
		return widget.Join(" · ", f.Theme.Title(name), f.Theme.Faint(cursor.Position(rows)))
	}
	return widget.Compose(f.Theme, f.Room,
		widget.Pane{
			Box: upper, Body: reserved, Flush: true,
			Title: title("Reservations", v.reservations.cursor, len(v.reservations.rows)),
		},
		widget.Pane{
			Box: lower, Body: limited, Flush: true, Note: v.age(f),
			Title: title(pick.If(v.scope.All, "Limits of everyone", "Limits"), v.limits.cursor, len(v.limits.rows)),
		})
}

// age is there since the header's is that of the poll.
func (v *limits) age(f part.Frame) string {
	if v.fetched.IsZero() || f.Saved {
		return ""
	}
	return f.Theme.Faint("as of " + model.Moment(model.TimeOf(v.fetched), f.Now))
}

func (v *limits) sentence(f part.Frame, width int) []string {
	var text string
	if r, found := v.reservations.rowAt(v.at); found {
		text = f.Tables.ReservationSentence(r)
	} else if limit, found := v.limits.rowAt(v.at - len(v.reservations.rows)); found {
		text = listing.LimitSentence(limit)
	}
	lines := theme.Wrap(model.Printable(text), width, "")
	for i, line := range lines {
		lines[i] = "  " + line
	}
	return lines
}
