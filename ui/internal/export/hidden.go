package export

import (
	"strconv"

	"hpcq/scheduler"
)

var hiddenFields = []Field[scheduler.Hidden]{
	{"cluster", func(h scheduler.Hidden) Value { return text(h.Cluster) }},
	{"what", func(h scheduler.Hidden) Value { return text(string(h.Subject)) }},
	{"certain", func(h scheduler.Hidden) Value { return rawJSON(strconv.AppendBool(nil, h.Doubt == "")) }},
	{"message", func(h scheduler.Hidden) Value { return text(h.String()) }},
}

// HiddenJSON is the value of the key "hidden". It is nil if nothing is hidden, and the key is then left out.
func HiddenJSON(notes []scheduler.Hidden) []byte {
	if len(notes) == 0 {
		return nil
	}
	out := appendBlock([]byte{'['}, hiddenFields, notes, 0)
	return append(out, ']')
}
