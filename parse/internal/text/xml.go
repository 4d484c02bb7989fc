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

// Element is a piece of an XML document.
type Element struct {
	Name     string
	Label    string // its "name" attribute
	Text     string
	Children []*Element
	Parent   *Element
}

// Child is the first child with the name, or nil.
func (e *Element) Child(name string) *Element {
	if e != nil {
		for _, child := range e.Children {
			if child.Name == name {
				return child
			}
		}
	}
	return nil
}

// Get is the text of the first child with the name.
func (e *Element) Get(name string) string {
	if child := e.Child(name); child != nil {
		return child.Text
	}
	return ""
}

// Find returns the descendants with the name, however deep. Vendors wrap the same list in different elements.
func (e *Element) Find(name string) []*Element {
	if e == nil {
		return nil
	}
	var found []*Element
	for _, child := range e.Children {
		if child.Name == name {
			found = append(found, child)
		}
		found = append(found, child.Find(name)...)
	}
	return found
}

// Texts is the text of each element that Find returns.
func (e *Element) Texts(name string) []string {
	var texts []string
	for _, found := range e.Find(name) {
		texts = append(texts, found.Text)
	}
	return texts
}

// ReadXML reads one document and returns its root. It calls closed at the end of every element below the root;
// an element that closed takes is dropped from the tree, so memory holds one record at a time.
func ReadXML(r io.Reader, closed func(*Element) (taken bool, err error)) (*Element, error) {
	// Schedulers print users' control characters raw, and one would void the whole document.
	source := &tokenLimit{r: transform.NewReader(r, runes.Map(xmlRune))}
	decoder := xml.NewDecoder(source)
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var open *Element
	var chars []byte
	var heldBefore []int
	for held := 0; ; {
		token, err := decoder.RawToken()
		if err != nil {
			return open, xmlError(err, source.err, open)
		}
		source.sinceToken = 0
		switch token := token.(type) {
		case xml.StartElement:
			heldBefore = append(heldBefore, held)
			if held++; len(heldBefore) > maxDepth || held > maxElements {
				return nil, &model.LimitError{What: "the XML is nested over 64 deep or has over 2,000,000 elements in one record"}
			}
			open, chars = &Element{Name: token.Name.Local, Parent: open}, chars[:0]
			for _, attr := range token.Attr {
				if attr.Name.Local == "name" {
					open.Label = attr.Value
				}
			}
		case xml.CharData:
			if chars = append(chars, token...); len(chars) > MaxLine {
				return nil, ErrTooLong
			}
		case xml.EndElement:
			if open == nil || open.Name != token.Name.Local {
				return open, fmt.Errorf("the XML is damaged: </%.40s> closes nothing", token.Name.Local)
			}
			open.Text, chars = string(bytes.TrimSpace(chars)), chars[:0]
			if open.Parent == nil {
				return open, nil
			}
			taken, err := closed(open)
			if err != nil {
				return nil, err
			}
			if taken {
				held = heldBefore[len(heldBefore)-1]
			} else {
				open.Parent.Children = append(open.Parent.Children, open)
			}
			open, heldBefore = open.Parent, heldBefore[:len(heldBefore)-1]
		}
	}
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
