package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"hpcq/parse/model"
)

const (
	maxDepth    = 64
	maxElements = 2_000_000

	maxSharedNames    = 1024
	longestSharedName = 64
	mostSpareChildren = 256
)

// ReadXML reads one document and returns its root. It calls closed at the end of every element below the root;
// an element that closed takes is dropped from the tree, so memory holds one record at a time.
// It and its descendants are then used again, and only their strings may be kept.
func ReadXML(r io.Reader, closed func(*Element) (taken bool, err error)) (*Element, error) {
	tokens := newTokens(r)
	doc := document{names: map[string]string{}}
	for {
		token, err := tokens.next()
		if err != nil {
			return doc.open, doc.explain(err)
		}
		switch token.kind {
		case startToken:
			err = doc.start(token)
		case textToken:
			err = doc.addText(token.content)
		case endToken:
			element := doc.open
			if element == nil || element.Name != string(token.content) {
				return element, fmt.Errorf("the XML is damaged: </%.40s> closes nothing", token.content)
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
	names      map[string]string
	spare      []*Element
}

func (d *document) start(tag *token) error {
	d.heldBefore = append(d.heldBefore, d.held)
	d.held++
	if len(d.heldBefore) > maxDepth || d.held > maxElements {
		return &model.LimitError{What: "the XML is nested over 64 deep or has over 2,000,000 elements in one record"}
	}
	element := d.newElement()
	element.Name = d.shared(tag.content)
	element.Label = string(tag.label)
	element.Kind = string(tag.dominance)
	element.Parent = d.open
	d.open = element
	d.text = d.text[:0]
	return nil
}

// shared spares each element a copy of its name.
func (d *document) shared(name []byte) string {
	known, isKnown := d.names[string(name)]
	if isKnown {
		return known
	}
	known = string(name)
	if len(d.names) < maxSharedNames && len(name) <= longestSharedName {
		d.names[known] = known
	}
	return known
}

func (d *document) newElement() *Element {
	if len(d.spare) == 0 {
		return &Element{}
	}
	element := d.spare[len(d.spare)-1]
	d.spare = d.spare[:len(d.spare)-1]
	return element
}

// recycle keeps the elements of a record for the next, in the order in which that is likely to need them.
func (d *document) recycle(element *Element) {
	for _, child := range slices.Backward(element.Children) {
		if child.Parent == element { // one that a caller has moved here may be in the tree twice
			d.recycle(child)
		}
	}
	if cap(element.Children) <= mostSpareChildren {
		*element = Element{Children: element.Children[:0]}
		d.spare = append(d.spare, element)
	}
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
	d.open = element.Parent
	if taken {
		d.held = d.heldBefore[last]
		d.recycle(element)
	} else {
		element.Parent.Children = append(element.Parent.Children, element)
	}
	d.heldBefore = d.heldBefore[:last]
	return nil
}

// ErrNoXML means that the input ended before any XML element began.
var ErrNoXML = errors.New("the output holds no XML")

func (d *document) explain(err error) error {
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case d.open == nil:
		return ErrNoXML
	}
	return ErrCutOff
}
