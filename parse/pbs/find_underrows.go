package pbs

import (
	"strings"

	"hpcq/internal/lazy"
)

// underRows reads what qstat -n and -s put under each row.
type underRows struct {
	lines       []string
	layout      layout
	hasComments bool
}

var hostList = lazy.Compile(`^\+?[\w.-]+/\d[\w.*/+,-]*$|^[\w.-]+(\+[\w.-]+)+\+?$`)

// hosts takes a job's hosts, which may fill several lines, and returns the line below them.
func (u *underRows) hosts(at int) (list string, end int) {
	var lines []string
	for ; hostList.MatchString(lineAt(u.lines, at)); at++ {
		lines = append(lines, strings.Trim(lineAt(u.lines, at), "+"))
	}
	// These stand for no hosts, and no comment.
	for limit := at + 2; at < limit && withPlainDashes(lineAt(u.lines, at)) == "--"; {
		at++
	}
	return strings.Join(lines, "+"), at
}

// comment takes words that are not the scheduler's own only where their place shows them to be a comment.
func (u *underRows) comment(row, at int) (string, int) {
	if next := pastGap(u.lines, at); jobComment.MatchString(lineAt(u.lines, next)) {
		at = next
	}
	content := lineAt(u.lines, at)
	if next, _ := u.layout.rowAt(u.lines, at); content == "" || next != nil {
		return "", at
	}
	isIndented := indentOf(u.lines[at])-indentOf(u.lines[row]) == commentIndent
	isAmidRows := u.isRow(at + 1)
	if !jobComment.MatchString(content) && (!isIndented || !isAmidRows && (!u.hasComments || looksLikeProse(content))) {
		return "", at
	}
	u.hasComments = true
	comment, end := withRest(content, u.lines, at)
	rest := lineAt(u.lines, end)
	isBrokenOff := end == at+1 && rest != "" && wouldOverflow(len(u.lines[at]), rest) && !looksLikeProse(rest)
	if isBrokenOff && !jobComment.MatchString(rest) && !isCutOff(comment) && !u.isRow(end) && u.isRow(end+1) {
		return comment + " " + rest, end + 1
	}
	return comment, end
}

const commentIndent = 3

// isMore reports whether a line is of a row that is not shown, as when a long table is shown a piece at a time.
func (u *underRows) isMore(row, at int) bool {
	content := lineAt(u.lines, at)
	if content == "" || indentOf(u.lines[at])-indentOf(u.lines[row]) != commentIndent || u.isRow(at) {
		return false
	}
	return jobComment.MatchString(content) || content == "--" || hostList.MatchString(content) || u.isRow(at+1)
}

// past is the line below the hosts and the comment that start at a line, if any do.
func (u *underRows) past(at int) int {
	for u.layout.isLong && lineAt(u.lines, at) != "" && indentOf(u.lines[at]) == commentIndent && !u.isRow(at) {
		at++
	}
	return at
}

func (u *underRows) isRow(at int) bool {
	cells, _ := u.layout.rowAt(u.lines, at)
	return cells != nil
}
