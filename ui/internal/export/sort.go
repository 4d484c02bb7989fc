package export

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Sort orders records by a field: text from A to Z, and amounts and times from the largest, with the unknown last.
// Ties keep their order.
func Sort[T any](records []T, by Field[T]) {
	values, order := make([]Value, len(records)), make([]int, len(records))
	for i, record := range records {
		values[i], order[i] = by.Value(record), i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(values[a].compare(values[b]), a-b) })
	unsorted := slices.Clone(records)
	for i, from := range order {
		records[i] = unsorted[from]
	}
}

func (v Value) compare(other Value) int {
	switch {
	case v.kind != other.kind:
		return cmp.Compare(other.kind, v.kind) // one is null, the lowest kind
	case v.kind == textKind:
		return compareText(v.text, other.text)
	case v.kind == listKind:
		return slices.CompareFunc(v.items, other.items, compareText)
	}
	return cmp.Compare(other.amount(), v.amount())
}

func (v Value) amount() float64 {
	if v.kind == rawJSONKind {
		fraction, _ := strconv.ParseFloat(v.text, 64) // anything else is a tie
		return fraction
	}
	return float64(v.integer)
}

// compareText puts cn2 before cn10.
func compareText(a, b string) int {
	const digits = "0123456789"
	stemA, stemB := strings.TrimRight(a, digits), strings.TrimRight(b, digits)
	return cmp.Or(
		strings.Compare(strings.ToLower(stemA), strings.ToLower(stemB)),
		cmp.Compare(len(a), len(b)),
		strings.Compare(a, b),
	)
}

// AnyHas reports whether some record has a value in the field to be sorted by.
func AnyHas[T any](records []T, field Field[T]) bool {
	return slices.ContainsFunc(records, func(record T) bool {
		value := field.Value(record)
		return value.kind != nullKind && (value.kind != listKind || len(value.items) > 0)
	})
}
