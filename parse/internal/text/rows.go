package text

import (
	"strings"

	"hpcq/parse/model"
)

// maxBrokenRow is the longest that a row with newlines in its cells is taken to be.
const maxBrokenRow = MaxLine / 64

// rowReader is the state of one call of Rows.
type rowReader struct {
	table  *Table
	lines  *Lines
	out    *model.Listing
	rows   int
	broken string // the start of a row that has a newline in a cell
}

// Rows calls each for every row. other sees each line first, and reports whether it has dealt with it.
func (t *Table) Rows(
	lines *Lines, out *model.Listing, other func(line string) bool, each func(cells []string) error,
) error {
	r := rowReader{table: t, lines: lines, out: out}
	for lines.NextContent() {
		if IsRuler(lines.Text) || other(lines.Text) {
			continue
		}
		if err := r.read(lines.Text, each); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	endsInHeader := r.rows == 0 && lines.Unterminated
	if r.broken != "" || endsInHeader {
		return ErrCutOff
	}
	return nil
}

func (r *rowReader) read(line string, each func(cells []string) error) error {
	t := r.table
	cells := t.Cells(line)
	if start := r.broken; start != "" {
		r.broken = ""
		if cells == nil && len(start) < maxBrokenRow {
			line = start + "\n" + line
			cells = t.Cells(line)
		} else if err := r.out.Skip(start); err != nil {
			return err
		}
	}
	switch {
	case r.lines.Unterminated && t.looksCut(line, cells) && !t.isHeader(line):
		return ErrCutOff
	case cells != nil:
		r.rows++
		return each(cells)
	case t.isHeader(line):
		return nil
	case !t.lacksSeparators(line):
		return r.lines.Reject(r.out)
	case r.rows > 0 && t.continuesLastCell(line):
		return nil
	}
	r.broken = line
	return nil
}

// looksCut reports whether a last line with no newline is less than a whole row.
func (t *Table) looksCut(line string, cells []string) bool {
	insideBrackets := strings.LastIndex(line, "(") > strings.LastIndex(line, ")")
	return cells == nil || t.lacks(cells) || insideBrackets
}

func (t *Table) lacksSeparators(line string) bool {
	return t.separator != "" && strings.Count(line, t.separator) < len(t.Columns)-1
}

// continuesLastCell reports whether the line is more of the row above, whose last cell has a newline in it.
func (t *Table) continuesLastCell(line string) bool {
	last := t.Columns[len(t.Columns)-1]
	return last.holdsUserText() && last.Optional && !strings.Contains(line, t.separator)
}

// isHeader reports whether the line repeats the header, or more of its start than the first heading.
func (t *Table) isHeader(line string) bool {
	header, letters := withoutSpaces(strings.Join(t.Names, t.separator)), withoutSpaces(strings.ToUpper(line))
	return strings.HasPrefix(header, letters) && len(letters) > len(t.Names[0])
}

func withoutSpaces(s string) string { return strings.Join(strings.Fields(s), "") }
