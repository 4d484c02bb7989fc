package text

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"hpcq/parse/model"
)

const (
	maxDepth    = 64
	maxElements = 2_000_000
)

// ReadXML reads one document and returns its root. It calls closed at the end of every element below the root;
// an element that closed takes is dropped from the tree, so memory holds one record at a time.
func ReadXML(r io.Reader, closed func(*Element) (taken bool, err error)) (*Element, error) {
	// Schedulers print users' control characters raw, and one would void the whole document.
	source := &tokenLimit{r: transform.NewReader(r, runes.Map(xmlRune))}
	decoder := xml.NewDecoder(source)
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var doc document
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return doc.open, xmlError(err, source.err, doc.open)
		}
		source.sinceToken = 0
		switch token := token.(type) {
		case xml.StartElement:
			err = doc.start(token)
		case xml.CharData:
			err = doc.addText(token)
		case xml.EndElement:
			element := doc.open
			if element == nil || element.Name != token.Name.Local {
				return element, fmt.Errorf("the XML is damaged: </%.40s> closes nothing", token.Name.Local)
			}
			element.Text = doc.takeText()
			if element.Parent == nil {
				return element, nil
			}
			err = doc.end(closed)
		}
		if err != nil {
			return nil, err
		}
	}
}

// document is the tree that ReadXML builds.
type document struct {
	open       *Element // the innermost element that has not ended
	text       []byte   // since the last tag
	held       int      // elements in the tree
	heldBefore []int    // for each open element, those in the tree when it started
}

func (d *document) start(tag xml.StartElement) error {
	d.heldBefore = append(d.heldBefore, d.held)
	d.held++
	if len(d.heldBefore) > maxDepth || d.held > maxElements {
		return &model.LimitError{What: "the XML is nested over 64 deep or has over 2,000,000 elements in one record"}
	}
	d.open = &Element{Name: tag.Name.Local, Parent: d.open}
	d.text = d.text[:0]
	for _, attr := range tag.Attr {
		switch attr.Name.Local {
		case "name":
			d.open.Label = attr.Value
		case "dominance":
			d.open.Kind = attr.Value
		}
	}
	return nil
}

func (d *document) addText(chars []byte) error {
	d.text = append(d.text, chars...)
	if len(d.text) > MaxLine {
		return ErrTooLong
	}
	return nil
}

func (d *document) takeText() string {
	trimmed := string(bytes.TrimSpace(d.text))
	d.text = d.text[:0]
	return trimmed
}

// end offers the open element to closed, and keeps it in its parent unless it is taken.
func (d *document) end(closed func(*Element) (taken bool, err error)) error {
	element, last := d.open, len(d.heldBefore)-1
	taken, err := closed(element)
	if err != nil {
		return err
	}
	if taken {
		d.held = d.heldBefore[last]
	} else {
		element.Parent.Children = append(element.Parent.Children, element)
	}
	d.open = element.Parent
	d.heldBefore = d.heldBefore[:last]
	return nil
}

// ErrNoXML means that the input ended before any XML element began.
var ErrNoXML = errors.New("the output holds no XML")

func xmlError(err, readErr error, open *Element) error {
	switch {
	case readErr != nil && !errors.Is(readErr, io.EOF):
		return readErr
	case errors.Is(err, io.EOF) && open == nil:
		return ErrNoXML
	case errors.Is(err, io.EOF) || strings.Contains(err.Error(), "unexpected EOF"):
		return ErrCutOff
	}
	return fmt.Errorf("the XML is damaged: %w", err)
}

func xmlRune(r rune) rune {
	switch {
	case r < ' ' && r != '\n' && r != '\t' && r != '\r':
		return '␀' + r
	case r == 0xfffe || r == 0xffff:
		return '\ufffd'
	}
	return r
}

// tokenLimit stops a decoder that would otherwise buffer one endless token.
type tokenLimit struct {
	r          io.Reader
	sinceToken int
	err        error
}

func (t *tokenLimit) Read(p []byte) (n int, err error) {
	if t.sinceToken > MaxLine {
		t.err = ErrTooLong
		return 0, t.err
	}
	n, t.err = t.r.Read(p)
	t.sinceToken += n
	return n, t.err
}
