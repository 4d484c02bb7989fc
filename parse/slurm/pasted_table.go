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
)

var (
	tableTitle   = lazy.Compile(`^\s*(CLUSTER: \S+|[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d \d{4})\s*$`)
	headingsOnly = lazy.Compile(`^\s*([A-Z][\w():/+]*\s*)+$`)
	plainWord    = lazy.Compile(`^[A-Z]?[a-z]+$`)
)

// tableHead is what stands above the rows of a table.
type tableHead struct {
	titles        []string // the date, or the cluster's name
	header, ruler string
	lines         int
	// isPlain says that ReadTable would take it as it stands.
	isPlain bool
	rowScan
}

func tableHeadAt(lines []string) (tableHead, bool) {
	at := 0
	for at < min(len(lines), 2) && tableTitle.MatchString(lines[at]) {
		at++
	}
	head := tableHead{titles: lines[:at]}
	if at > 0 {
		at, _ = pastGap(lines, at)
	}
	header, headerLines := headerAt(lines[at:])
	if headerLines == 0 {
		return head, false
	}
	ruler, rulerLines := rulerAt(lines[at+headerLines:])
	head.header, head.ruler = underRuler(header, ruler)
	head.lines = at + headerLines + rulerLines
	head.rowScan = rowScan{table: newPastedTable(head.header, head.ruler), headerLines: headerLines}
	head.headings = strings.Fields(header)
	hasPlainRuler := ruler == "" || strings.TrimRight(lines[head.lines-1], " ") == head.ruler
	hasPlainNames := slices.Equal(text.NewTable(header, ruler).Names, head.table.Names)
	head.isPlain = headerLines == 1 && hasPlainRuler && hasPlainNames
	return head, true
}

// findTable finds a table of squeue, sacct or sinfo by its header.
func findTable(passage saved.Passage) (saved.Block, bool) {
	head, found := tableHeadAt(passage.Lines)
	if !found {
		return saved.Block{}, false
	}
	below := passage.Lines[head.lines:]
	if other, isOther := otherTableOf(head.table.Names); isOther {
		return other.block(head.lines, below), true
	}
	body := head.rows(below)
	block := saved.Block{Lines: head.lines + body.taken, Name: head.command()}
	if len(body.rows) == 0 {
		names := head.table.Names
		if head.ruler == "" && (len(names) < 3 || slices.ContainsFunc(names, isUnknownHeading)) {
			return saved.Block{}, false
		}
		mayBeCutRow := len(below) == 1 && below[0] != "" && !text.ReadsAsProse(below[0])
		if mayBeCutRow {
			body.rows = below
			block.Lines++
		}
	}
	if head.isPlain && body.isPlain || body.taken == 0 && head.headerLines == 1 {
		top := slices.DeleteFunc(slices.Clone(passage.Lines[:head.lines]), elision.MatchString)
		block.Text, block.Read = text.OfLines(slices.Concat(top, body.rows)), ReadTable
	} else {
		top := []string{head.header, head.ruler}
		block.Text, block.Read = text.OfLines(slices.Concat(head.titles, top, body.rows)), readPastedTable
	}
	return block, true
}

func isUnknownHeading(name string) bool { return !knownHeading(name) }

func (h tableHead) command() string {
	switch {
	case h.table.fromSacct, h.table.ofJobs && h.ruler != "":
		return "sacct"
	case h.table.ofJobs:
		return "squeue"
	}
	return "sinfo"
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
		isLowerCase := word[0] >= 'a' && plainWord.MatchString(word)
		return text.IsDigit(word[0]) || isLowerCase && !knownHeading(strings.ToUpper(word))
	}
	if slices.ContainsFunc(strings.Fields(header), isProse) || text.ReadsAsProse(header) || !IsTableHeader(header) {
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
	areHeadings := headingsOnly.MatchString(next) && !hasValue && !slices.ContainsFunc(words, isProse)
	return areHeadings && line != next && mayBeWrapped(line, next)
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

const maxPastedTable = 16 << 20

// readPastedTable is ReadTable for one whose spacing or lines are not as they were printed.
func readPastedTable(r io.Reader, zone *time.Location, out *model.Listing) error {
	whole, err := io.ReadAll(io.LimitReader(r, maxPastedTable+1))
	if err != nil {
		return err
	}
	if len(whole) > maxPastedTable {
		return &model.LimitError{What: "a table that was wrapped or has lost its spacing is over 16 MiB"}
	}
	lines := strings.Split(string(whole), "\n")
	head, found := tableHeadAt(lines)
	if !found {
		return text.ErrCutOff
	}
	for _, title := range head.titles {
		if name, ok := strings.CutPrefix(strings.TrimSpace(title), "CLUSTER: "); ok {
			out.Cluster = name
		}
	}
	return readRows(text.NewTable(head.header, head.ruler), zone, out, func(each func([]string) error) error {
		return head.read(lines[head.lines:], out, each)
	})
}

// read calls each for every row. The last of the lines is empty, unless the input stops within it.
func (s rowScan) read(lines []string, out *model.Listing, each func(cells []string) error) error {
	for len(lines) > 0 {
		if text.Blank(lines[0]) {
			lines = lines[1:]
			continue
		}
		var err error
		_, row, length := s.rowAt(lines)
		switch {
		case len(lines) == 1 && (length == 0 || s.table.lacksEnd(row.Cells)):
			return text.ErrCutOff
		case length == 0:
			err = out.Skip(text.Collapsed(lines[0]))
		default:
			err = each(row.Cells)
		}
		if err != nil {
			return err
		}
		lines = lines[max(length, 1):]
	}
	return nil
}
