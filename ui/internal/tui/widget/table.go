package widget

import (
	"fmt"

	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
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
		return []string{"", "", "   " + empty}
	}
	from, to := t.Cursor.Window(len(t.Rows), f.Room-2)
	position := ""
	if len(t.Rows) > to-from {
		position = f.Theme.Faint(fmt.Sprintf("%d of %d ", t.Cursor.At+1, len(t.Rows)))
	}
	t.layout.Columns = columns
	table := t.layout.Lines(t.Rows[from:to], f.Width-3, f.Theme)
	lines := []string{theme.Spread("", position, f.Width), "  " + table[0]}
	for i, line := range table[1:] {
		if from+i == t.Cursor.At {
			lines = append(lines, f.Theme.Bold("▌ "+line))
		} else {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}
