package message

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
)

const (
	// recordStep is about how many lines of records are shown at a time.
	recordStep = 256
	// The first headLines of a table are shown again above each rowStep more.
	headLines, rowStep = 24, 64
	// slack is how near to the end of what it was shown a table may stop, and still go on beyond it.
	slack     = 8
	maxShapes = 1 << 16
)

// isLong reports whether the block may go on beyond the window.
func (s *search) isLong(block found) bool {
	return !s.window.isAll && s.window.at+block.Lines+recordStep >= len(s.window.lines)
}

// longBlock streams a block that is longer than the window. Its Finder still says where it ends: it is shown a few
// whole records at a time, or a table's head and a few more rows. It is not asked about a line that has the shape of
// one that it took unchanged, so that clean output is gone through once.
type longBlock struct {
	search *search
	block  found
	first  line
	// document is nil unless it is XML or JSON, which says itself where it ends.
	document *document
	// head is the start of the table or record in the midst of which the current line is. It is nil between records.
	head []string
	// opening is the block's first line, and name what its first lines were taken for.
	opening, name string
	shapes        map[shape]bool
	buffer        []string
	ready         bytes.Buffer // the text that has been passed and not yet read
	err           error
}

func (s *search) stream(block found) io.Reader {
	return &longBlock{
		search: s, block: block, first: *s.window.current(), document: documentAt(block.shown),
		opening: block.shown[0], shapes: map[shape]bool{},
	}
}

func (b *longBlock) Read(p []byte) (int, error) {
	for b.ready.Len() == 0 {
		if b.err != nil {
			return 0, b.err
		}
		b.err = b.next()
	}
	return b.ready.Read(p)
}

// next makes more of the block's text ready, and returns io.EOF if that is the last.
func (b *longBlock) next() error {
	w := b.search.window
	if !w.fill() {
		return io.EOF
	}
	if first, _ := strings.CutPrefix(b.forms()[w.at], b.block.margin); b.opens(first) {
		b.head = nil
	}
	ahead := b.ahead()
	switch {
	case len(ahead) == 0:
		return io.EOF
	case b.document != nil:
		lines, ends := b.document.extent(ahead, w.lines[w.at:])
		b.pass(ahead[:lines])
		return endIf(ends)
	case slices.ContainsFunc(w.lines[w.at:w.at+len(ahead)], func(l line) bool { return l.goesOn }):
		return text.ErrTooLong
	}
	records := b.lastOpening(ahead)
	known := b.knownLines(ahead)
	if b.head == nil {
		known = b.lastOpening(ahead[:known+1])
	}
	switch {
	case known > 0:
		b.pass(ahead[:b.upToOpening(ahead, known)])
		return nil
	case b.head == nil && records > 0:
		return b.askFinder(ahead[:records], true)
	case records > 0:
		return b.askFinder(ahead[:b.upToOpening(ahead, len(ahead))], true)
	}
	return b.askFinder(ahead, false)
}

func endIf(ends bool) error {
	if ends {
		return io.EOF
	}
	return nil
}

// forms is the window's lines in the form in which the block was found.
func (b *longBlock) forms() []string {
	if b.block.isLiteral {
		return b.search.window.literals
	}
	return b.search.window.texts
}

// ahead is the next lines, as far as they are of its passage.
func (b *longBlock) ahead() []string {
	w := b.search.window
	forms := b.forms()
	lines := b.buffer[:0]
	for i := range min(b.step(), len(w.lines)-w.at) {
		bare, hasMargin := strings.CutPrefix(forms[w.at+i], b.block.margin)
		if !w.continues(&b.first, w.at+i) || !hasMargin && b.document == nil && !text.Blank(bare) {
			break
		}
		lines = append(lines, bare)
	}
	b.buffer = lines
	return slices.Clip(lines)
}

// step is how many lines to look at. Between records it reaches the next one, if that is in the window.
func (b *longBlock) step() int {
	switch {
	case b.document != nil:
		return recordStep
	case b.head != nil:
		return rowStep
	}
	opens := func(l string) bool { return b.opens(strings.TrimPrefix(l, b.block.margin)) }
	return max(recordStep, slices.IndexFunc(b.forms()[b.search.window.at+1:], opens)+2)
}

// opens reports whether the line starts a record as the block's first did: with the same letters, or with a name alone.
func (b *longBlock) opens(line string) bool {
	return opensAlike(line, b.opening) || isName(b.opening) && isName(line)
}

func isName(line string) bool {
	return line != "" && kinds[line[0]]&(kindCapital|kindSmall) != 0 &&
		!strings.ContainsAny(strings.TrimRight(line, " "), " :|,")
}

// lastOpening is 0 if no line but the first opens a record.
func (b *longBlock) lastOpening(lines []string) int {
	for i, l := range slices.Backward(lines) {
		if b.opens(l) {
			return i
		}
	}
	return 0
}

// upToOpening lessens a count of lines so that it stops where the present head is no longer theirs.
func (b *longBlock) upToOpening(lines []string, count int) int {
	if at := slices.IndexFunc(lines[:count], b.opens); b.head != nil && at > 0 {
		return at
	}
	return count
}

// knownLines counts the lines of known shapes, but for the last with any text: what follows may be its second half.
func (b *longBlock) knownLines(lines []string) int {
	last := 0
	for i, l := range lines {
		if text.Blank(l) {
			continue
		}
		if !b.shapes[shapeOf(l)] {
			break
		}
		last = i
	}
	return last
}

// pass moves past the lines, and makes their text ready.
func (b *longBlock) pass(lines []string) {
	w := b.search.window
	for i, l := range lines {
		b.ready.WriteString(l)
		if source := &w.lines[w.at+i]; !source.goesOn && !source.unterminated {
			b.ready.WriteByte('\n')
		}
	}
	b.search.take(len(lines))
}

// opensAlike reports whether two lines start with the same few letters at the same indent, as two records do.
func opensAlike(a, b string) bool {
	const letters = 5
	length := text.Indent(b) + letters
	return len(b) >= length && strings.HasPrefix(a, b[:length])
}
