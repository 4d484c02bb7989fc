package text

import (
	"regexp"
	"slices"
	"strings"

	"hpcq/internal/lazy"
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

// holdsUserText reports whether a cell may hold the separator or a newline.
func (c Column) holdsUserText() bool { return c.Free && c.Valid != nil }

// Matching returns a Valid function for cells that match the pattern as a whole, in any letter case.
func Matching(pattern string) func(string) bool {
	return lazy.Compile(`(?i)^(?:` + pattern + `)$`).MatchString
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
	t.spans = ruled
	t.Names = make([]string, len(ruled))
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
	t.Names = append(t.Names, name)
	t.Columns = append(t.Columns, Column{})
	t.spans = append(t.spans, span{end + 1, end + 2})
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
	padded := limit-own.end > 1
	fillsColumn := len(cell) >= limit-own.start-1
	return strings.HasSuffix(cell, "+") || padded && fillsColumn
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
		line = line[:len(line)-len(cell)]
		cells[i] = strings.TrimSpace(cell)
		if cells[i] == "" {
			continue
		}
		followsPadding := i == 0 || s.start-t.spans[i-1].end > 1
		cutsAWord := !followsPadding && !strings.HasSuffix(line, " ")
		if cell[0] == ' ' || cutsAWord {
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
	switch {
	case extra < 0:
		return nil
	case extra == 0:
		return t.trimmedIfValid(parts)
	}
	for i, column := range t.Columns {
		if !column.holdsUserText() {
			continue
		}
		end := i + extra + 1
		rejoined := strings.Join(parts[i:end], t.separator)
		if cells := t.trimmedIfValid(slices.Concat(parts[:i], []string{rejoined}, parts[end:])); cells != nil {
			return cells
		}
	}
	return nil
}

// trimmedIfValid trims the cells in place. It is nil if a column refuses its cell.
func (t *Table) trimmedIfValid(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	if !t.accepts(cells) {
		return nil
	}
	return cells
}

// AnyText is the Valid of a column that users fill, which may therefore hold the separator.
func AnyText(string) bool { return true }
