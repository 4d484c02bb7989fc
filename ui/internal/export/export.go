// Package export writes listings as JSON and CSV. One table of fields serves both, and the docs are checked against it.
package export

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"hpcq/parse/model"
)

type kind uint8

const (
	null kind = iota
	textual
	literal // JSON, which is written as it is
	whole
	instant
	listed
)

// Value is one field of one record. The zero Value is null.
type Value struct {
	kind  kind
	text  string
	whole int64
	items []string
}

// Field is one key of a JSON record, or one column of a CSV file.
type Field[T any] struct {
	Name  string
	Value func(T) Value
}

func text(s string) Value {
	if s == "" {
		return Value{}
	}
	return Value{kind: textual, text: s}
}

func number[T ~int | ~int64](n model.Opt[T]) Value {
	if !n.Known() {
		return Value{}
	}
	return Value{kind: whole, whole: int64(n.Or(0))}
}

func count(n int) Value { return number(model.Some(n)) }

func fraction(f *float64) Value {
	if f == nil {
		return Value{}
	}
	return Value{kind: literal, text: strconv.FormatFloat(*f, 'f', -1, 32)}
}

func seconds(d model.Opt[time.Duration]) Value {
	if !d.Known() {
		return Value{}
	}
	return count(int(d.Or(0) / time.Second))
}

func moment(t model.Time) Value {
	if !t.Known() {
		return Value{}
	}
	return Value{kind: instant, whole: int64(t)}
}

func list(items []string) Value { return Value{kind: listed, items: items} }

func appendString(out []byte, s string) []byte {
	for i := range len(s) {
		if s[i] >= ' ' && s[i] <= '~' && s[i] != '"' && s[i] != '\\' {
			continue
		}
		quoted, _ := json.Marshal(s) // a string always marshals
		for _, r := range string(quoted) {
			// JSON allows these controls as they are, and a terminal would obey them.
			if r >= 0x7f && r <= 0xffff && model.Printable(string(r)) != string(r) {
				out = fmt.Appendf(out, `\u%04x`, r)
			} else {
				out = append(out, string(r)...)
			}
		}
		return out
	}
	return append(append(append(out, '"'), s...), '"')
}

func (v Value) appendJSON(out []byte) []byte {
	switch v.kind {
	case textual:
		return appendString(out, v.text)
	case literal:
		return append(out, v.text...)
	case whole:
		return strconv.AppendInt(out, v.whole, 10)
	case instant:
		return append(time.Unix(v.whole, 0).UTC().AppendFormat(append(out, '"'), time.RFC3339), '"')
	case listed:
		out = append(out, '[')
		for i, item := range v.items {
			if i > 0 {
				out = append(out, ", "...)
			}
			out = appendString(out, item)
		}
		return append(out, ']')
	}
	return append(out, "null"...)
}

// Object appends one record as a JSON object.
func Object[T any](out []byte, fields []Field[T], record T) []byte {
	out = append(out, '{')
	for i, field := range fields {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = append(append(append(out, '"'), field.Name...), `": `...)
		out = field.Value(record).appendJSON(out)
	}
	return append(out, '}')
}

// Failure is an entry of "errors".
type Failure struct{ Cluster, Message string }

var failureFields = []Field[Failure]{
	{"cluster", func(f Failure) Value { return text(f.Cluster) }},
	{"message", func(f Failure) Value { return text(f.Message) }},
}

// JSON writes {"name": [records], "errors": [failures]}, a record on each line.
func JSON[T any](w io.Writer, name string, fields []Field[T], records []T, failures []Failure) error {
	out := bufio.NewWriterSize(w, 64<<10) // it keeps the first error for Flush
	_, _ = out.WriteString(`{"` + name + `": `)
	array(out, fields, records)
	_, _ = out.WriteString(",\n \"errors\": ")
	array(out, failureFields, failures)
	_, _ = out.WriteString("}\n")
	return out.Flush()
}

func array[T any](out *bufio.Writer, fields []Field[T], records []T) {
	_ = out.WriteByte('[')
	// Nothing else is left to do by now, so a few cores encode a block each.
	const block = 1000
	encoded := make([][]byte, min(runtime.GOMAXPROCS(0), 4))
	for first := 0; first < len(records); first += block * len(encoded) {
		var group sync.WaitGroup
		for core := range encoded {
			group.Go(func() {
				text := encoded[core][:0]
				for i := first + core*block; i < min(len(records), first+(core+1)*block); i++ {
					if i > 0 {
						text = append(text, ',')
					}
					text = Object(append(text, "\n  "...), fields, records[i])
				}
				encoded[core] = text
			})
		}
		group.Wait()
		for _, text := range encoded {
			_, _ = out.Write(text)
		}
	}
	_ = out.WriteByte(']')
}

// cell keeps text from being run as a formula by a spreadsheet.
func (v Value) cell() string {
	if v.kind == literal || v.kind == whole || v.kind == instant {
		return strings.Trim(string(v.appendJSON(nil)), `"`)
	}
	cell := model.Printable(v.text + strings.Join(v.items, " "))
	if trimmed := strings.TrimSpace(cell); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + cell
	}
	return cell
}

// CSV writes a header and a line for each record.
func CSV[T any](w io.Writer, fields []Field[T], records []T) error {
	out, line := csv.NewWriter(w), make([]string, len(fields))
	_ = out.Write(Names(fields)) // it keeps the first error for Error
	for _, record := range records {
		for i, field := range fields {
			line[i] = field.Value(record).cell()
		}
		_ = out.Write(line)
	}
	out.Flush()
	return out.Error()
}

// Names lists the fields' names.
func Names[T any](fields []Field[T]) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}
