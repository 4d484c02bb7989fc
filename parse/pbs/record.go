package pbs

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// record is a job, node or queue as text, JSON and XML all give it. Nested names are joined by a dot.
type record struct {
	id     string
	fields []model.Field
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

const (
	environment = "Variable_List"
	maxFields   = 10_000
)

func attribute(line string) (field model.Field, ok bool) {
	name, value, ok := strings.Cut(strings.TrimLeft(line, " "), " =")
	for i := range len(name) {
		if c := name[i] | 0x20; (c < 'a' || c > 'z') && name[i]-'0' > 9 && name[i] != '_' && name[i] != '.' && name[i] != '-' {
			return field, false
		}
	}
	return model.Field{Name: name, Value: strings.TrimPrefix(value, " ")}, ok && name != "" && (value == "" || value[0] == ' ')
}

// ending is how the input went on after a record.
type ending uint8

const (
	followed ending = iota // by a blank line or another record
	atEOF
	midLine
)

// readRecords reads "name = value" records. starts picks out the line that begins one, and returns its id.
func readRecords(r io.Reader, starts func(line string) (string, bool), each func(*record, ending) error) error {
	var rec record
	var value []byte // of the last field, once it has run over a line
	closeField := func() {
		if len(value) > 0 {
			rec.fields[len(rec.fields)-1].Value, value = string(value), value[:0]
		}
	}
	var first string
	lines, end := text.NewLines(r), followed
	for lines.Next() {
		line := lines.Text
		if text.Blank(line) || text.IsPrompt(line) {
			if !lines.Unterminated {
				end = followed
			}
			continue
		}
		if first, end = cmp.Or(first, line), atEOF; lines.Unterminated {
			end = midLine
		}
		field, isField := attribute(line)
		last := len(rec.fields) - 1
		if isField && (line[0] == ' ' || last < 0 || rec.fields[last].Name != environment) {
			closeField()
			rec.fields = append(rec.fields, field)
		} else if id, ok := starts(line); ok {
			if closeField(); rec.id != "" {
				if err := each(&rec, followed); err != nil {
					return err
				}
			}
			rec = record{id, rec.fields[:0]}
		} else if last >= 0 {
			if len(value) == 0 {
				value = append(value, rec.fields[last].Value...)
			}
			// A wrapped value goes on after a tab, which a paste may have made spaces. Anything else follows a newline in the value.
			if line[0] != '\t' && line[0] != ' ' {
				value = append(value, '\n')
			}
			value = append(value, strings.TrimLeft(line, "\t ")...)
		}
		if len(value) > text.MaxLine || len(rec.fields) > maxFields {
			return text.ErrTooLong
		}
	}
	switch closeField(); {
	case lines.Err() != nil:
		return lines.Err()
	case rec.id != "":
		return each(&rec, end)
	case first != "":
		return fmt.Errorf("it printed %.60q, which is not what was asked for", first)
	}
	return nil
}

func after(prefix string) func(string) (string, bool) {
	return func(line string) (string, bool) {
		if line = strings.TrimLeft(line, " "); len(line) < len(prefix) || !strings.EqualFold(line[:len(prefix)], prefix) {
			return "", false
		}
		return cmp.Or(strings.TrimSpace(line[len(prefix):]), "?"), true
	}
}

// flatten adds the leaves of an XML element to the record.
func (r *record) flatten(prefix string, e *text.Element) {
	for _, child := range e.Children {
		if len(child.Children) > 0 {
			r.flatten(prefix+child.Name+".", child)
		} else {
			r.fields = append(r.fields, model.Field{Name: prefix + child.Name, Value: child.Text})
		}
	}
}
