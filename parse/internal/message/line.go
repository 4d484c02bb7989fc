package message

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"hpcq/parse/internal/text"
)

// role is what a line is in a message.
type role uint8

const (
	content role = iota // prose, output or a blank line
	prompt              // its text is the command, if one was typed
	markup              // a fence or a tag, with nothing beside it
)

// line is a line of the message, or one of several that tags make of it.
type line struct {
	number int
	// literal is the line as it came, and text is that without quoting and markup.
	literal, text string
	// emphasised is the text with the bold or the remark that was taken off it, if any was.
	emphasised string
	hasRemark  bool
	// lead is the prose before a fence that opens on the line.
	lead  string
	role  role
	depth int // of quoting
	// stretch changes at each fence, and isMarkedUp says that the line is within one or within tags.
	stretch    int
	isMarkedUp bool
	// afterCut says that a mark of something left out stood above it.
	afterCut bool
	// goesOn is set on each piece but the last of a line longer than text.MaxLine.
	goesOn, unterminated bool
}

// isPlain reports whether nothing around the line says how to read it.
func (l *line) isPlain() bool { return l.depth == 0 && !l.isMarkedUp }

// source gives the lines of a message in turn. It leaves out the marks of cuts.
type source struct {
	input   *bufio.Reader
	batch   string // whole lines that have been taken from the input
	number  int
	inPiece bool // the last line goes on
	marks   marks
	pending []line
	given   int // of the pending lines
	cuts    []int
	isCut   bool // a mark of a cut is the last thing seen
	err     error
}

func newSource(r io.Reader) *source { return &source{input: bufio.NewReaderSize(r, 64<<10)} }

func (s *source) next() (line, bool) {
	for {
		if s.given == len(s.pending) && !s.scan() {
			return line{}, false
		}
		next := s.pending[s.given]
		s.given++
		if next.role == content && isCutMark(next.text) {
			s.cuts = append(s.cuts, next.number)
			s.isCut = true
			continue
		}
		next.afterCut = s.isCut
		s.isCut = false
		return next, true
	}
}

// scan makes pending of the input's next line.
func (s *source) scan() bool {
	raw, goesOn := s.readLine()
	if raw == "" {
		return false
	}
	s.pending, s.given = s.pending[:0], 0
	wasInPiece := s.inPiece
	s.inPiece = goesOn
	if !wasInPiece {
		s.number++
	}
	next := line{number: s.number, goesOn: goesOn, unterminated: !goesOn && !strings.HasSuffix(raw, "\n")}
	if !goesOn {
		raw = strings.TrimRight(raw, "\r\n")
	}
	next.literal = raw
	next.text = raw
	if wasInPiece {
		s.pending = append(s.pending, s.marks.continuing(next))
	} else {
		s.pending = s.marks.takeOff(next, s.pending)
	}
	return true
}

// readLine returns a line with its end, or as much of one as text.MaxLine.
func (s *source) readLine() (raw string, goesOn bool) {
	if s.batch == "" {
		s.batch = s.bufferedLines()
	}
	if end := strings.IndexByte(s.batch, '\n') + 1; end > 0 {
		raw, s.batch = s.batch[:end], s.batch[end:]
		return raw, false
	}
	var long []byte
	for s.err == nil {
		piece, err := s.input.ReadSlice('\n')
		if !errors.Is(err, bufio.ErrBufferFull) {
			s.err = err
			if long != nil {
				piece = append(long, piece...)
			}
			return string(piece), false
		}
		long = append(long, piece...)
		if len(long) > text.MaxLine {
			return string(long), true
		}
	}
	return "", false
}

// bufferedLines takes the whole lines that the input has at hand, in one allocation.
func (s *source) bufferedLines() string {
	buffered, _ := s.input.Peek(s.input.Buffered())
	lines := string(buffered[:bytes.LastIndexByte(buffered, '\n')+1])
	_, _ = s.input.Discard(len(lines))
	return lines
}

// failure is the error that ended the input, if it did not simply end.
func (s *source) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}
