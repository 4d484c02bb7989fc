package views

import (
	"slices"
	"time"

	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// markBindings is for a roster whose rows can be acted on.
func (r *roster[Row]) markBindings() []part.Binding {
	return []part.Binding{{Action: keys.Mark, Run: r.mark}, {Action: keys.MarkAll, Run: r.markAll}}
}

func (r *roster[Row]) isMarked(row Row) bool { return r.marks[r.kind.NameOf(row)] }

func (r *roster[Row]) clearMarks() { clear(r.marks) }

func (r *roster[Row]) mark(part.State) part.Request {
	row, ok := r.table.Current()
	switch {
	case !ok:
	case r.isMarked(row):
		delete(r.marks, r.kind.NameOf(row))
	default:
		r.marks[r.kind.NameOf(row)] = true
	}
	r.move(1)
	return nil
}

// markAll marks just the rows that are shown or, if they all are marked, none.
func (r *roster[Row]) markAll(part.State) part.Request {
	allMarked := len(r.marked()) == len(r.table.Rows)
	r.clearMarks()
	if allMarked {
		return nil
	}
	for _, row := range r.table.Rows {
		r.marks[r.kind.NameOf(row)] = true
	}
	return nil
}

// marked leaves out the marks that a filter hides.
func (r *roster[Row]) marked() []Row {
	return slices.DeleteFunc(slices.Clone(r.table.Rows), func(row Row) bool { return !r.isMarked(row) })
}

// selection is the rows that an action is for: the marked ones that are shown or, with no marks, the current one.
// Whoever acts on it calls clearMarks once the user has agreed.
func (r *roster[Row]) selection() []Row {
	if row, ok := r.table.Current(); ok && len(r.marks) == 0 {
		return []Row{row}
	}
	return r.marked()
}

// unsafeToAct is for part.Guarded.
func (r *roster[Row]) unsafeToAct(s part.State) string {
	switch {
	case len(r.marks) == 0 && s.Now.Sub(r.slipped) < time.Second:
		return "the " + r.kind.Noun + " under the cursor has just changed; nothing was done"
	case len(r.marks) > 0 && len(r.marked()) == 0:
		return "no marked " + r.kind.Noun + " is shown; nothing was done"
	}
	return ""
}
