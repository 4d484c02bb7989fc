package text

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	ignoredToken tokenKind = iota // a comment or a declaration
	startToken
	endToken
	textToken
)

// token is valid until the next is read.
type token struct {
	kind             tokenKind
	content          []byte // a tag's name, or the text
	label, dominance []byte // a start tag's attributes, as in Element
}

func (t *token) setAttribute(name string, value []byte) {
	switch name {
	case "name":
		t.label = value
	case "dominance":
		t.dominance = value
	}
}

// tokens reads XML with encoding/xml, apart from plain tags and text, which are nearly all that a scheduler prints and
// are taken straight from the buffer. So it is the decoder that judges whatever is unusual or wrong.
type tokens struct {
	current token
	source  *xmlSource
	decoder *xml.Decoder
	// decoding lasts until a tag has ended an element, since before that the decoder may have read ahead.
	decoding bool

	buffered    []byte // what the source had at hand when the decoder last stopped
	taken       int    // how much of that has been read since
	linesUnseen int    // by the decoder
}

func newTokens(r io.Reader) *tokens {
	source := &xmlSource{Reader: bufio.NewReaderSize(r, 64<<10)}
	decoder := xml.NewDecoder(source)
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return &tokens{source: source, decoder: decoder}
}

// next returns io.EOF if the input ends between tokens.
func (t *tokens) next() (*token, error) {
	if !t.decoding {
		if length := readPlain(t.buffered[t.taken:], &t.current); length > 0 {
			t.taken += length
			return &t.current, nil
		}
		t.linesUnseen += bytes.Count(t.buffered[:t.taken], []byte{'\n'})
		_, _ = t.source.Discard(t.taken) // it cannot fail on what is buffered
	}
	err := t.decode()
	t.decoding = t.current.kind != endToken
	t.buffered, _ = t.source.Peek(t.source.Buffered())
	t.taken = 0
	return &t.current, err
}

func (t *tokens) decode() error {
	t.current = token{}
	t.source.sinceToken = 0
	decoded, err := t.decoder.RawToken()
	switch decoded := decoded.(type) {
	case xml.StartElement:
		t.current = token{kind: startToken, content: []byte(decoded.Name.Local)}
		for _, attr := range decoded.Attr {
			t.current.setAttribute(attr.Name.Local, []byte(attr.Value))
		}
	case xml.EndElement:
		t.current = token{kind: endToken, content: []byte(decoded.Name.Local)}
	case xml.CharData:
		t.current = token{kind: textToken, content: decoded}
	}
	return t.explain(err)
}

func (t *tokens) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case t.source.err != nil && !errors.Is(t.source.err, io.EOF):
		return t.source.err
	case errors.Is(err, io.EOF):
		return io.EOF
	case strings.Contains(err.Error(), "unexpected EOF"):
		return ErrCutOff
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		syntax.Line += t.linesUnseen
	}
	return fmt.Errorf("the XML is damaged: %w", err)
}

// xmlSource is what the decoder reads, a byte at a time.
type xmlSource struct {
	*bufio.Reader
	encoded    [utf8.UTFMax]byte
	unread     []byte // of the last character
	sinceToken int
	err        error
}

// ReadByte stops a decoder that would otherwise buffer one endless token.
func (s *xmlSource) ReadByte() (byte, error) {
	if s.sinceToken > MaxLine {
		s.err = ErrTooLong
		return 0, s.err
	}
	if len(s.unread) == 0 {
		r, _, err := s.ReadRune()
		if err != nil {
			s.err = err
			return 0, err
		}
		s.unread = utf8.AppendRune(s.encoded[:0], xmlRune(r))
	}
	next := s.unread[0]
	s.unread = s.unread[1:]
	s.sinceToken++
	return next, nil
}

// xmlRune replaces what would void the whole document, since schedulers print users' control characters raw.
func xmlRune(r rune) rune {
	switch {
	case r < ' ' && r != '\n' && r != '\t' && r != '\r':
		return '␀' + r
	case r == 0xfffe || r == 0xffff:
		return utf8.RuneError
	}
	return r
}
