package parse

import (
	"bytes"

	"golang.org/x/text/transform"
)

// unpaste undoes what a web page or a terminal adds to copied output: no-break spaces and colour codes.
// It works on bytes, since tables are aligned by bytes and may hold half a character.
type unpaste struct{ transform.NopResetter }

const maxColourCode = 32

func (unpaste) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		switch b := rest[0]; {
		case written == len(dst):
			return written, read, transform.ErrShortDst
		case b != 0xc2 && b != 0x1b:
		case len(rest) < maxColourCode && !atEOF:
			return written, read, transform.ErrShortSrc
		case bytes.HasPrefix(rest, []byte("\u00a0")):
			dst[written], written, read = ' ', written+1, read+2
			continue
		case bytes.HasPrefix(rest, []byte("\x1b[")):
			if end := bytes.TrimLeft(rest[2:min(len(rest), maxColourCode)], "0123456789;"); len(end) > 0 && (end[0] == 'm' || end[0] == 'K') {
				read += min(len(rest), maxColourCode) - len(end) + 1
				continue
			}
		}
		dst[written], written, read = rest[0], written+1, read+1
	}
	return written, read, nil
}
