package text

import "math"

// A line with more words than this is no row of a table.
const maxWords = 300

const maxLikelyWords = 16

// What it costs to read a row in a way that looks less than natural.
const (
	costOptionalBlank = 2
	costExtraWord     = 3
	costOffHeading    = 2 // under its heading, but flush with neither end
	costElsewhere     = 6
	costBlank         = 12
	bonusLikely       = 20
	bonusMarkedBlank  = 6 // a double space stands where the blank cell would be
)

// spaced gives each word of a row to a column, in order, at the least cost. Neither position nor counting is enough alone:
// a cell can be blank, hold spaces, be aligned either way, or overflow and push the rest along.
func (t *Table) spaced(line string) []string {
	words := wordsOf(line)
	if len(words) > maxWords {
		return nil
	}
	if cells := t.flush(line, words); cells != nil {
		return cells
	}
	// best[c][w] is the least cost of giving the first w words to the first c columns.
	type choice struct{ cost, from int }
	stride, unpadded := len(words)+1, t.unpadded()
	best := make([]choice, (len(t.Columns)+1)*stride)
	for i := 1; i < len(best); i++ {
		best[i].cost = math.MaxInt
	}
	for c, column := range t.Columns {
		for from := range stride {
			sofar := best[c*stride+from].cost
			for to := from; sofar < math.MaxInt && to < stride && (column.Free || to <= from+1); to++ {
				cell, cost := cellOf(line, words[from:to]), sofar+t.cost(c, words[from:to])
				if to == from && column.Optional && from > 0 && from < len(words) && unpadded && words[from].start-words[from-1].end > 1 {
					cost -= bonusMarkedBlank
				} else if cell != "" && column.Likely != nil && to-from <= maxLikelyWords && column.Likely(cell) {
					cost -= bonusLikely + 2*costExtraWord*(to-from-1) // the longest such value is the likeliest
				}
				if next := &best[(c+1)*stride+to]; cost < next.cost && column.accepts(cell) {
					*next = choice{cost, from}
				}
			}
		}
	}
	if best[len(best)-1].cost == math.MaxInt {
		return nil
	}
	cells := make([]string, len(t.Columns))
	for c, to := len(cells), len(words); c > 0; c-- {
		from := best[c*stride+to].from
		cells[c-1], to = cellOf(line, words[from:to]), from
	}
	return cells
}

// unpadded reports whether the header's words are one space apart, as when no column was given a width.
func (t *Table) unpadded() bool {
	end := -1
	for _, s := range t.spans {
		if s.start != end+1 {
			return false
		}
		end = s.end
	}
	return true
}

// flush reads the usual row quickly: one word for each column, flush with its heading.
func (t *Table) flush(line string, words []span) []string {
	if len(words) != len(t.spans) {
		return nil
	}
	cells := make([]string, len(words))
	for i := range words {
		if cells[i] = cellOf(line, words[i:i+1]); t.cost(i, words[i:i+1]) > 0 || !t.Columns[i].accepts(cells[i]) {
			return nil
		}
	}
	return cells
}

func cellOf(line string, words []span) string {
	if len(words) == 0 {
		return ""
	}
	return line[words[0].start:words[len(words)-1].end]
}

func (t *Table) cost(column int, words []span) int {
	if len(words) == 0 {
		if t.Columns[column].Optional {
			return costOptionalBlank
		}
		return costBlank
	}
	cost := 0
	for i := 1; i < len(words); i++ {
		// A wide gap is much more likely to lie between two cells than inside one.
		cost += costExtraWord * min(words[i].start-words[i-1].end, 3)
	}
	switch heading, start, end := t.spans[column], words[0].start, words[len(words)-1].end; {
	case start == heading.start || end == heading.end:
		return cost
	case start < heading.end && end > heading.start:
		return cost + costOffHeading
	}
	return cost + costElsewhere
}
