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

// askFinder has the Finder look at the next lines, which may be known to end where a record does.
func (b *longBlock) askFinder(ahead []string, endWithRecord bool) error {
	w := b.search.window
	shown := slices.Concat(b.head, ahead)
	block := b.find(shown)
	taken := block.Lines - len(b.head)
	b.name = cmp.Or(b.name, block.Name)
	isLastRecord := w.isAll && w.at+len(ahead) == len(w.lines) && ahead[0] == b.opening && !hasWords(b.opening)
	switch {
	case isLastRecord && b.head == nil && block.Name != b.name: // it is cut off, as its reader will say
		b.pass(ahead)
		return io.EOF
	case taken <= 0 || b.head == nil && block.Name != b.name:
		return io.EOF
	case block.Doubt != "" && b.block.Doubt == "":
		return fmt.Errorf("from line %d on: %s", w.current().number, block.Doubt)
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
		b.pass(ahead[:taken])
		return endIf(!goesOn)
	}
	mended, follows := strings.CutPrefix(block.Text, closed(b.find(head).Text))
	if !follows || taken <= 0 {
		return fmt.Errorf("its wrapped lines cannot be put together from line %d on; "+
			"ask for the output as an attachment", w.current().number)
	}
	mended = b.search.textOf(saved.Block{Lines: taken, Text: mended})
	b.search.noteForeign(block.Foreign, len(head), taken)
	b.search.take(taken)
	b.ready.WriteString(mended)
	return endIf(!goesOn)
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
	passage := b.search.passageOf(lines)
	passage.GoesOn = b.head == nil && b.search.taken > 0 && b.block.Whole == ""
	block, ok := b.block.finder.Find(passage)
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
