package pbs

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

// Patterns for the cells of a row whose words are one space apart.
const (
	stateLetters = `[BCEFHMQRSTUWX]`
	idWord       = `(\d+(?:\[\d*\]?)?(?:\.\S*|\*)?)`
	anyWord      = ` (\S+)`
	nameWords    = ` (\S+(?: \S+){0,2}?)`
	countWord    = ` (--|\d+\*?)`
	amountWord   = ` (--|\d[\w:*.%]*)`
	usedWord     = ` (--|\d+%?|\d+:[\d:*]*)`
	stateWord    = ` (` + stateLetters + `)`
	// elapsedWords is an estimate of the start with -T: "14:30", "Sa 07", "Today 14:30", "Jan", "2027" or ">5yrs".
	elapsedWords = ` (--|\d[\d:*]*|>\w+|[A-Z][a-z]+(?: [A-Z][a-z]+)?(?: \d[\d:]*){1,3}|[A-Z][a-z]{2})`
	hostsWord    = `(?: (--|\S+/\S+))?`
)

// layout is one of the tables of qstat.
type layout struct {
	name    string
	header  *lazy.Regexp
	row     *lazy.Regexp
	columns []string // as ReadTable knows them
	isLong  bool     // it may have hosts and a comment under a row
}

var layouts = []layout{
	{
		name:    "qstat",
		header:  lazy.Compile(`(?i)^Job ID Name User (Time Use|% done) S Queue$`),
		row:     lazy.Compile(`^` + idWord + nameWords + anyWord + usedWord + stateWord + anyWord + `$`),
		columns: []string{"Job ID", "Name", "User", "Use", "S", "Queue"},
	},
	{
		name:   "qstat -a",
		header: lazy.Compile(`(?i)^Job ID Username Queue Jobname SessID NDS TSK Memory Time S Time$`),
		row: lazy.Compile(`^` + idWord + anyWord + anyWord + nameWords + countWord + countWord + countWord +
			amountWord + amountWord + stateWord + elapsedWords + hostsWord + `$`),
		columns: []string{
			"Job ID", "Username", "Queue", "Jobname", "SessID", "NDS", "TSK", "Memory", "Time", "S", "Elapsed", "Hosts",
		},
		isLong: true,
	},
}

// banner is a line above the header of the long layout, or what a mail program leaves of one.
var (
	banner     = lazy.Compile(`^((Req['’]d|Elap|Est|Start)\s*)+$`)
	serverLine = lazy.Compile(`^[\w.-]+:( |$)`)
)

const maxBannerLines = 4

// headerAt passes over the server's name and the banner.
func headerAt(lines []string) int {
	at := 0
	first := lineAt(lines, 0)
	if !strings.HasPrefix(first, "Req") && strings.Contains(first, ":") && serverLine.MatchString(first) {
		at = pastGap(lines, 1)
		// Only a banner shows that the word is a server, and what follows it the server's comment.
		if !banner.MatchString(lineAt(lines, at)) || looksLikeProse(first) && first[0] <= 'Z' {
			return 0
		}
	}
	for range maxBannerLines {
		content := lineAt(lines, at)
		if content != "" && strings.ContainsAny(content[:1], "RES") && banner.MatchString(content) {
			at = pastGap(lines, at+1)
		}
	}
	return at
}

// findJobTable takes a table of qstat from its banner or header down.
func findJobTable(p saved.Passage) (saved.Block, bool) {
	at := headerAt(p.Lines)
	if !text.HasPrefixFold(lineAt(p.Lines, at), "Job ID") {
		return saved.Block{}, false
	}
	header, first := "", at
	for range maxWrappedLines {
		header = text.Collapsed(header + " " + lineAt(p.Lines, at))
		at++
		found := slices.IndexFunc(layouts, func(l layout) bool { return l.header.MatchString(header) })
		if found >= 0 {
			end := pastRulers(p.Lines, at)
			block := layouts[found].block(p, end, intactHead(p.Lines[first:end]))
			return block, block.Lines > end
		}
	}
	return findOtherTable(p.Lines, first)
}

// findOtherTable takes a table with other columns, as from Torque's qstat -R or a site's own qstat.
func findOtherTable(lines []string, header int) (saved.Block, bool) {
	names := strings.Fields(strings.ToUpper(lines[header]))
	if !tableHeader.MatchString(lines[header]) || !slices.Contains(names, "S") {
		return saved.Block{}, false
	}
	rows := pastRulers(lines, header+1)
	end := rows
	for otherRow.MatchString(lineAt(lines, end)) {
		end++
	}
	table := strings.Join(lines[header:end], "\n") + "\n"
	return saved.Block{Lines: end, Name: "qstat", Text: table, Read: readSavedTable}, end > rows
}

var otherRow = lazy.Compile(`^\d+(\[\d*\]?)?(\.\S+)?\s.*\s` + stateLetters + `(\s+\S+){0,4}$`)

// intactHead is the header and its ruler if they still show where the columns are, and otherwise empty.
func intactHead(lines []string) string {
	isIntact := len(lines) == 2 && text.IsRuler(lines[1]) && strings.Contains(lineAt(lines, 0), "  ") &&
		indentOf(lines[0]) == 0 && indentOf(lines[1]) == 0
	if !isIntact {
		return ""
	}
	return lines[0] + "\n" + lines[1] + "\n"
}

// pastRulers passes over a ruler, which a mail program may have wrapped.
func pastRulers(lines []string, at int) int {
	for range maxWrappedLines {
		next := pastGap(lines, at)
		if text.IsRuler(lineAt(lines, next)) {
			at = next + 1
		}
	}
	return at
}

// findRows takes rows that have no header. No other table has their cells in that order.
func findRows(p saved.Passage) (saved.Block, bool) {
	for _, l := range layouts {
		cells, _ := l.rowAt(p.Lines, 0)
		if cells == nil || !l.isLong && !isSurelyRow(cells, p.Lines[0]) {
			continue
		}
		block := l.block(p, 0, "")
		block.Name = "rows of " + block.Name
		return block, true
	}
	return saved.Block{}, false
}

// isSurelyRow tells a short row from a numbered sentence, by a server in its id and the look of a table.
func isSurelyRow(cells []string, line string) bool {
	const timeUsed = 3
	isPadded := strings.Contains(strings.TrimSpace(line), "  ")
	hasFigures := strings.Contains(cells[timeUsed], ":") || strings.IndexByte(cells[0], '.') > 1
	isNameOneWord := !strings.Contains(cells[1], " ")
	return ServerOf(cells[0]) != "" && (isPadded || hasFigures && isNameOneWord)
}

// rowAt splits the row that starts at a line, and returns the line below its last. The cells are nil if there is none.
func (l layout) rowAt(lines []string, at int) (cells []string, end int) {
	content := lineAt(lines, at)
	if content == "" || !text.IsDigit(content[0]) {
		return nil, at
	}
	row := ""
	for end = at + 1; end <= at+maxWrappedLines; end++ {
		row = withPlainDashes(text.Collapsed(row + " " + lineAt(lines, end-1)))
		if found := l.row.FindStringSubmatch(row); found != nil && idOrUnknown(found[1]) == found[1] {
			return found[1:], end
		}
		rest := lineAt(lines, end)
		// The padding of a cell may be what did not fit.
		const padding = 12
		if rest == "" || !wouldOverflow(len(lines[end-1])+padding, rest) || looksLikeProse(rest) {
			break
		}
	}
	return nil, at
}

// withPlainDashes puts back each "--" that stands for an empty cell, of which a forum makes one long dash.
func withPlainDashes(row string) string {
	if !strings.Contains(row, "–") && !strings.Contains(row, "—") {
		return row
	}
	words := strings.Split(row, " ")
	for i, word := range words {
		if word == "–" || word == "—" {
			words[i] = "--"
		}
	}
	return strings.Join(words, " ")
}

// block takes the rows from a line down. Without a head that shows their places, a tab is put between cells.
func (l layout) block(p saved.Passage, at int, head string) saved.Block {
	block := saved.Block{Lines: at, Name: l.name, Read: readSavedTable}
	flags, _, _ := commandWords(p.Command, "qstat")
	under := underRows{lines: p.Lines, layout: l, hasComments: strings.Contains(flags, "s")}
	isFiltered := strings.Contains(p.Command, "grep")
	var table strings.Builder
	for {
		start := pastGap(p.Lines, block.Lines)
		cells, end := l.rowAt(p.Lines, start)
		if cells == nil {
			below := p.Lines[block.Lines:]
			damaged := text.DamagedRows(below, func(i int) bool { return under.isRow(under.past(block.Lines + i)) })
			hasHeader := at > 0
			if damaged == 0 || !hasHeader {
				break
			}
			table.WriteString(text.OfLines(below[:damaged]))
			block.Lines = under.past(block.Lines + damaged) // its comment must not go to the job above
			continue
		}
		rowEnd := end
		var hosts, comment string
		hostsEnd := end
		if l.isLong {
			hosts, hostsEnd = under.hosts(end)
			comment, end = under.comment(start, hostsEnd)
		}
		hadComment := comment != ""
		// Why a job waits, under one that is not queued, is of a row that the filter left out.
		isOfAnother := isFiltered && waitComment.MatchString(comment) && cells[slices.Index(l.columns, "S")] != "Q"
		if isOfAnother {
			comment = ""
			for line := pastGap(p.Lines, hostsEnd); line < end; line++ {
				block.Foreign = append(block.Foreign, line)
			}
		}
		isIndented := func(line string) bool { return text.Indent(line) > 1 }
		isAsPrinted := rowEnd == start+1 && indentOf(p.Lines[start]) == 0 && all(p.Lines[rowEnd:end], isIndented) &&
			(comment == "" || comment == lineAt(p.Lines, end-1)) && withPlainDashes(p.Lines[start]) == p.Lines[start]
		if head != "" && isAsPrinted && !isOfAnother {
			table.WriteString(strings.Join(p.Lines[start:end], "\n") + "\n")
		} else {
			table.WriteString(rowUnder(head, cells))
			table.WriteString(pick.If(hosts != "", "   "+hosts+"\n", ""))
			table.WriteString(pick.If(strings.Contains(comment, " "), "   "+comment+"\n", ""))
		}
		for ; l.isLong && under.isMore(start, end); end++ {
			if isFiltered && hadComment && jobComment.MatchString(lineAt(p.Lines, end)) {
				block.Foreign = append(block.Foreign, end) // its row was left out
				continue
			}
			table.WriteString(p.Lines[end] + "\n")
		}
		if hadComment {
			block.Name = "qstat -s"
		}
		if isCutOff(comment) && waitComment.MatchString(comment) {
			block.Whole = wholeJob
		}
		block.Lines = end
	}
	block.Text = cmp.Or(head, strings.Join(l.columns, "\t")+"\n") + table.String()
	return block
}

func all(lines []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return !holds(line) })
}

// rowUnder sets cells under the dashes of a head.
func rowUnder(head string, cells []string) string {
	if head == "" {
		return strings.Join(cells, "\t") + "\n"
	}
	_, ruler, _ := strings.Cut(head, "\n")
	row := ""
	for _, cell := range cells {
		next := strings.Index(ruler[min(len(row), len(ruler)):], " -")
		if row != "" {
			row += strings.Repeat(" ", max(next, 0)+1)
		}
		row += cell
	}
	return row + "\n"
}
