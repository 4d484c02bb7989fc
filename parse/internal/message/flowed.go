package message

import (
	"bufio"
	"bytes"
	"errors"
)

// unflowed reads format=flowed text (RFC 3676), in which a line that ends in a space goes on in the next.
type unflowed struct {
	input        *bufio.Reader
	deletesSpace bool
	// isOpen says that the last line goes on, if the next is quoted as deeply.
	isOpen  bool
	depth   int
	inPiece bool // the last line was longer than the buffer
	ready   bytes.Buffer
	err     error
}

func (u *unflowed) Read(p []byte) (int, error) {
	for u.ready.Len() == 0 {
		if u.err != nil {
			return 0, u.err
		}
		u.readLine()
	}
	return u.ready.Read(p)
}

func (u *unflowed) readLine() {
	raw, err := u.input.ReadSlice('\n')
	wasInPiece := u.inPiece
	u.inPiece = errors.Is(err, bufio.ErrBufferFull)
	if !u.inPiece {
		u.err = err
	}
	if wasInPiece {
		u.ready.Write(raw)
		return
	}
	rest := bytes.TrimLeft(raw, ">")
	depth := len(raw) - len(rest)
	rest = bytes.TrimPrefix(rest, []byte(" "))
	if u.isOpen && (depth != u.depth || len(raw) == 0) {
		u.ready.WriteByte('\n')
		u.isOpen = false
	}
	if !u.isOpen && depth > 0 {
		u.ready.Write(raw[:depth])
		u.ready.WriteByte(' ')
	}
	u.depth = depth
	bare := bytes.TrimRight(rest, "\r\n")
	// A row that is padded to its table's width is longer than any line that a mail program breaks.
	const longestBroken = 80
	isShort := len(bare) <= longestBroken || bytes.Count(bytes.TrimSpace(bare), []byte(" ")) == 0
	u.isOpen = err == nil && bytes.HasSuffix(bare, []byte(" ")) && isShort && string(bare) != "-- "
	switch {
	case !u.isOpen:
		u.ready.Write(rest)
	case u.deletesSpace:
		u.ready.Write(bare[:len(bare)-1])
	default:
		u.ready.Write(bare)
	}
}
