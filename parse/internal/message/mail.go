package message

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"iter"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxHeaders = 64 << 10
	maxNesting = 8
	// brokenOff stands where a mail stops making sense. It is the mark of a cut, and is told as one.
	brokenOff = "\n[truncated]\n"
)

// Decoded is the text of a saved mail, or else the input as it is.
type Decoded struct {
	io.Reader
	// IsMail says that there was something to decode, so that the lines are no longer those of the input.
	IsMail bool
	// Close frees what the decoding holds.
	Close func()
}

// Decode undoes MIME, base64, quoted-printable and format=flowed. Attachments follow the body, if they are text.
func Decode(r io.Reader) Decoded {
	input := bufio.NewReaderSize(r, maxHeaders)
	head, err := input.Peek(maxHeaders)
	var all io.Reader = input
	if err != nil && !errors.Is(err, io.EOF) {
		all = io.MultiReader(input, failing{err}) // Peek has taken the error
	}
	start := 0
	if bytes.HasPrefix(head, []byte("From ")) { // the first line of a mailbox
		start = bytes.IndexByte(head, '\n') + 1
	}
	switch {
	case isEncodedMail(head[start:]):
		_, _ = input.Discard(start)
		next, stop := iter.Pull(func(yield func(io.Reader) bool) { textsOfMail(all, 0, yield) })
		return Decoded{Reader: &inTurn{next: next}, IsMail: true, Close: stop}
	case isQuotedPrintable(head):
		return Decoded{Reader: quotedprintable.NewReader(all), IsMail: true, Close: func() {}}
	}
	return Decoded{Reader: all, Close: func() {}}
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

func isEncodedMail(head []byte) bool {
	saved, err := mail.ReadMessage(bytes.NewReader(head))
	if err != nil {
		return false
	}
	kind, parameters, _ := mime.ParseMediaType(saved.Header.Get("Content-Type"))
	coding := strings.ToLower(saved.Header.Get("Content-Transfer-Encoding"))
	return strings.HasPrefix(kind, "multipart/") || strings.EqualFold(parameters["format"], "flowed") ||
		coding == "base64" || coding == "quoted-printable"
}

// isQuotedPrintable picks out a mail's body that was copied without its headers and without being decoded.
func isQuotedPrintable(head []byte) bool {
	const longest, shortestBroken, enough = 76, 72, 3
	signs := 0
	for raw := range bytes.Lines(head[:bytes.LastIndexByte(head, '\n')+1]) {
		l := bytes.TrimRight(raw, "\r\n")
		l, isBroken := bytes.CutSuffix(l, []byte("="))
		if len(l) > longest {
			return false
		}
		if isBroken && len(l) >= shortestBroken {
			signs += enough
		}
		if bytes.HasSuffix(l, []byte(" =3D=3D")) { // a heading of hpcq's own report
			signs++
		}
		for _, after := range bytes.Split(l, []byte("="))[1:] {
			if len(after) < 2 || len(bytes.Trim(after[:2], "0123456789ABCDEF")) > 0 {
				return false
			}
			if bytes.HasPrefix(after, []byte("3D")) && len(after) > 2 && after[2] != ' ' {
				signs++
			}
		}
	}
	return signs >= enough
}

// textsOfMail yields the subject, in which a scheduler's mail says much, and then the texts of the body.
func textsOfMail(r io.Reader, depth int, yield func(io.Reader) bool) bool {
	saved, err := mail.ReadMessage(r)
	if err != nil {
		return yield(strings.NewReader(brokenOff))
	}
	subject := saved.Header.Get("Subject")
	if decoded, err := new(mime.WordDecoder).DecodeHeader(subject); err == nil {
		subject = decoded
	}
	if subject != "" && !yield(strings.NewReader("Subject: "+subject+"\n\n")) {
		return false
	}
	return textsOf(textproto.MIMEHeader(saved.Header), saved.Body, depth, yield)
}

func textsOf(header textproto.MIMEHeader, body io.Reader, depth int, yield func(io.Reader) bool) bool {
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	switch {
	case depth > maxNesting:
		return yield(strings.NewReader(brokenOff))
	case kind == "message/rfc822":
		return textsOfMail(body, depth+1, yield)
	case strings.HasPrefix(kind, "multipart/"):
		parts := multipart.NewReader(body, parameters["boundary"])
		return textsOfParts(parts, kind == "multipart/alternative", depth, yield)
	}
	decoded := bufio.NewReader(transform.NewReader(body, unicode.BOMOverride(decoderOf(parameters["charset"]))))
	start, _ := decoded.Peek(512)
	if bytes.IndexByte(start, 0) >= 0 || strings.HasPrefix(kind, "image/") || kind == "application/pdf" {
		unread := fmt.Sprintf("(an attachment that is no text: %s %s)\n", kind, parameters["name"])
		return yield(strings.NewReader(unread))
	}
	if strings.EqualFold(parameters["format"], "flowed") {
		return yield(&unflowed{input: decoded, deletesSpace: strings.EqualFold(parameters["delsp"], "yes")})
	}
	return yield(decoded)
}

// textsOfParts takes only the first of alternatives, which is the plainest.
func textsOfParts(parts *multipart.Reader, areAlternatives bool, depth int, yield func(io.Reader) bool) bool {
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF { //nolint:errorlint // it wraps io.EOF when the mail is cut off
			return true
		}
		if err != nil {
			return yield(strings.NewReader(brokenOff))
		}
		if !textsOf(part.Header, part, depth+1, yield) || !yield(strings.NewReader("\n\n")) {
			return false
		}
		if areAlternatives {
			return true
		}
	}
}

// decoderOf knows the charsets whose no-break space would otherwise stay. A scheduler's own words are ASCII in all.
func decoderOf(charset string) transform.Transformer {
	switch strings.ToLower(charset) {
	case "iso-8859-1", "windows-1252":
		return charmap.Windows1252.NewDecoder()
	}
	return transform.Nop
}

// inTurn reads texts one after another. One that breaks off fails the reading, since its last line may be cut short.
type inTurn struct {
	next    func() (io.Reader, bool)
	current io.Reader
}

func (t *inTurn) Read(p []byte) (int, error) {
	for {
		if t.current == nil {
			next, ok := t.next()
			if !ok {
				return 0, io.EOF
			}
			t.current = next
		}
		n, err := t.current.Read(p)
		switch {
		case errors.Is(err, io.EOF):
			t.current = nil
		case err != nil:
			return n, fmt.Errorf("the mail is cut off or damaged (%w); save it again, or copy its text", err)
		}
		if n > 0 || err == nil {
			return n, nil
		}
	}
}
