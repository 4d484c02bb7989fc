package listing

import (
	"slices"
	"strings"

	"hpcq/ui/internal/theme"
)

// MarkMatches has the columns of ids and names mark the letters that the filter's words found.
func MarkMatches(columns []Column[Row], filter *Filter) []Column[Row] {
	if filter == nil || len(filter.words) == 0 {
		return columns
	}
	columns = slices.Clone(columns)
	for i := range columns {
		switch columns[i].key {
		case idKey:
			columns[i].Style = func(th theme.Theme, id string) string { return th.Matched(id, filter.foundInID(id)) }
		case nameKey:
			columns[i].Style = func(th theme.Theme, name string) string {
				return th.Matched(name, filter.foundInName(name))
			}
		}
	}
	return columns
}

// foundInID tells for each byte whether a word found it.
func (f *Filter) foundInID(id string) []bool {
	found := make([]bool, len(id))
	for _, w := range f.words {
		if w.mayBeInID && idHolds(id, w.lower) {
			findWhole(found, id, w.lower)
		}
	}
	return found
}

// foundInName tells the same of a name as it is shown. What was cut from it cannot be marked.
func (f *Filter) foundInName(name string) []bool {
	found := make([]bool, len(name))
	for _, w := range f.words {
		if f.Fuzzy && w.mayBeFuzzy {
			findInOrder(found, name, w.lower)
		} else {
			findWhole(found, name, w.lower)
		}
	}
	return found
}

func findWhole(found []bool, text, lower string) {
	for at := range text {
		if end := at + len(lower); end <= len(text) && strings.EqualFold(text[at:end], lower) {
			copy(found[at:], slices.Repeat([]bool{true}, len(lower)))
			return
		}
	}
}

func findInOrder(found []bool, text, lower string) {
	for at := 0; at < len(text) && lower != ""; at++ {
		if lowerASCII(text[at]) == lower[0] {
			found[at] = true
			lower = lower[1:]
		}
	}
}
