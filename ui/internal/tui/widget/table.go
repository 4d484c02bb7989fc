package widget

import (
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// Table is rows with a cursor, and nothing to fold. The zero Table is empty.
type Table[Row any] struct {
	Rows     []Row
	Cursor   Cursor
	Summary  string         // follows the title
	IsMarked func(Row) bool // nil where there are no marks

	layout listing.Table[Row]
}

// Move moves the cursor.
func (t *Table[Row]) Move(by int) { t.Cursor.Move(by, len(t.Rows)) }

// Current is the row under the cursor, if there is one.
func (t *Table[Row]) Current() (row Row, ok bool) {
	if t.Cursor.At >= len(t.Rows) {
		return row, false
	}
	return t.Rows[t.Cursor.At], true
}

// Draw formats only the rows that are visible. With no rows it shows the text for that.
func (t *Table[Row]) Draw(f part.Frame, columns []listing.Column[Row], empty string) []string {
	if len(t.Rows) == 0 {
		pane := Pane{Box: Whole(f), Title: Join(" · ", f.Theme.Title(f.Title), t.Summary), Body: []string{""}}
		for _, line := range theme.Wrap(empty, pane.TextWidth()-2, "") {
			pane.Body = append(pane.Body, "  "+line)
		}
		return pane.Draw(f.Theme)
	}
	layout := ArrangeTable(f, len(t.Rows))
	box := layout.List
	from, to := t.Cursor.Window(len(t.Rows), box.Lines()-1)
	t.Cursor.Place(f, box, 1)
	t.layout.Columns = columns
	lines := t.layout.Lines(t.Rows[from:to], box.Span()-3, f.Theme)
	for i, line := range lines {
		mark := " "
		if i > 0 && t.IsMarked != nil && t.IsMarked(t.Rows[from+i-1]) {
			mark = f.Theme.Accent("■")
		}
		if i > 0 && from+i-1 == t.Cursor.At {
			lines[i] = f.Theme.Current(f.Theme.Accent("▌")+mark+line, box.Span())
		} else {
			lines[i] = " " + mark + line
		}
	}
	title := Join(" · ", f.Theme.Title(f.Title), t.Summary, f.Theme.Faint(t.Cursor.Position(len(t.Rows))))
	panes := []Pane{{Box: box, Title: title, Note: GaugesBeside(f, title, box), Body: lines, Flush: true}}
	if layout.Cluster.Shown() {
		panes = append(panes, ClusterPane(f, layout.Cluster))
	}
	return Compose(f.Theme, f.Room, panes...)
}

// Click implements part.Clickable.
func (t *Table[Row]) Click(_ part.State, at part.Point) part.Request {
	return t.Cursor.Click(at, len(t.Rows))
}
