package listing

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Column is one column of a table of T.
type Column[T any] struct {
	Title string
	Text  func(T) string
	// State, if set, colours the cell.
	State func(T) model.State
	// Style, if set, styles parts of what is shown of the cell.
	Style func(th theme.Theme, shown string) string
	// Warns, if set, says which cells are drawn as warnings.
	Warns func(T) bool
	// Brief, if set, is a shorter Text for a narrow table, and BriefTitle a shorter Title.
	Brief      func(T) string
	BriefTitle string
	BriefFirst bool // it is made brief before the others are
	Right      bool
	// Min is how far the column may be cut. One without is never cut.
	Min int
	// Drop orders the columns that go when room is short, highest first. One without stays.
	Drop int

	key columnKey // for a column that the config file may choose
	// tellsApart cuts a text so as to keep what differs from those near it, and not just its start.
	tellsApart bool
}

// Table lays rows out in columns.
type Table[T any] struct {
	Columns []Column[T]
	// widest remembers each column's width, so that scrolling does not make them jump.
	widest map[columnForm]int
}

// columnForm is a column in its full or its brief form.
type columnForm struct {
	title string
	brief bool
}

const gap = "  "

// Forget lets the columns shrink to fit new rows.
func (t *Table[T]) Forget() { t.widest = nil }

// Lines draws the header and then each row, within a width. A width of 0 cuts nothing.
// A column with nothing in it is left out.
func (t *Table[T]) Lines(rows []T, width int, th theme.Theme) []string {
	if t.widest == nil {
		t.widest = map[columnForm]int{}
	}
	columns := make([]filledColumn[T], 0, len(t.Columns))
	for _, column := range t.Columns {
		if filled := t.fill(column, columnForm{title: column.Title}, rows); filled.width > 0 {
			columns = append(columns, filled)
		}
	}
	if width > 0 {
		columns = t.narrow(columns, rows, width)
		shareWidth(columns, width)
	}

	lines := make([]string, 0, len(rows)+1)
	var line []byte
	for i := range columns {
		title, padding := columns[i].cut(columns[i].Title)
		line = columns[i].appendCell(line, title, padding)
	}
	lines = append(lines, th.Faint(strings.TrimRight(string(line), " ")))
	for at, row := range rows {
		line = line[:0]
		for i := range columns {
			column := &columns[i]
			text, padding := column.cut(column.shortened(at))
			if column.Style != nil {
				text = column.Style(th, text)
			}
			if column.State != nil {
				text = th.Paint(column.State(row), text)
			}
			if column.Warns != nil && column.Warns(row) {
				text = th.Warning(text)
			}
			line = column.appendCell(line, text, padding)
		}
		lines = append(lines, strings.TrimRight(string(line), " "))
	}
	return lines
}

// filledColumn is a column with its text for each row.
type filledColumn[T any] struct {
	Column[T]
	cells []string
	width int // 0 if every cell is empty
}

func (t *Table[T]) fill(column Column[T], form columnForm, rows []T) filledColumn[T] {
	text := column.Text
	if form.brief {
		text = column.Brief
	}
	column.Title = form.title
	cells := make([]string, len(rows))
	width := t.widest[form]
	for i, row := range rows {
		cells[i] = model.Printable(text(row))
		width = max(width, ansi.StringWidth(cells[i]))
	}
	t.widest[form] = width
	if width > 0 {
		width = max(width, len(column.Title))
	}
	return filledColumn[T]{Column: column, cells: cells, width: width}
}

// shortened is a cell, cut to the width if the column has a way of its own to do that.
func (c *filledColumn[T]) shortened(at int) string {
	if !c.tellsApart || ansi.StringWidth(c.cells[at]) <= c.width {
		return c.cells[at]
	}
	return shorten(c.cells[at], neighboursOf(c.cells, at), c.width)
}

// cut returns as much of the text as the column has room for, and the room that this leaves.
func (c *filledColumn[T]) cut(text string) (shown string, padding int) {
	width := ansi.StringWidth(text)
	if width > c.width {
		text = ansi.Truncate(text, c.width, "…")
		width = ansi.StringWidth(text)
	}
	return text, c.width - width
}

func (c *filledColumn[T]) appendCell(line []byte, text string, padding int) []byte {
	spaces := strings.Repeat(" ", padding)
	if c.Right {
		line = append(line, spaces...)
		line = append(line, text...)
	} else {
		line = append(line, text...)
		line = append(line, spaces...)
	}
	return append(line, gap...)
}
