package message

import (
	"strings"

	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

// found is a block that starts at the current line.
type found struct {
	saved.Block
	finder saved.Finder
	// shown is the passage that it was found in, which is made of literal lines or not, less a margin.
	shown     []string
	isLiteral bool
	margin    string
}

// find looks for a block at the current line, with and without its indent.
func (s *search) find() (found, bool) {
	isLiteral := s.window.current().isPlain()
	passage := s.window.passage(isLiteral)
	best, ok := s.ask(passage)
	if margin := marginOf(passage[0]); margin != "" {
		bare, isBlock := s.ask(s.window.withoutMargin(passage, margin))
		if isBlock && (bare.Lines > best.Lines || bare.Lines == best.Lines && !s.isLong(best)) {
			best, ok = bare, true
			best.margin = margin
		}
	}
	best.isLiteral = isLiteral
	if ok {
		return best, true
	}
	return s.findInline(passage[0])
}

// findInline looks between the backticks of a line.
func (s *search) findInline(line string) (found, bool) {
	if !strings.Contains(line, "`") {
		return found{}, false
	}
	pieces := strings.Split(strings.ReplaceAll(line, "```", "`"), "`")
	for i := 1; i+1 < len(pieces); i += 2 {
		if text.Blank(pieces[i]) {
			continue
		}
		if block, ok := s.ask(pieces[i : i+1 : i+1]); ok {
			return block, true
		}
	}
	return found{}, false
}

// ask gives the lines to the first Finder that takes any.
func (s *search) ask(lines []string) (found, bool) {
	passage := s.passageOf(lines)
	for _, finder := range s.Finders {
		block, ok := finder.Find(passage)
		if ok && block.Lines > 0 {
			block.Lines = min(block.Lines, len(lines))
			return found{Block: block, finder: finder, shown: lines}, true
		}
	}
	return found{}, false
}

func (s *search) passageOf(lines []string) saved.Passage {
	return saved.Passage{Lines: lines, Command: s.command, Typed: s.typed}
}
