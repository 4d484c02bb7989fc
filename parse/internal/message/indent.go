package message

import (
	"slices"
	"strings"

	"hpcq/parse/internal/text"
)

// marginOf is the white space that starts the line. It is empty if that is too wide to be a margin.
func marginOf(line string) string {
	const widest = 32
	width := len(line) - len(strings.TrimLeft(line, " \t"))
	if width > widest {
		return ""
	}
	return line[:width]
}

// showsMargin reports whether a later line starts flush with the first, and not with a number that happens to.
func showsMargin(lines []string) bool {
	return slices.ContainsFunc(lines[1:min(len(lines), recordStep)], func(l string) bool {
		return l != "" && marginOf(l) == "" && l[0] != ' ' && !text.IsDigit(l[0])
	})
}

// lostIndent is what the first line would start with if it was copied from its first letter on, or a web form
// trimmed it. isSure says that the lines below show as much. It is empty if they are not indented.
func lostIndent(lines []string) (indent string, isSure bool) {
	if marginOf(lines[0]) != "" {
		return "", false
	}
	var below []string
	for _, l := range lines[1:min(len(lines), recordStep)] {
		if text.Blank(l) {
			continue
		}
		if l[0] != ' ' && l[0] != '\t' {
			break
		}
		below = append(below, l)
	}
	if len(below) == 0 {
		return "", false
	}
	if text.IsRuler(below[0]) {
		return marginOf(below[0]), true
	}
	if shift := shiftToAlign(lines[0], below[0]); shift > 0 {
		return strings.Repeat(" ", shift), true
	}
	indent = marginOf(below[0])
	for _, l := range below {
		for !strings.HasPrefix(l, indent) {
			indent = indent[:len(indent)-1]
		}
	}
	opensRecord := func(l string) bool { return opensAlike(l[len(indent):], lines[0]) }
	return indent, slices.ContainsFunc(below, opensRecord)
}

// shiftToAlign is how far to move a header for its words to be flush with most of those of a row. It is 0 if no
// move does that, or if they are so already.
func shiftToAlign(header, row string) int {
	const fewestColumns = 3
	headings, cells := edgesOf(header), edgesOf(row)
	flushAt := func(shift int) int {
		flush := 0
		for _, heading := range headings {
			if slices.ContainsFunc(cells, func(c edges) bool {
				return c.start == heading.start+shift || c.end == heading.end+shift
			}) {
				flush++
			}
		}
		return flush
	}
	if len(headings) < fewestColumns || len(cells) == 0 || strings.Contains(header, "=") {
		return 0
	}
	best, most := 0, flushAt(0)
	for _, shift := range []int{cells[0].end - headings[0].end, cells[0].start} {
		if flush := flushAt(shift); shift > 0 && flush > most && 3*flush > 2*len(headings) {
			best, most = shift, flush
		}
	}
	return best
}

type edges struct{ start, end int }

// edgesOf says where the first words of a line start and end.
func edgesOf(line string) []edges {
	const most = 32
	var words []edges
	at := 0
	for word := range strings.FieldsSeq(line) {
		start := at + strings.Index(line[at:], word)
		at = start + len(word)
		words = append(words, edges{start, at})
		if len(words) == most {
			break
		}
	}
	return words
}
