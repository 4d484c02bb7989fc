package listing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Column is one column of a table of T.
type Column[T any] struct {
	Key, Title string
	Text       func(T) string
	// State, if set, colours the cell.
	State func(T) model.State
	// Brief, if set, is a shorter Text for a narrow table, and BriefTitle a shorter Title.
	Brief      func(T) string
	BriefTitle string
	Right      bool
	// Min is how far the column may be cut. One without is never cut.
	Min int
	// Drop orders the columns that go when room is short, highest first. One without stays.
	Drop int
}

// Table lays rows out in columns.
type Table[T any] struct {
	Columns []Column[T]
	// widest remembers each column's width, so that scrolling does not make them jump.
	widest map[string]int
}

const gap = "  "

// Forget lets the columns shrink to fit new rows.
func (t *Table[T]) Forget() { t.widest = nil }

type laidOut[T any] struct {
	Column[T]
	cells []string
	width int
}

func (t *Table[T]) measure(column Column[T], text func(T) string, key string, rows []T) laidOut[T] {
	c := laidOut[T]{Column: column, cells: make([]string, len(rows)), width: t.widest[key]}
	for i, row := range rows {
		c.cells[i] = model.Printable(text(row))
		c.width = max(c.width, ansi.StringWidth(c.cells[i]))
	}
	if t.widest[key] = c.width; c.width > 0 {
		c.width = max(c.width, len(c.Title))
	}
	return c
}

// Lines draws the header and then each row, within a width. A width of 0 cuts nothing. A column with nothing in it is left out.
func (t *Table[T]) Lines(rows []T, width int, th theme.Theme) []string {
	if t.widest == nil {
		t.widest = map[string]int{}
	}
	var columns []laidOut[T]
	for _, column := range t.Columns {
		if c := t.measure(column, column.Text, column.Title, rows); c.width > 0 {
			columns = append(columns, c)
		}
	}
	if width > 0 {
		columns = t.fit(columns, rows, width)
	}
	lines := make([]string, len(rows)+1)
	var line strings.Builder
	for i := range lines {
		line.Reset()
		for _, c := range columns {
			text := c.Title
			if i > 0 {
				text = c.cells[i-1]
			}
			shown := ansi.StringWidth(text)
			if shown > c.width {
				text = ansi.Truncate(text, c.width, "…")
				shown = ansi.StringWidth(text)
			}
			if i > 0 && c.State != nil {
				text = th.Paint(c.State(rows[i-1]), text)
			}
			if padding := strings.Repeat(" ", c.width-shown); c.Right {
				line.WriteString(padding + text + gap)
			} else {
				line.WriteString(text + padding + gap)
			}
		}
		lines[i] = strings.TrimRight(line.String(), " ")
	}
	lines[0] = th.Faint(lines[0])
	return lines
}

// fit shortens and drops columns until the least of each fits, then hands out what is left.
func (t *Table[T]) fit(columns []laidOut[T], rows []T, width int) []laidOut[T] {
	least := func(c laidOut[T]) int {
		if c.Min > 0 {
			return min(c.width, c.Min, width*2/7)
		}
		return c.width
	}
	spare := func() int {
		left := width + len(gap)
		for _, c := range columns {
			left -= least(c) + len(gap)
		}
		return left
	}
	// Brief forms come into use once the columns that matter little are gone.
	const briefAt = 4
	for brief := false; spare() < 0; {
		at := 0
		for i, c := range columns {
			if c.Drop > columns[at].Drop {
				at = i
			}
		}
		if brief && columns[at].Drop == 0 {
			break
		}
		if !brief && columns[at].Drop < briefAt {
			brief = true
			for i, c := range columns {
				if c.Brief != nil {
					c.Title = cmp.Or(c.BriefTitle, c.Title)
					columns[i] = t.measure(c.Column, c.Brief, "brief "+c.Title, rows)
				}
			}
		} else {
			columns = slices.Delete(columns, at, at+1)
		}
	}
	left, wanted := spare(), make([]int, len(columns))
	for i, c := range columns {
		wanted[i], columns[i].width = c.width, least(c)
	}
	// The last column is the one that explains, so it gains twice as fast, and gives way where even the least is too much.
	last := len(columns) - 1
	for grew := true; grew && left > 0; {
		grew = false
		for turn := range len(columns) + 1 {
			if i := min(turn, last); left > 0 && columns[i].width < wanted[i] {
				columns[i].width, left, grew = columns[i].width+1, left-1, true
			}
		}
	}
	if left < 0 && columns[last].Min > 0 {
		columns[last].width = max(1, columns[last].width+left)
	}
	return columns
}
