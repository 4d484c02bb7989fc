package widget

import (
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

// Table is rows with a cursor, and nothing to mark or fold. The zero Table is empty.
type Table[Row any] struct {
	Rows   []Row
	Cursor Cursor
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
		return Pane{Box: Whole(f), Title: f.Theme.Title(f.Title), Body: []string{"", "  " + empty}}.Draw(f.Theme)
	}
	layout := ArrangeTable(f, len(t.Rows))
	box := layout.List
	from, to := t.Cursor.Window(len(t.Rows), box.Lines()-1)
	t.Cursor.Place(f, box, 1)
	t.layout.Columns = columns
	lines := t.layout.Lines(t.Rows[from:to], box.Span()-3, f.Theme)
	for i, line := range lines {
		if from+i-1 == t.Cursor.At {
			lines[i] = f.Theme.Current(f.Theme.Accent("▌")+" "+line, box.Span())
		} else {
			lines[i] = "  " + line
		}
	}
	title := Join(" · ", f.Theme.Title(f.Title), f.Theme.Faint(t.Cursor.Position(len(t.Rows))))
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
