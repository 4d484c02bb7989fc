package joblist

import (
	"iter"

	"hpcq/ui/internal/listing"
)

// marks is the rows that the next action applies to. A fold of like-named jobs is marked through its members,
// so a job that joins it later is not.
type marks map[listing.RowKey]bool

// markKeys is the keys by which the row is marked.
func markKeys(row listing.Row) iter.Seq[listing.RowKey] {
	return func(yield func(listing.RowKey) bool) {
		if row.Workflow() == nil {
			yield(row.Key())
			return
		}
		for _, job := range row.Fold.Parts {
			if !yield(listing.Row{Job: job}.Key()) {
				return
			}
		}
	}
}

// hasAny reports whether the row, or some member of it, is marked or is not.
func (m marks) hasAny(row listing.Row, marked bool) bool {
	for key := range markKeys(row) {
		if m[key] == marked {
			return true
		}
	}
	return false
}

func (m marks) add(row listing.Row) {
	for key := range markKeys(row) {
		m[key] = true
	}
}

func (m marks) toggle(row listing.Row) {
	if !m.hasAny(row, true) {
		m.add(row)
		return
	}
	for key := range markKeys(row) {
		delete(m, key)
	}
}

// toggleAll marks just these rows or, if they all are marked, none. The parts of a fold go with their fold.
func (m marks) toggleAll(rows []listing.Row) {
	someUnmarked := false
	for _, row := range rows {
		someUnmarked = someUnmarked || row.Under == nil && m.hasAny(row, false)
	}
	clear(m)
	if !someUnmarked {
		return
	}
	for _, row := range rows {
		if row.Under == nil {
			m.add(row)
		}
	}
}

// among is the marked rows of those that are shown, with each marked member of a workflow's fold as a row under it.
// A mark that a filter hides is not acted on.
func (m marks) among(rows []listing.Row) []listing.Row {
	if len(m) == 0 {
		return nil
	}
	var marked []listing.Row
	for _, row := range rows {
		foldIsMarked := row.Under != nil && m[row.Under.Key]
		switch {
		case row.Workflow() != nil && !row.Fold.Open:
			marked = append(marked, m.among(row.Members())...)
		case m[row.Key()] && !foldIsMarked:
			marked = append(marked, row)
		}
	}
	return marked
}

// findMarkedFolds must follow any new mark or layout. It spares each frame a look at every member.
func (l *List) findMarkedFolds() {
	l.markedFolds = marks{}
	if len(l.marks) == 0 {
		return
	}
	for _, row := range l.rows {
		if row.Workflow() != nil && l.marks.hasAny(row, true) {
			l.markedFolds[row.Key()] = true
		}
	}
}

func (l *List) isMarked(row listing.Row) bool {
	return len(l.marks) > 0 && (l.marks[row.Key()] || l.markedFolds[row.Key()])
}
