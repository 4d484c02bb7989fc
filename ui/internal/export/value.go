// Package export writes listings as JSON and CSV.
// One table of fields serves both, and the docs are checked against it.
package export

import (
	"strconv"
	"time"

	"hpcq/parse/model"
)

type kind uint8

const (
	nullKind    kind = iota
	textKind         // in text
	rawJSONKind      // in text, which is written as it is
	integerKind      // in integer
	timeKind         // in integer, as a model.Time
	listKind         // in items
)

// Value is one field of one record. The zero Value is null.
type Value struct {
	kind    kind
	text    string
	integer int64
	items   []string
}

// Field is one key of a JSON record, or one column of a CSV file.
type Field[T any] struct {
	Name  string
	Value func(T) Value
}

// Names lists the fields' names.
func Names[T any](fields []Field[T]) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func text(s string) Value {
	if s == "" {
		return Value{}
	}
	return Value{kind: textKind, text: s}
}

func number[T ~int | ~int64](n model.Opt[T]) Value {
	if !n.Known() {
		return Value{}
	}
	return Value{kind: integerKind, integer: int64(n.Or(0))}
}

func count(n int) Value { return number(model.Some(n)) }

func fraction(f *float64) Value {
	if f == nil {
		return Value{}
	}
	return Value{kind: rawJSONKind, text: strconv.FormatFloat(*f, 'f', -1, 32)}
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
	return Value{kind: timeKind, integer: int64(t)}
}

func list(items []string) Value { return Value{kind: listKind, items: items} }

func rawJSON(encoded []byte) Value { return Value{kind: rawJSONKind, text: string(encoded)} }
