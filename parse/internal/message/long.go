package message

import (
	"io"
	"strings"
)

// slack is how near to the window's end a block may stop and still go on beyond it.
const slack = 8

// isLong reports whether the block may go on beyond the window.
func (s *search) isLong(block found) bool {
	return !s.window.isAll && s.window.at+block.Lines+slack >= len(s.window.lines)
}

// longBlock streams a block that is longer than the window.
type longBlock struct {
	search *search
	block  found
	first  line
	ready  strings.Reader
}

func (s *search) stream(block found) io.Reader {
	return &longBlock{search: s, block: block, first: *s.window.current()}
}

func (b *longBlock) Read(p []byte) (int, error) {
	w := b.search.window
	for b.ready.Len() == 0 {
		if !w.fill() || w.current().role != content {
			return 0, io.EOF
		}
		next := w.current()
		shown := next.text
		if b.block.isLiteral {
			shown = next.literal
		}
		if !next.goesOn && !next.unterminated {
			shown += "\n"
		}
		b.ready.Reset(strings.TrimPrefix(shown, b.block.margin))
		b.search.take(1)
	}
	return b.ready.Read(p)
}
