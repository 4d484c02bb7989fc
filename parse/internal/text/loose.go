package text

import (
	"slices"
	"strings"
)

// maxCellWords is the most that one cell is taken to hold, where nothing says where it ends.
const maxCellWords = 32

// maxRefusedWords is how many words a column may refuse, and yet accept with more after them.
const maxRefusedWords = 2

// Separator is empty if only spaces part the cells.
func (t *Table) Separator() string { return t.separator }

// CellsInPlace splits a row whose every cell is flush with its heading. The row or the header may have lost its indent.
// It is nil for any other line.
func (t *Table) CellsInPlace(line string) []string {
	words := wordsOf(line)
	if len(words) == 0 {
		return nil
	}
	if t.unpadded() && marksBlank(line) {
		return t.spaced(line)
	}
	for _, shift := range slices.Compact([]int{0, words[0].end - t.spans[0].end, words[0].start - t.spans[0].start}) {
		moved := t.shifted(shift)
		if moved == nil {
			continue
		}
		if cells := moved.cutAtHeadings(line); t.CutsCells && cells != nil && !t.lacks(cells) && !t.unpadded() {
			return cells
		}
		if cells := moved.flushCells(line, words); cells != nil && t.accepts(cells) {
			return cells
		}
	}
	return nil
}

// marksBlank reports whether a row of a table without padding has a space too many, where a cell is blank.
func marksBlank(line string) bool {
	return strings.Contains(line, "  ") && !strings.Contains(line, "    ") || strings.HasSuffix(line, " ")
}

// shifted is nil if a heading would start before the line does.
func (t *Table) shifted(by int) *Table {
	if by == 0 {
		return t
	}
	if t.spans[0].start+by < 0 {
		return nil
	}
	moved := *t
	moved.spans = make([]span, len(t.spans))
	for i, s := range t.spans {
		moved.spans[i] = span{s.start + by, s.end + by}
	}
	return &moved
}

// flushCells is the usual reading of a row, if each cell of it starts or ends where its heading does.
func (t *Table) flushCells(line string, words []span) []string {
	isFlush := func(word span) bool {
		return slices.ContainsFunc(t.spans, func(s span) bool { return s.start == word.start || s.end == word.end })
	}
	// A word before a wide gap ends a cell, so a row that is out of place seldom gets to the slow reading.
	for i := 1; i < len(words)-1; i++ {
		if wideGapBefore(words, i) && wideGapBefore(words, i+1) && !isFlush(words[i]) {
			return nil
		}
	}
	cells := t.spaced(line)
	next := 0
	for column, cell := range cells {
		if cell == "" {
			continue
		}
		start := words[next].start
		end := start + len(cell)
		if start != t.spans[column].start && end != t.spans[column].end {
			return nil
		}
		for next < len(words) && words[next].start < end {
			next++
		}
	}
	return cells
}

// Reading is one way to split a row.
type Reading struct {
	Cells []string
	// Cost is higher for each blank cell, and for each word beyond one in a cell.
	Cost int
}

// CellsOutOfPlace splits a row by the order and the looks of its words alone, as is needed once its spaces have been
// collapsed or it has been wrapped. Only an optional column may be blank. Where two readings are equally good, the
// cells in which they differ are left blank. It is false if there is no reading.
func CellsOutOfPlace(line string, columns []Column) (Reading, bool) {
	words := wordsOf(line)
	if len(words) > maxWords {
		return Reading{}, false
	}
	type way struct {
		cost int
		from []int // the first word of the last column, for each of the cheapest ways
	}
	stride := len(words) + 1
	best := make([]way, (len(columns)+1)*stride)
	best[0].from = []int{0}
	for c, column := range columns {
		for from := range stride {
			before := best[c*stride+from]
			for to := from; before.from != nil && to <= min(len(words), from+column.mostWords()); to++ {
				cost, fits := column.costOutOfPlace(line, words, from, to)
				if !fits && to-from > maxRefusedWords {
					break
				}
				cost += before.cost
				switch next := &best[(c+1)*stride+to]; {
				case !fits:
				case next.from == nil || cost < next.cost:
					*next = way{cost, []int{from}}
				case cost == next.cost:
					next.from = append(next.from, from)
				}
			}
		}
	}
	whole := best[len(best)-1]
	reading := Reading{Cells: make([]string, len(columns)), Cost: whole.cost}
	ends := []int{len(words)}
	for c := range slices.Backward(columns) {
		var starts []int
		for _, end := range ends {
			starts = append(starts, best[(c+1)*stride+end].from...)
		}
		if len(starts) == 1 {
			reading.Cells[c] = cellOf(line, words[starts[0]:ends[0]])
		}
		slices.Sort(starts)
		ends = slices.Compact(starts)
	}
	return reading, whole.from != nil
}

func (c Column) mostWords() int {
	if c.Free {
		return maxCellWords
	}
	return 1
}

func (c Column) costOutOfPlace(line string, words []span, from, to int) (cost int, fits bool) {
	if from == to {
		if wideGapBefore(words, from) {
			return costOptionalBlank - 1, c.Optional
		}
		return costOptionalBlank, c.Optional
	}
	cell := cellOf(line, words[from:to])
	if !c.accepts(cell) {
		return 0, false
	}
	if c.Likely != nil && c.Likely(cell) {
		return -bonusLikely - (to - from), true
	}
	for i := from + 1; i < to; i++ {
		cost += costExtraWord * min(words[i].start-words[i-1].end, 3)
	}
	if isOfUnknownKind := c.Valid == nil; isOfUnknownKind {
		cost *= 2
	}
	return cost, true
}
