package text

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"hpcq/parse/model"
)

// Column describes what one column of a table may hold.
type Column struct {
	Valid    func(string) bool // nil accepts anything
	Likely   func(string) bool // picks out the values that settle where a cell starts and ends; may be nil
	Free     bool              // it may hold spaces, or the separator
	Optional bool              // it is often blank
	Required bool              // a line without it is no row
}

func (c Column) accepts(cell string) bool {
	if cell == "" {
		return !c.Required
	}
	return (c.Free || !strings.Contains(cell, " ")) && (c.Valid == nil || c.Valid(cell))
}

// Matching returns a Valid function for cells that match the pattern as a whole, in any letter case.
func Matching(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:` + pattern + `)$`) })
	return func(cell string) bool { return compiled().MatchString(cell) }
}

// Table splits rows by their header.
type Table struct {
	Names   []string // in upper case
	Columns []Column // for the caller to fill in
	// CutsCells says that a cell is cut to its column's width, and never pushes the others along.
	CutsCells bool

	separator string
	spans     []span
	width     int // of the header
}

type span struct{ start, end int }

func wordsOf(line string) []span {
	var words []span
	for at := 0; at < len(line); at++ {
		if line[at] == ' ' || line[at] == '\t' {
			continue
		}
		start := at
		for at < len(line) && line[at] != ' ' && line[at] != '\t' {
			at++
		}
		words = append(words, span{start, at})
	}
	return words
}

var separatorPattern = regexp.MustCompile(`[^\w ()/:+.'#%-]+`)

// IsRuler reports whether the line is only dashes, as under a header.
func IsRuler(line string) bool {
	return strings.Contains(line, "--") && strings.Trim(line, "- \t") == ""
}

// NewTable reads a header. A ruler with a run of dashes for each column, if there is one, says where they are.
func NewTable(header, ruler string) *Table {
	t := &Table{separator: separatorPattern.FindString(header), spans: wordsOf(header), width: len(header)}
	if t.separator != "" {
		for name := range strings.SplitSeq(header, t.separator) {
			t.Names = append(t.Names, strings.ToUpper(strings.TrimSpace(name)))
		}
	} else {
		t.nameSpans(header, wordsOf(ruler))
	}
	t.Columns = make([]Column, len(t.Names))
	return t
}

func (t *Table) nameSpans(header string, ruled []span) {
	words := t.spans
	if len(ruled) < 2 {
		ruled = words
	}
	t.spans, t.Names = ruled, make([]string, len(ruled))
	at := 0
	for _, word := range words {
		for at+1 < len(ruled) && (word.start+word.end)/2 > ruled[at].end {
			at++
		}
		t.Names[at] = strings.TrimSpace(t.Names[at] + " " + strings.ToUpper(header[word.start:word.end]))
	}
}

// Extend adds a column that has no heading, after the others.
func (t *Table) Extend(name string) {
	end := t.spans[len(t.spans)-1].end
	t.Names, t.Columns, t.spans = append(t.Names, name), append(t.Columns, Column{}), append(t.spans, span{end + 1, end + 2})
}

// Cells splits a row. It is nil if the line is not one.
func (t *Table) Cells(line string) []string {
	if t.separator != "" {
		return t.separated(line)
	}
	if t.CutsCells {
		if cells := t.cutAtHeadings(line); cells != nil && !t.lacks(cells) {
			return cells
		}
	}
	return t.spaced(line)
}

// ByHeading looks up the cells of a row by their heading. A column that the table lacks is blank.
func (t *Table) ByHeading(cells []string) func(name string) string {
	return func(name string) string {
		if at := slices.Index(t.Names, name); at >= 0 {
			return cells[at]
		}
		return ""
	}
}

// Full reports whether a cell takes up all of a padded column, and so may have been cut short.
func (t *Table) Full(column int, cell string) bool {
	if t.separator != "" {
		return false
	}
	own, limit := t.spans[column], t.width
	if column+1 < len(t.spans) {
		limit = t.spans[column+1].start
	}
	return strings.HasSuffix(cell, "+") || limit-own.end > 1 && len(cell) >= limit-own.start-1
}

// lacks reports whether a cell is blank that seldom is.
func (t *Table) lacks(cells []string) bool {
	for i, cell := range cells {
		if cell == "" && !t.Columns[i].Optional && t.separator == "" {
			return true
		}
	}
	return false
}

func (t *Table) accepts(cells []string) bool {
	for i, cell := range cells {
		if !t.Columns[i].accepts(cell) {
			return false
		}
	}
	return true
}

// cutAtHeadings reads left-aligned columns of fixed width, whose cells touch when they are full.
func (t *Table) cutAtHeadings(line string) []string {
	cells := make([]string, len(t.spans))
	for i, s := range slices.Backward(t.spans) {
		cell := line[min(s.start, len(line)):]
		padded := i == 0 || s.start-t.spans[i-1].end > 1
		if line, cells[i] = line[:len(line)-len(cell)], strings.TrimSpace(cell); cells[i] != "" && (cell[0] == ' ' || !padded && !strings.HasSuffix(line, " ")) {
			return nil
		}
	}
	if !Blank(line) || !t.accepts(cells) {
		return nil
	}
	return cells
}

// separated gives any extra separators to the first free-text column that leaves all the others valid.
func (t *Table) separated(line string) []string {
	parts := strings.Split(line, t.separator)
	extra := len(parts) - len(t.Columns)
	for i, column := range t.Columns {
		if extra < 0 || extra > 0 && (!column.Free || column.Valid == nil) {
			continue
		}
		cells := slices.Concat(parts[:i], []string{strings.Join(parts[i:i+extra+1], t.separator)}, parts[i+extra+1:])
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if t.accepts(cells) {
			return cells
		}
		if extra == 0 {
			break
		}
	}
	return nil
}

// AnyText is the Valid of a column that users fill, which may therefore hold the separator.
func AnyText(string) bool { return true }

// Rows calls each for every row. other sees each line first, and reports whether it has dealt with it.
func (t *Table) Rows(lines *Lines, out *model.Listing, other func(line string) bool, each func(cells []string) error) error {
	var broken string // the start of a row that has a newline in a cell
	flush := func() (err error) {
		if broken != "" {
			err, broken = out.Skip(broken), ""
		}
		return err
	}
	last, rows := t.Columns[len(t.Columns)-1], 0
	for lines.NextContent() {
		line := lines.Text
		if IsRuler(line) || other(line) {
			continue
		}
		cells := t.Cells(line)
		if cells == nil && broken != "" && len(broken) < MaxLine/64 {
			line, broken = broken+"\n"+line, ""
			cells = t.Cells(line)
		}
		err := flush()
		switch short := t.separator != "" && strings.Count(line, t.separator) < len(t.Columns)-1; {
		case err != nil:
		case lines.Unterminated && (cells == nil || t.lacks(cells) || strings.LastIndex(line, "(") > strings.LastIndex(line, ")")) && !t.isHeader(line):
			err = ErrCutOff
		case cells != nil:
			rows, err = rows+1, each(cells)
		case t.isHeader(line):
		case short && rows > 0 && last.Free && last.Optional && last.Valid != nil && !strings.Contains(line, t.separator):
			// More of the row above, whose last cell has a newline in it.
		case short:
			broken = line
		default:
			err = lines.Reject(out)
		}
		if err != nil {
			return err
		}
	}
	if (broken != "" || rows == 0 && lines.Unterminated) && lines.Err() == nil {
		return ErrCutOff
	}
	return lines.Err()
}

func (t *Table) isHeader(line string) bool {
	letters := func(s string) string { return strings.Join(strings.Fields(strings.ToUpper(s)), "") }
	return strings.HasPrefix(letters(strings.Join(t.Names, t.separator)), letters(line)) && len(letters(line)) > len(t.Names[0])
}
