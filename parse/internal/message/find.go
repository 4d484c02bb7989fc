package message

import (
	"strings"

	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

// found is a block that starts at the current line. It takes no Lines if there is none.
type found struct {
	saved.Block
	finder saved.Finder
	// shown is the passage that it was found in, which is made of literal lines or not, less a margin.
	shown     []string
	isLiteral bool
	margin    string
}

// find looks for a block at the current line. Of the ways to see its indent, the one that gives the longest wins.
func (s *search) find() (found, bool) {
	passage := s.window.passage()
	best := s.findIndented(passage)
	if indent, isSure := lostIndent(passage); indent != "" && (isSure || best.Lines < len(passage)) {
		first := passage[0]
		passage[0] = indent + first
		mended := s.findIndented(passage)
		if mended.Lines > best.Lines || isSure && mended.Lines == best.Lines && best.Lines > 0 {
			best = mended
		} else {
			passage[0] = first
		}
	}
	if best.Lines == 0 {
		best = s.findInline(passage[0])
	}
	best.isLiteral = s.window.current().isPlain()
	return best, best.Lines > 0
}

// findIndented looks with and without the first line's indent, which may be a margin or a heading's padding.
func (s *search) findIndented(passage []string) found {
	asItIs := s.ask(passage)
	margin := marginOf(passage[0])
	if margin == "" {
		return asItIs
	}
	bare := s.ask(s.window.withoutMargin(passage, margin))
	bare.margin = margin
	// Beyond the window, a row may need the room that only looks like a margin.
	isSafe := bare.Lines > 0 && (!s.isLong(bare) || showsMargin(bare.shown))
	if bare.Lines > asItIs.Lines || bare.Lines == asItIs.Lines && isSafe {
		return bare
	}
	return asItIs
}

// findInline looks between the backticks of a line.
func (s *search) findInline(line string) found {
	if !strings.Contains(line, "`") {
		return found{}
	}
	pieces := strings.Split(strings.ReplaceAll(line, "```", "`"), "`")
	for i := 1; i+1 < len(pieces); i += 2 {
		if text.Blank(pieces[i]) {
			continue
		}
		if block := s.ask(pieces[i : i+1 : i+1]); block.Lines > 0 {
			return block
		}
	}
	return found{}
}

// ask gives the lines to the first Finder that takes any.
func (s *search) ask(lines []string) found {
	passage := s.passageOf(lines)
	passage.FollowsCut = func(line int) bool { return s.window.lines[s.window.at+line].afterCut }
	for _, finder := range s.Finders {
		block, ok := finder.Find(passage)
		if ok && block.Lines > 0 {
			block.Lines = min(block.Lines, len(lines))
			return found{Block: block, finder: finder, shown: lines}
		}
	}
	return found{}
}

func (s *search) passageOf(lines []string) saved.Passage {
	return saved.Passage{Lines: lines, Command: s.command, Typed: s.typed}
}
