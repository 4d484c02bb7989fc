package parse

import (
	"bytes"

	"golang.org/x/text/transform"
)

// unpaste undoes what a web page or a terminal adds to copied output: no-break spaces and colour codes.
// It works on bytes, since tables are aligned by bytes and may hold half a character.
type unpaste struct{ transform.NopResetter }

const (
	noBreakSpace  = "\u00a0"
	codeStart     = "\x1b["
	maxColourCode = 32
)

func (unpaste) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		rest := src[read:]
		if rest[0] == noBreakSpace[0] || rest[0] == codeStart[0] {
			if len(rest) < maxColourCode && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			if bytes.HasPrefix(rest, []byte(noBreakSpace)) {
				dst[written] = ' '
				written++
				read += len(noBreakSpace)
				continue
			}
			if length := colourCodeLength(rest); length > 0 {
				read += length
				continue
			}
		}
		copied := copy(dst[written:], rest[:1+plainLength(rest[1:])])
		written += copied
		read += copied
	}
	return written, read, nil
}

// plainLength is how many bytes at the start surely need no change. It looks only a short way ahead.
func plainLength(input []byte) int {
	const reach = 256
	input = input[:min(len(input), reach)]
	for _, start := range []byte{noBreakSpace[0], codeStart[0]} {
		if at := bytes.IndexByte(input, start); at >= 0 {
			input = input[:at]
		}
	}
	return len(input)
}

// colourCodeLength measures a code at the start that sets a colour or clears the line. It is 0 if there is none.
func colourCodeLength(input []byte) int {
	input = input[:min(len(input), maxColourCode)]
	parameters, isCode := bytes.CutPrefix(input, []byte(codeStart))
	rest := bytes.TrimLeft(parameters, "0123456789;")
	if !isCode || len(rest) == 0 || rest[0] != 'm' && rest[0] != 'K' {
		return 0
	}
	return len(input) - len(rest) + 1
}
