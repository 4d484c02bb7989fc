package slurm

import (
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const (
	// maxHeaderLines is what the header of sacct -l is wrapped into, with some to spare.
	maxHeaderLines = 14
	// maxHeaderLength is many times that of sacct with every column.
	maxHeaderLength = 16 << 10
	// maxOverflow is how many more lines than its header a row may be wrapped into.
	maxOverflow = 3
)

var (
	tableTitle   = lazy.Compile(`^\s*(CLUSTER: \S+|[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d \d{4})\s*$`)
	headingsOnly = lazy.Compile(`^\s*([A-Z][\w():/+]*\s*)+$`)
	plainWord    = lazy.Compile(`^[A-Z]?[a-z]+$`)
)

// findTable finds a table of squeue, sacct or sinfo by its header, with the date or the cluster's name above that.
func findTable(passage saved.Passage) (saved.Block, bool) {
	lines := passage.Lines
	at := 0
	for at < min(len(lines), 2) && tableTitle.MatchString(lines[at]) {
		at++
	}
	kept := slices.Clone(lines[:at])
	if at > 0 {
		at, _ = pastGap(lines, at)
	}
	header, headerLines := headerAt(lines[at:])
	if headerLines == 0 {
		return saved.Block{}, false
	}
	ruler, rulerLines := rulerAt(lines[at+headerLines:])
	header, ruler = underRuler(header, ruler)
	table := newPastedTable(header, ruler)
	at += headerLines + rulerLines
	scan := rowScan{table: table, headerLines: headerLines}
	rows, rowLines := scan.rows(lines[at:])
	isEmptyQueue := len(table.Names) > 2 && !slices.ContainsFunc(table.Names, isUnknownHeading)
	if len(rows) == 0 && !isEmptyQueue && ruler == "" {
		return saved.Block{}, false
	}
	block := saved.Block{
		Lines: at + rowLines,
		Name:  table.command(),
		Text:  asText(slices.Concat(kept, []string{header, ruler}, rows)),
		Read:  readPastedTable,
	}
	if next, ok := pastGap(lines, at); ok && len(rows) == 0 && table.mayBeRow(lines[next]) {
		block.Lines = next + 1
		block.Doubt = "its rows do not fit its header"
	}
	return block, true
}

func isUnknownHeading(name string) bool { return !knownHeading(name) }

func (t *pastedTable) command() string {
	switch {
	case t.fromSacct:
		return "sacct"
	case t.ofJobs:
		return "squeue"
	}
	return "sinfo"
}

// mayBeRow reports whether a line that is no row is more likely a damaged one than prose.
func (t *pastedTable) mayBeRow(line string) bool {
	if t.IsSeparated() {
		return strings.Count(line, "|") > 1
	}
	return t.ofJobs && startsWithDigit(line) && !readsAsProse(line)
}

// headerAt is the header that the lines start with, and how many of them it takes. That is 0 if there is none.
func headerAt(lines []string) (string, int) {
	if len(lines) == 0 || len(lines[0]) > maxHeaderLength || !startsWithHeading(lines[0]) {
		return "", 0
	}
	header, taken := lines[0], 1
	for ; taken < min(len(lines), maxHeaderLines) && continuesHeader(lines[taken-1], lines[taken]); taken++ {
		header = rejoin(header, lines[taken])
	}
	isProse := func(word string) bool {
		return word[0] >= 'a' && word[0] <= 'z' && !knownHeading(strings.ToUpper(word))
	}
	if !IsTableHeader(header) || readsAsProse(header) || slices.ContainsFunc(strings.Fields(header), isProse) {
		return "", 0
	}
	return header, taken
}

var anyHeading = lazy.Compile(`(?i)JOB_?ID|NODELIST|HOSTNAMES|PARTITION|STATE|REASON|USER`)

// startsWithHeading rules out nearly all other lines quickly.
func startsWithHeading(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && isLetter(line[0]) && !strings.Contains(line, "=") && anyHeading.MatchString(line)
}

func continuesHeader(line, next string) bool {
	isProse := func(word string) bool { return plainWord.MatchString(word) && !isSacctHeading(word) }
	words := strings.Fields(next)
	isValue := func(word string) bool { return hasDigit(word) || word == "N/A" || knownState(word) }
	hasValue := slices.ContainsFunc(words, func(word string) bool { return isValue(word) && !knownHeading(word) })
	return mayBeWrapped(line, next) && headingsOnly.MatchString(next) && !hasValue && !slices.ContainsFunc(words, isProse)
}

// isSacctHeading knows the headings that look like any other word.
func isSacctHeading(word string) bool {
	others := []string{"Eligible", "Group", "Layout", "Planned", "Reserved", "Suspended", "Flags", "Constraints"}
	return word[0] < 'a' && (knownHeading(strings.ToUpper(word)) || slices.Contains(others, word))
}

func rulerAt(lines []string) (ruler string, taken int) {
	at, _ := pastGap(lines, 0)
	for ; at < min(len(lines), maxHeaderLines+maxGap) && text.IsRuler(lines[at]); at++ {
		ruler = strings.TrimSpace(rejoin(ruler, lines[at]))
		taken = at + 1
	}
	return ruler, taken
}

// underRuler puts each heading back over its run of dashes, which neither wrapping nor collapsing changes.
// A ruler that has not one for each heading is dropped.
func underRuler(header, ruler string) (string, string) {
	headings, runs := strings.Fields(header), strings.Fields(ruler)
	if len(headings) != len(runs) {
		return header, ""
	}
	for i, run := range runs {
		if len(headings[i]) > len(run) {
			return header, ""
		}
		headings[i] += strings.Repeat(" ", len(run)-len(headings[i]))
	}
	return strings.Join(headings, " "), strings.Join(runs, " ")
}

// rowScan finds where a table ends.
type rowScan struct {
	table       *pastedTable
	headerLines int
	// proves, unless it is nil, must hold for each row as well.
	proves func(row string, found pastedRow) bool
}

// rows gives the rows that the lines start with, each on one line, and how many lines they take.
func (s rowScan) rows(lines []string) (rows []string, taken int) {
	for {
		at, more := pastGap(lines, taken)
		if !more {
			return rows, taken
		}
		row, length := s.rowAt(lines[at:])
		if length == 0 && s.isDamagedRow(lines[at:]) {
			row, length = lines[at], 1
		}
		if length == 0 {
			return rows, taken
		}
		rows = append(rows, row)
		taken = at + length
	}
}

// isDamagedRow keeps one bad row from ending a table. It is counted as unreadable.
func (s rowScan) isDamagedRow(lines []string) bool {
	if s.proves != nil || len(lines) < 2 || !s.table.mayBeRow(lines[0]) {
		return false
	}
	_, length := s.rowAt(lines[1:])
	return length > 0
}

// rowAt is the row that the lines start with, and how many of them it takes. That is 0 if there is none.
func (s rowScan) rowAt(lines []string) (row string, taken int) {
	var best pastedRow
	joined := lines[0]
	for length := 1; ; length++ {
		found, isRow := s.table.row(joined)
		isRow = isRow && (s.proves == nil || s.proves(joined, found))
		if isRow && (taken == 0 || s.isBetter(found, best, lines[length-1])) {
			best, row, taken = found, joined, length
		}
		isOver := taken > 0 && s.headerLines == 1 && !s.table.lacksEnd(best.Cells)
		if isOver || length == min(len(lines), s.headerLines+maxOverflow) || !s.mayGoOn(joined, lines[length-1:]) {
			return row, taken
		}
		joined = rejoin(joined, lines[length])
	}
}

// isBetter reports whether a row gains by the last line that was joined to it.
func (s rowScan) isBetter(longer, shorter pastedRow, added string) bool {
	if s.table.lacksEnd(shorter.Cells) {
		return !s.table.lacksEnd(longer.Cells)
	}
	holdsValue := hasDigit(added) || present(strings.TrimSpace(added)) == "" || knownReason(strings.TrimSpace(added))
	return holdsValue && blanksIn(longer.Cells) < blanksIn(shorter.Cells)
}

func blanksIn(cells []string) int {
	blanks := 0
	for _, cell := range cells {
		if cell == "" {
			blanks++
		}
	}
	return blanks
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
	return (isWrapped || s.table.IsSeparated() && s.table.mayBeRow(row+next)) && !readsAsProse(next)
}

// readPastedTable reads the Text of a table's block: any titles, the header, the ruler or a blank line, and the rows.
func readPastedTable(r io.Reader, zone *time.Location, out *model.Listing) error {
	lines := text.NewLines(r)
	for lines.Next() && tableTitle.MatchString(lines.Text) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(lines.Text), "CLUSTER: "); ok {
			out.Cluster = name
		}
	}
	header := lines.Text
	lines.Next()
	table := newPastedTable(header, lines.Text)
	return readRows(text.NewTable(header, lines.Text), zone, out, func(each func([]string) error) error {
		for lines.Next() {
			var err error
			if row, ok := table.row(lines.Text); ok {
				err = each(row.Cells)
			} else {
				err = out.Skip(collapsed(lines.Text))
			}
			if err != nil {
				return err
			}
		}
		return lines.Err()
	})
}
