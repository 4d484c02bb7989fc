package slurm

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const (
	// maxOverflow is how many more lines than its header a row may be wrapped into.
	maxOverflow = 3
	// trustedAfter is how many plain rows show that a table is as it was printed, so that a glance will do for more.
	trustedAfter = 100
)

// rowScan finds where a table ends.
type rowScan struct {
	table       *pastedTable
	headerLines int
	// headings are the words of its header, which starts another table where it stands again.
	headings []string
	// proves, unless it is nil, must hold for each row as well.
	proves func(row string, found pastedRow) bool
}

// tableBody is the rows of a table, each on one line, and how many lines they took.
type tableBody struct {
	rows  []string
	taken int
	// isPlain says that ReadTable would read them rightly.
	isPlain bool
}

// rows is those that the lines start with. A damaged one among them is kept, to be counted as unreadable.
func (s rowScan) rows(lines []string) tableBody {
	body := tableBody{isPlain: true}
	for at, more := pastGap(lines, 0); more; at, more = pastGap(lines, body.taken) {
		isTrusted := body.isPlain && s.proves == nil && len(body.rows) > trustedAfter
		if isTrusted && s.table.looksLike(lines[at], lines[at-1]) {
			body.rows, body.taken = append(body.rows, lines[at]), at+1
			continue
		}
		if startsWithHeading(lines[at]) && slices.Equal(strings.Fields(lines[at]), s.headings) {
			break
		}
		row, found, length := s.rowAt(lines[at:])
		if length > 0 {
			body.isPlain = body.isPlain && length == 1 && s.table.isPlain(row, found)
			body.rows, body.taken = append(body.rows, row), at+length
			continue
		}
		length = s.damageAt(lines[at:], at == body.taken)
		if length == 0 {
			break
		}
		body.rows, body.taken = append(body.rows, lines[at:at+length]...), at+length
	}
	return body
}

// looksLike reports whether a line has the separators of a row, or is padded and shaped as the row above.
func (t *pastedTable) looksLike(line, above string) bool {
	if separator := t.Separator(); separator != "" {
		return strings.Count(line, separator) >= len(t.Names)-1
	}
	if !strings.Contains(line, "   ") {
		return false
	}
	return len(line) == len(above) || t.ofJobs && text.StartsWithDigit(line) && text.StartsWithDigit(above)
}

// listingFailed matches what says that rows may be missing.
var listingFailed = lazy.Compile(`^(slurm_load_\w+( error)?:|s(queue|acct|info): error:|Connection to \S+ closed)`)

// damageAt is how many of the lines, of which the first is no row, are yet a part of the table.
func (s rowScan) damageAt(lines []string, touchesTable bool) int {
	if s.proves != nil || IsTableHeader(lines[0]) {
		return 0
	}
	isRow := func(at int) bool {
		_, _, length := s.rowAt(lines[at:])
		return length > 0
	}
	if damaged := text.DamagedRows(lines, isRow); damaged > 0 && touchesTable && s.table.ofJobs {
		return damaged
	}
	separator := s.table.Separator()
	switch {
	case listingFailed.MatchString(lines[0]):
		return 1
	case separator == "" && !s.table.ofJobs: // a node's reason may read as prose
		start := strings.Fields(lines[0])[0]
		namesHost := s.table.Names[0] != "REASON" && isLetter(start[0]) && hasDigit(start) && isPastedHosts(start)
		isAboveRow := len(lines) > 1 && isRow(1)
		isDamaged := namesHost && isAboveRow || (isAboveRow || len(lines) == 1) && isBrokenRow(lines[0])
		return pick.If(touchesTable && isDamaged, 1, 0)
	case separator == "":
		mayBeRow := !text.ReadsAsProse(lines[0]) && isPastedID(strings.Fields(lines[0])[0])
		isPadded := strings.Contains(lines[0], "  ") || len(lines) == 1
		hasCells := len(strings.Fields(lines[0])) >= len(s.table.Names) && !text.ReadsAsProse(lines[0])
		isAboveRow := len(lines) > 1 && isRow(1)
		hasDamagedID := touchesTable && isAboveRow && isPadded && hasCells
		return pick.If(hasDamagedID || mayBeRow && (touchesTable && isPadded || isAboveRow), 1, 0)
	case !touchesTable:
		return 0
	}
	// A cell may hold newlines.
	for at := 1; at < min(len(lines), maxOverflow+1) && !IsTableHeader(lines[at]); at++ {
		if !text.Blank(lines[at]) && isRow(at) {
			return at
		}
	}
	isSignature := strings.Contains(lines[0], " "+separator+" ")
	return pick.If(strings.Contains(lines[0], separator) && !isSignature && !text.ReadsAsProse(lines[0]), 1, 0)
}

// isBrokenRow reports whether a line is padded as a row is, and is neither prose nor a row of another table.
func isBrokenRow(line string) bool {
	line = strings.TrimRight(line, " ")
	padded := line[:max(0, strings.LastIndex(line, "  "))] // a remark may follow the last cell
	if !hasDigit(padded) || text.ReadsAsProse(padded) {
		return false
	}
	_, isOfAnother := findHeadless(saved.Passage{Lines: []string{line}})
	return !isOfAnother
}

// rowAt is the row that the lines start with, and how many of them it takes. That is 0 if there is none.
func (s rowScan) rowAt(lines []string) (row string, best pastedRow, taken int) {
	split := s.table.row
	if s.headerLines > 1 && s.table.Separator() == "" {
		split = s.table.rowOutOfPlace
	}
	joined := lines[0]
	for length := 1; ; length++ {
		found, isRow := split(joined)
		isRow = isRow && (s.proves == nil || s.proves(joined, found))
		if isRow && (taken == 0 || s.isBetter(found, best, lines[length-1])) {
			best, row, taken = found, joined, length
		}
		isOver := taken > 0 && s.headerLines == 1 && !s.table.lacksEnd(best.Cells)
		if isOver || length == min(len(lines), s.headerLines+maxOverflow) {
			return row, best, taken
		}
		if taken > 0 && startsAlike(row, lines[length]) || !s.mayGoOn(joined, lines[length-1:]) {
			return row, best, taken
		}
		joined = rejoin(joined, lines[length])
	}
}

// startsAlike reports whether a line starts with an id that is near that of a row, as the next row's is.
func startsAlike(row, line string) bool {
	const shortestTelling, mayDiffer = 3, 2
	own, other := model.BaseOf(strings.TrimSpace(row)), model.BaseOf(strings.TrimSpace(line))
	if len(own) < shortestTelling || len(own) != len(other) {
		return false
	}
	return own[:len(own)-mayDiffer] == other[:len(own)-mayDiffer] && isPastedID(strings.Fields(line)[0])
}

// isBetter reports whether a row gains by the last line that was joined to it.
func (s rowScan) isBetter(longer, shorter pastedRow, added string) bool {
	if s.table.lacksEnd(shorter.Cells) {
		return !s.table.lacksEnd(longer.Cells)
	}
	added = strings.TrimSpace(added)
	holdsValue := hasDigit(added) || strings.Contains(added, "=") || present(added) == "" || knownReason(added)
	return holdsValue && longer.Cost <= shorter.Cost
}

// mayGoOn reports whether the second of the lines may be more of a row that so far ends with the first.
func (s rowScan) mayGoOn(row string, lines []string) bool {
	line, next := lines[0], lines[1]
	if text.Blank(next) {
		return false
	}
	if _, isOwnRow := s.table.row(next); isOwnRow {
		return false
	}
	if hasOpenBracket(row) {
		return true
	}
	// Blank cells at the break are lost with it, so a line of a wrapped table can be of any length.
	isWrapped := mayBeWrapped(line, next) || s.headerLines > 1 && s.table.fromSacct
	beforeReason, _, _ := strings.Cut(next, "(")
	return isWrapped && !text.ReadsAsProse(beforeReason)
}
