package message

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"hpcq/parse/internal/saved"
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
	ready         strings.Reader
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
		var more string
		more, b.err = b.next()
		b.ready.Reset(more)
	}
	return b.ready.Read(p)
}

// next returns more of the block's text, with io.EOF if that is the last.
func (b *longBlock) next() (string, error) {
	w := b.search.window
	if !w.fill() {
		return "", io.EOF
	}
	if first, _ := strings.CutPrefix(b.forms()[w.at], b.block.margin); b.opens(first) {
		b.head = nil
	}
	ahead := b.ahead()
	switch {
	case len(ahead) == 0:
		return "", io.EOF
	case b.document != nil:
		lines, ends := b.document.extent(ahead, w.lines[w.at:])
		return b.pass(ahead[:lines]), endIf(ends)
	case slices.ContainsFunc(w.lines[w.at:w.at+len(ahead)], func(l line) bool { return l.goesOn }):
		return "", text.ErrTooLong
	}
	records := b.lastOpening(ahead)
	known := b.knownLines(ahead)
	if b.head == nil {
		known = b.lastOpening(ahead[:known+1])
	}
	switch {
	case known > 0:
		return b.pass(ahead[:b.upToOpening(ahead, known)]), nil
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
	if b.head != nil {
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

// askFinder has the Finder look at the next lines, which may be known to end where a record does.
func (b *longBlock) askFinder(ahead []string, endWithRecord bool) (string, error) {
	w := b.search.window
	shown := slices.Concat(b.head, ahead)
	block := b.find(shown)
	taken := block.Lines - len(b.head)
	b.name = cmp.Or(b.name, block.Name)
	switch {
	case taken <= 0 || b.head == nil && block.Name != b.name:
		return "", io.EOF
	case block.Doubt != "" && b.block.Doubt == "":
		return "", fmt.Errorf("from line %d on: %s", w.current().number, block.Doubt)
	}
	ends, isAll := endsWithLines(block.Text, ahead[:taken])
	isAsItCame := block.Doubt != "" || isAll || ends && b.head != nil
	if isAsItCame {
		b.learn(ahead[:taken])
	}
	hasMore := len(ahead) == b.step() || w.at+len(ahead) == len(w.lines) && !w.isAll
	goesOn := hasMore && taken+slack >= len(ahead)
	head := b.head
	switch {
	case endWithRecord:
		goesOn = !slices.ContainsFunc(ahead[taken:], hasWords)
	case goesOn:
		whole := block
		block = b.upToBreak(shown[:max(len(head)+1, block.Lines-slack)], whole)
		taken = block.Lines - len(head)
		if head == nil {
			start := b.upToBreak(shown[:min(headLines, block.Lines)], whole)
			b.head = slices.Clone(shown[:max(1, start.Lines)])
		}
	}
	if endWithRecord && goesOn {
		taken = len(ahead)
	}
	if isAsItCame && taken > 0 {
		return b.pass(ahead[:taken]), endIf(!goesOn)
	}
	mended, follows := strings.CutPrefix(block.Text, closed(b.find(head).Text))
	if !follows || taken <= 0 {
		return "", fmt.Errorf("its wrapped lines cannot be put together from line %d on; "+
			"ask for the output as an attachment", w.current().number)
	}
	mended = b.search.textOf(saved.Block{Lines: taken, Text: mended})
	b.search.take(taken)
	return mended, endIf(!goesOn)
}

// closed is the text with one line end after its last line, if it has any.
func closed(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimRight(text, "\n") + "\n"
}

// hasWords is false for a blank line, and for a rule.
func hasWords(line string) bool { return strings.Trim(line, " \t=-") != "" }

// find is the block at the start of the lines, which takes none if there is none.
func (b *longBlock) find(lines []string) saved.Block {
	if len(lines) == 0 {
		return saved.Block{}
	}
	block, ok := b.block.finder.Find(b.search.passageOf(lines))
	if !ok {
		return saved.Block{}
	}
	block.Lines = min(block.Lines, len(lines))
	return block
}

// upToBreak is the block of as many of the lines as end where a line of the whole one's text does.
func (b *longBlock) upToBreak(lines []string, whole saved.Block) saved.Block {
	for end := len(lines); end > max(0, len(lines)-headLines); end-- {
		if part := b.find(lines[:end]); part.Lines > 0 && strings.HasPrefix(whole.Text, closed(part.Text)) {
			return part
		}
	}
	return saved.Block{}
}

// endsWithLines reports whether the text ends in the lines, and whether that is all of it. Blank lines, spaces at
// their ends and rules that it has dropped or redrawn make no difference; a rule that it has gained does.
func endsWithLines(whole string, lines []string) (ends, isAll bool) {
	inText := slices.DeleteFunc(strings.Split(whole, "\n"), text.Blank)
	for _, l := range slices.Backward(lines) {
		last := len(inText) - 1
		switch {
		case text.Blank(l):
		case last >= 0 && strings.TrimRight(inText[last], " \t") == strings.TrimRight(l, " \t"),
			last >= 0 && !hasWords(inText[last]) && !hasWords(l):
			inText = inText[:last]
		case hasWords(l):
			return false, false
		}
	}
	return true, len(inText) == 0
}

func (b *longBlock) learn(lines []string) {
	for _, l := range lines {
		if len(b.shapes) < maxShapes {
			b.shapes[shapeOf(l)] = true
		}
	}
}

// pass moves past the lines, and returns their text.
func (b *longBlock) pass(lines []string) string {
	w := b.search.window
	var passed strings.Builder
	passed.Grow(w.weightOf(len(lines)))
	for i, l := range lines {
		passed.WriteString(l)
		if source := &w.lines[w.at+i]; !source.goesOn && !source.unterminated {
			passed.WriteByte('\n')
		}
	}
	b.search.take(len(lines))
	return passed.String()
}

// opensAlike reports whether two lines start with the same few letters at the same indent, as two records do.
func opensAlike(a, b string) bool {
	const letters = 5
	length := text.Indent(b) + letters
	return len(b) >= length && strings.HasPrefix(a, b[:length])
}
