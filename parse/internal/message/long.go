package message

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

const (
	// slack is how near to the end of what it was shown a block may stop, and still go on beyond it.
	slack = 8
	// step is how many new lines of a long block its Finder is shown at a time.
	step = 128
	// A record of up to maxContext lines is shown again from its start. Of a table, headLines are.
	maxContext, headLines = 256, 24
	maxShapes             = 1 << 16
)

// isLong reports whether the block may go on beyond the window.
func (s *search) isLong(block found) bool {
	return !s.window.isAll && s.window.at+block.Lines+slack >= len(s.window.lines)
}

// longBlock streams a block that is longer than the window. Its Finder still says where it ends: it is shown the
// table's head or the record's start, and then the next lines. It is not asked about a line that has the shape of
// one that it took unchanged, so that clean output is gone through once.
type longBlock struct {
	search *search
	block  found
	first  line
	// document is nil unless it is XML or JSON, which says itself where it ends.
	document *document
	context  []string
	isHead   bool // the context is the head of a table, and grows no more
	shapes   map[shape]bool
	ready    strings.Reader
	err      error
}

func (s *search) stream(block found) io.Reader {
	return &longBlock{
		search: s, block: block, first: *s.window.current(), document: documentAt(block.shown),
		shapes: map[shape]bool{},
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
	if known := b.knownLines(ahead); known > 0 {
		return b.pass(ahead[:known]), nil
	}
	return b.askFinder(ahead)
}

func endIf(ends bool) error {
	if ends {
		return io.EOF
	}
	return nil
}

// ahead is the next lines, in the form in which the block was found, as far as they are of its passage.
func (b *longBlock) ahead() []string {
	w := b.search.window
	forms := w.texts
	if b.block.isLiteral {
		forms = w.literals
	}
	lines := make([]string, 0, step)
	for i := w.at; i < len(w.lines) && len(lines) < step; i++ {
		bare, hasMargin := strings.CutPrefix(forms[i], b.block.margin)
		if !w.continues(&b.first, i) || !hasMargin && b.document == nil && !text.Blank(bare) {
			break
		}
		lines = append(lines, bare)
	}
	return lines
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

func (b *longBlock) askFinder(ahead []string) (string, error) {
	w := b.search.window
	shown := slices.Concat(b.context, ahead)
	block := b.find(shown)
	taken := block.Lines - len(b.context)
	if taken <= 0 {
		return "", io.EOF
	}
	mayGoOn := len(ahead) == step || w.at+len(ahead) == len(w.lines) && !w.isAll
	ends := !mayGoOn || taken+slack < len(ahead)
	if block.Doubt != "" && b.block.Doubt == "" {
		return "", fmt.Errorf("from line %d on: %s", w.current().number, block.Doubt)
	}
	if block.Doubt != "" || endsWithLines(block.Text, ahead[:taken]) {
		b.learn(ahead[:taken])
		if !ends {
			taken = max(1, taken-slack)
		}
		return b.pass(ahead[:taken]), endIf(ends)
	}
	if !ends {
		block = b.upToBreak(shown[:max(len(b.context)+1, block.Lines-slack)], block)
		taken = block.Lines - len(b.context)
	}
	mended, follows := strings.CutPrefix(block.Text, b.find(b.context).Text)
	if !follows || taken <= 0 {
		return "", fmt.Errorf("its wrapped lines cannot be put together from line %d on; "+
			"ask for the output as an attachment", w.current().number)
	}
	mended = b.search.textOf(saved.Block{Lines: taken, Text: mended})
	b.pass(ahead[:taken])
	return mended, endIf(ends)
}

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
	if block.Text != "" && !strings.HasSuffix(block.Text, "\n") {
		block.Text += "\n"
	}
	return block
}

// upToBreak is the block of as many of the lines as end where a line of the whole one's text does.
func (b *longBlock) upToBreak(lines []string, whole saved.Block) saved.Block {
	for end := len(lines); end > max(0, len(lines)-headLines); end-- {
		if part := b.find(lines[:end]); part.Lines > 0 && strings.HasPrefix(whole.Text, part.Text) {
			return part
		}
	}
	return saved.Block{}
}

// endsWithLines reports whether the text ends in the lines, apart from blank ones and spaces at their ends.
func endsWithLines(whole string, lines []string) bool {
	for _, l := range slices.Backward(lines) {
		if text.Blank(l) {
			continue
		}
		rest, ends := strings.CutSuffix(strings.TrimRight(whole, " \t\n"), strings.TrimRight(l, " \t"))
		if !ends || rest != "" && !strings.HasSuffix(rest, "\n") {
			return false
		}
		whole = rest
	}
	return true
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
	if b.document == nil {
		b.remember(lines)
	}
	b.search.take(len(lines))
	return passed.String()
}

func (b *longBlock) remember(lines []string) {
	for _, l := range lines {
		if len(b.context) > 0 && opensAlike(l, b.context[0]) {
			b.context = b.context[:0]
			b.isHead = false
		}
		if !b.isHead {
			b.context = append(b.context, l)
		}
	}
	if len(b.context) > maxContext {
		head := b.upToBreak(b.context[:headLines], b.find(b.context))
		b.context = b.context[:max(1, head.Lines)]
		b.isHead = true
	}
}

// opensAlike reports whether two lines start with the same few letters at the same indent, as two records do.
func opensAlike(a, b string) bool {
	const letters = 5
	length := text.Indent(b) + letters
	return len(b) >= length && strings.HasPrefix(a, b[:length])
}
