package pbs

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// record is a job, node or queue as text, JSON and XML all give it. Nested names are joined by a dot.
type record struct {
	id     string
	fields []model.Field
	torque bool // it is known to be Torque's
	// partial says that it is from an excerpt, so an attribute that it lacks may have been left out.
	partial bool
}

// get is the first value with the name: a later one could come from a newline in someone's environment.
func (r *record) get(name string) string {
	for i := range r.fields {
		if field := &r.fields[i]; len(field.Name) == len(name) && strings.EqualFold(field.Name, name) {
			return strings.TrimRight(field.Value, " \t")
		}
	}
	return ""
}

// has tells an attribute that is empty from one that is missing.
func (r *record) has(name string) bool {
	return slices.ContainsFunc(r.fields, func(field model.Field) bool {
		return len(field.Name) == len(name) && strings.EqualFold(field.Name, name)
	})
}

const (
	environment = "Variable_List"
	maxFields   = 10_000
)

// attribute reads a line "name = value".
func attribute(line string) (model.Field, bool) {
	name, rest, ok := strings.Cut(strings.TrimLeft(line, " "), " =")
	value, spaced := strings.CutPrefix(rest, " ")
	if !ok || !isAttributeName(name) || !spaced && rest != "" {
		return model.Field{}, false
	}
	return model.Field{Name: name, Value: value}, true
}

func isAttributeName(name string) bool {
	for i := range len(name) {
		c := name[i]
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && !text.IsDigit(c) && c != '_' && c != '.' && c != '-' {
			return false
		}
	}
	return name != ""
}

// ending is how the input went on after a record.
type ending uint8

const (
	followed ending = iota // by a blank line or another record
	atEOF
	midLine
)

// recordStart picks out the line that begins a record, and returns its id.
type recordStart func(line string) (id string, ok bool)

// idAfter starts a record at a line such as "Job Id: 12.srv".
func idAfter(label string) recordStart {
	return func(line string) (string, bool) {
		line = strings.TrimLeft(line, " ")
		if !text.HasPrefixFold(line, label) {
			return "", false
		}
		return cmp.Or(strings.TrimSpace(line[len(label):]), "?"), true
	}
}

// readRecords reads records of "name = value" lines. The record that each is given lasts only for that call.
func readRecords(r io.Reader, starts recordStart, each func(*record, ending) error) error {
	reader := recordReader{starts: starts, each: each}
	lines := text.NewLines(r)
	end := followed
	var firstLine string
	for lines.Next() {
		if text.Blank(lines.Text) || text.IsPrompt(lines.Text) {
			if !lines.Unterminated {
				end = followed
			}
			continue
		}
		firstLine = cmp.Or(firstLine, lines.Text)
		end = atEOF
		if lines.Unterminated {
			end = midLine
		}
		if err := reader.read(lines.Text); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if reader.open.id == "" && firstLine != "" {
		return fmt.Errorf("it printed %.60q, which is not what was asked for", firstLine)
	}
	return reader.closeRecord(end)
}

// recordReader gathers one record at a time.
type recordReader struct {
	starts  recordStart
	each    func(*record, ending) error
	open    record
	wrapped []byte // the value of the last field, once it has run over a line
}

func (r *recordReader) read(line string) error {
	field, isField := attribute(line)
	// A line of the environment that is not indented follows a newline in someone's variable.
	if isField && (line[0] == ' ' || !r.inEnvironment()) {
		r.closeField()
		r.open.fields = append(r.open.fields, field)
	} else if id, ok := r.starts(line); ok {
		if err := r.closeRecord(followed); err != nil {
			return err
		}
		r.open = record{id: id, fields: r.open.fields[:0]}
	} else if len(r.open.fields) > 0 {
		r.continueField(line)
	}
	if len(r.wrapped) > text.MaxLine || len(r.open.fields) > maxFields {
		return text.ErrTooLong
	}
	return nil
}

func (r *recordReader) lastField() *model.Field { return &r.open.fields[len(r.open.fields)-1] }

func (r *recordReader) inEnvironment() bool {
	return len(r.open.fields) > 0 && r.lastField().Name == environment
}

func (r *recordReader) continueField(line string) {
	if len(r.wrapped) == 0 {
		r.wrapped = append(r.wrapped, r.lastField().Value...)
	}
	// A wrapped value goes on after a tab, which a paste may have made spaces.
	// Anything else follows a newline in the value.
	if line[0] != '\t' && line[0] != ' ' {
		r.wrapped = append(r.wrapped, '\n')
	}
	rest, afterTab := strings.CutPrefix(line, "\t")
	if !afterTab {
		rest = strings.TrimLeft(line, "\t ")
	}
	r.wrapped = append(r.wrapped, rest...)
}

func (r *recordReader) closeField() {
	if len(r.wrapped) > 0 {
		r.lastField().Value = string(r.wrapped)
		r.wrapped = r.wrapped[:0]
	}
}

func (r *recordReader) closeRecord(end ending) error {
	r.closeField()
	if r.open.id == "" {
		return nil
	}
	return r.each(&r.open, end)
}
