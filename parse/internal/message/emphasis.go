package message

import (
	"slices"
	"strings"
	"unicode/utf8"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

// emphasis takes off what a sender adds to point at a row: a remark after an arrow, and the stars of bold type.
// A job's name may hold either, so it follows where in a table that stands.
type emphasis struct {
	heading string // of the current table, if that has a column of free text
	// isMessage says that someone has spoken, so that it is no clean output.
	isMessage bool
}

var (
	arrow = lazy.Compile(`\s(?:<+[-=]{2,}|<+[–—]|[←⇐⟵⬅◀👈]|(<-\s|<<+(?:\s|$)|<<<))`)
	bold  = lazy.Compile(`(?:^|\s)(\*\*?([^\s*](?:[^*]*[^\s*:])?)\*\*?)(?:\s|$)`)
	// freeValue starts a value that runs to the end of its line, or a line of XML or JSON.
	freeValue = lazy.Compile(`(?i)(?:job_?name|comment|command|workdir|std(?:in|out|err)|submit_?(?:line|arguments)|` +
		`job_args|(?:variable|env)_list|extra) ?[=:]|^\s*[<{"]|\|`)
	// moreCells is what the rest of a row has, and a remark has not.
	moreCells    = lazy.Compile(`\S  +\S.*\S  +\S|\S  +\S  +\S|[|\t]|\d-\d\dT\d\d:|\w=\S+ \w+=`)
	freeHeadings = text.SetOfWords("name jobname comment command reason work_dir workdir submitline")
)

// note is shown each line of content that has no signOfValue, without its emphasis.
func (e *emphasis) note(line string) {
	const longest = 1000
	if len(line) > longest {
		return
	}
	words := strings.Fields(line)
	isSmall := func(word string) bool { return kinds[word[0]] != kindCapital }
	switch {
	case len(words) > 1 && !slices.ContainsFunc(words, isSmall) && !text.ReadsAsProse(line):
		e.heading = ""
		if slices.ContainsFunc(words, isFreeHeading) {
			e.heading = line
		}
	case e.heading == "" && text.Indent(line) == 0:
		e.isMessage = e.isMessage || text.ReadsAsProse(line)
	}
}

func isFreeHeading(word string) bool { return freeHeadings[strings.ToLower(word)] }

// takeOff changes only a line that may be a row.
func (e *emphasis) takeOff(l *line) {
	// PBS wraps a long value on to lines that start with a tab.
	isFold := strings.HasPrefix(l.text, "\t") && !e.isMessage
	isElement := strings.HasPrefix(strings.TrimLeft(l.text, " "), "<")
	if l.goesOn || isFold || isElement || isCutMark(l.text) {
		return
	}
	row, hasRemark := e.withoutRemark(e.withoutBoldRow(l.text))
	row = e.withoutBoldCells(e.withoutBoldRow(row))
	if row == l.text {
		return
	}
	isRow := text.StartsWithDigit(row) || strings.Contains(strings.TrimSpace(row), "  ") || !text.ReadsAsProse(row)
	if !isRow {
		return
	}
	if l.literal == l.text {
		l.literal = row
	}
	l.emphasised, l.text, l.hasRemark = l.text, row, hasRemark
}

func (e *emphasis) withoutRemark(line string) (row string, hasRemark bool) {
	if !mayHoldArrow(line) {
		return line, false
	}
	all := arrow.FindAllStringSubmatchIndex(line, 4)
	for _, at := range all {
		row, remark := strings.TrimRight(line[:at[0]], " \t"), line[at[0]+1:]
		mayBeCode := at[2] >= 0 && (!strings.ContainsAny(row, "0123456789") || strings.ContainsAny(line, `$"`))
		isOwn := freeValue.MatchString(row) || moreCells.MatchString(remark) || e.endsInFreeText(row)
		if len(strings.Fields(row)) > 1 && !mayBeCode && !isOwn {
			return row, true
		}
	}
	return line, false
}

// mayHoldArrow and mayHoldBold spare the patterns the many lines of output that have a "<" or a "*".
func mayHoldArrow(line string) bool {
	for i := range len(line) {
		isShaft := i > 0 && line[i-1] == '<' && strings.IndexByte("<-=", line[i]) >= 0
		if isShaft || line[i] >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

func mayHoldBold(line string) bool {
	for i := range len(line) {
		if line[i] == '*' && (i == 0 || line[i-1] <= ' ') {
			return true
		}
	}
	return false
}

// endsInFreeText reports whether the start of a row may stop within a name.
func (e *emphasis) endsInFreeText(row string) bool {
	headings := strings.Fields(e.heading)
	if len(headings) == 0 || strings.Contains(row, "=") {
		return false
	}
	last := headings[len(headings)-1]
	if isFreeHeading(last) {
		return !e.isMessage
	}
	reachesLast := strings.Contains(strings.TrimSpace(row), "  ") && len(row) > strings.LastIndex(e.heading, last)
	return len(strings.Fields(row)) < len(headings) && !reachesLast && !e.isMessage
}

func (e *emphasis) withoutBoldRow(line string) string {
	row := strings.TrimSpace(line)
	if !strings.HasPrefix(row, "*") {
		return line
	}
	startsWithName := e.heading != "" && isFreeHeading(strings.Fields(e.heading)[0])
	for _, stars := range []string{"**", "*"} {
		inner, opens := strings.CutPrefix(row, stars)
		inner, closes := strings.CutSuffix(inner, stars)
		isOneRun := !strings.HasPrefix(inner, "*") && !strings.Contains(inner, " *")
		if opens && closes && isOneRun && len(strings.Fields(inner)) > 1 && !startsWithName {
			return line[:strings.IndexByte(line, '*')] + inner
		}
	}
	return line
}

func (e *emphasis) withoutBoldCells(row string) string {
	const mostCells = 20
	for from, cells := 0, 0; cells < mostCells && mayHoldBold(row[from:]); cells++ {
		at := bold.FindStringSubmatchIndex(row[from:])
		if at == nil {
			break
		}
		before, cell, after := row[:from+at[2]], row[from+at[4]:from+at[5]], row[from+at[3]:]
		if !freeValue.MatchString(before) && (e.isMessage || !e.mayBeName(len(strings.Fields(before)), row)) {
			row = before + cell + after
		}
		from = len(row) - len(after)
	}
	return row
}

// mayBeName reports whether a row's word, counted from 0, may be in a column of free text.
func (e *emphasis) mayBeName(word int, row string) bool {
	const usualName = 2
	headings := strings.Fields(e.heading)
	if len(headings) == 0 {
		return word == usualName
	}
	spare := len(strings.Fields(row)) - len(headings)
	if reason := strings.LastIndexByte(row, '('); reason > 0 && strings.HasSuffix(strings.TrimRight(row, "* "), ")") {
		spare -= len(strings.Fields(row[reason:])) - 1
	}
	first := min(max(0, word-max(0, spare)), len(headings)-1)
	return slices.ContainsFunc(headings[first:min(word+1, len(headings))], isFreeHeading)
}
