package joblist

import (
	"slices"

	"hpcq/ui/internal/listing"
)

// marks is the rows that the next action applies to.
type marks map[listing.RowKey]bool

func (m marks) toggle(row listing.Row) {
	if m[row.Key()] {
		delete(m, row.Key())
	} else {
		m[row.Key()] = true
	}
}

// toggleAll marks just these rows or, if they all are marked, none. The parts of a fold go with their fold.
func (m marks) toggleAll(rows []listing.Row) {
	isUnmarked := func(row listing.Row) bool { return row.Under == nil && !m[row.Key()] }
	someUnmarked := slices.ContainsFunc(rows, isUnmarked)
	clear(m)
	if !someUnmarked {
		return
	}
	for _, row := range rows {
		if row.Under == nil {
			m[row.Key()] = true
		}
	}
}

// among is the marked rows of those that are shown. A mark that a filter hides is not acted on.
func (m marks) among(rows []listing.Row) []listing.Row {
	if len(m) == 0 {
		return nil
	}
	var marked []listing.Row
	for _, row := range rows {
		foldIsMarked := row.Under != nil && m[row.Under.Key]
		if m[row.Key()] && !foldIsMarked {
			marked = append(marked, row)
		}
	}
	return marked
}
