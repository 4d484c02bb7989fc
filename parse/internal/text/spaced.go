package text

import (
	"math"
	"slices"
)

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

// spaced gives each word of a row to a column, in order, at the least cost. Neither position nor counting is enough
// alone: a cell can be blank, hold spaces, be aligned either way, or overflow and push the rest along.
func (t *Table) spaced(line string) []string {
	words := wordsOf(line)
	if len(words) > maxWords {
		return nil
	}
	if cells := t.aligned(line, words); cells != nil {
		return cells
	}
	best := t.cheapestChoices(line, words)
	if best[len(best)-1].cost == impossible {
		return nil
	}
	cells := make([]string, len(t.Columns))
	stride, to := len(words)+1, len(words)
	for c := range slices.Backward(cells) {
		from := best[(c+1)*stride+to].from
		cells[c] = cellOf(line, words[from:to])
		to = from
	}
	return cells
}

// choice is a way to give the first words of a row to the first columns.
type choice struct {
	cost int
	from int // the first word of the last of those columns
}

const impossible = math.MaxInt

// cheapestChoices holds, at c*(len(words)+1)+w, the cheapest way to give the first w words to the first c columns.
func (t *Table) cheapestChoices(line string, words []span) []choice {
	stride, unpadded := len(words)+1, t.unpadded()
	best := make([]choice, (len(t.Columns)+1)*stride)
	for i := 1; i < len(best); i++ {
		best[i].cost = impossible
	}
	for c, column := range t.Columns {
		for from := range stride {
			before := best[c*stride+from].cost
			if before == impossible {
				continue
			}
			last := len(words)
			if !column.Free {
				last = min(last, from+1)
			}
			for to := from; to <= last; to++ {
				cell := cellOf(line, words[from:to])
				cost := before + t.cost(c, words[from:to])
				switch {
				case cell == "" && column.Optional && unpadded && wideGapBefore(words, from):
					cost -= bonusMarkedBlank
				case cell != "" && column.Likely != nil && to-from <= maxLikelyWords && column.Likely(cell):
					cost -= bonusLikely + 2*costExtraWord*(to-from-1) // the longest such value is the likeliest
				}
				if next := &best[(c+1)*stride+to]; cost < next.cost && column.accepts(cell) {
					*next = choice{cost, from}
				}
			}
		}
	}
	return best
}

// wideGapBefore reports whether more than one space parts a word from the one before it.
func wideGapBefore(words []span, i int) bool {
	return i > 0 && i < len(words) && words[i].start-words[i-1].end > 1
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

// aligned reads the usual row quickly: one word for each column, flush with its heading.
func (t *Table) aligned(line string, words []span) []string {
	if len(words) != len(t.spans) {
		return nil
	}
	cells := make([]string, len(words))
	for i := range words {
		cells[i] = cellOf(line, words[i:i+1])
		if t.cost(i, words[i:i+1]) > 0 || !t.Columns[i].accepts(cells[i]) {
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
	heading := t.spans[column]
	start, end := words[0].start, words[len(words)-1].end
	switch {
	case start == heading.start || end == heading.end:
		return cost
	case start < heading.end && end > heading.start:
		return cost + costOffHeading
	}
	return cost + costElsewhere
}
