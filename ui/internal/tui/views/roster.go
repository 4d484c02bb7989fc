package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// roster is a table of nodes, queues, users or accounts that is filtered and sorted as the commands do it.
type roster[Row any] struct {
	table  widget.Table[Row]
	kind   listing.Kind[Row]
	orders []export.Field[Row] // that the sort key steps through, after the usual order

	given  []Row // in the usual order
	sorted []Row

	// baseFilter is the one that going back does not drop.
	baseFilter string

	filter   string
	refusal  error // why the filter picks nothing
	order    int   // counts from 1; 0 is the usual one
	reversed bool

	marks map[listing.RowName]bool
	// followsRow keeps the cursor on its row. Until every cluster has answered, it stays at the top.
	followsRow bool
	slipped    time.Time // when the row under the cursor last gave way to another
}

// newRoster can be sorted by those of the fields that are named.
func newRoster[Row any](kind listing.Kind[Row], fields []export.Field[Row], orders ...string) *roster[Row] {
	r := &roster[Row]{kind: kind, marks: map[listing.RowName]bool{}}
	for _, name := range orders {
		r.orders = append(r.orders, fields[slices.Index(export.Names(fields), name)])
	}
	r.table.IsMarked = r.isMarked
	return r
}

// show replaces the rows. isWhole says that no cluster's are still to come.
func (r *roster[Row]) show(s part.State, rows []Row, isWhole bool) {
	before, hadRow := r.table.Current()
	r.given = rows
	r.sort()
	if kept := r.layOut(r.followsRow); hadRow && !kept {
		after, hasRow := r.table.Current()
		if !hasRow || r.kind.NameOf(after) != r.kind.NameOf(before) {
			r.slipped = s.Now
		}
	}
	r.followsRow = r.followsRow || isWhole
}

func (r *roster[Row]) sort() {
	r.sorted = slices.Clone(r.given)
	if r.order > 0 {
		export.Sort(r.sorted, r.orders[r.order-1])
	}
	if r.reversed {
		slices.Reverse(r.sorted)
	}
}

// layOut filters the rows, and reports whether it kept the cursor on its row.
func (r *roster[Row]) layOut(keepRow bool) bool {
	before, hadRow := r.table.Current()
	filter, err := r.kind.ParseFilter(r.filter)
	r.table.Rows, r.refusal = nil, err
	if err == nil {
		r.table.Rows, r.refusal = filter.Apply(r.sorted)
	}
	at := -1
	if hadRow && keepRow {
		name := r.kind.NameOf(before)
		at = slices.IndexFunc(r.table.Rows, func(row Row) bool { return r.kind.NameOf(row) == name })
	}
	if at >= 0 {
		r.table.Cursor.At = at
	}
	r.table.Move(0)
	return at >= 0
}

// rearrange is for when the user has changed the filter or the order.
func (r *roster[Row]) rearrange(keepRow bool) {
	if !r.layOut(keepRow) {
		r.table.Cursor.At = 0
	}
	r.slipped = time.Time{}
}

// isOnChosenRow is false at the top, where the cursor stays to show what now comes first.
func (r *roster[Row]) isOnChosenRow() bool { return r.table.Cursor.At > 0 }

// setFilter keeps the cursor on a row that was found with a filter when that is cleared.
func (r *roster[Row]) setFilter(_ part.State, text string) part.Request {
	r.filter = text
	r.rearrange(text == "" || r.isOnChosenRow())
	return nil
}

func (r *roster[Row]) setOrder(order int, reversed bool) part.Request {
	r.order, r.reversed = order, reversed
	r.sort()
	r.rearrange(r.isOnChosenRow())
	return nil
}

// nextOrder passes over a field that no row has, since its column is not shown.
func (r *roster[Row]) nextOrder() int {
	for order := r.order + 1; order <= len(r.orders); order++ {
		if export.AnyHas(r.given, r.orders[order-1]) {
			return order
		}
	}
	return 0
}

func (r *roster[Row]) move(by int) {
	r.table.Move(by)
	r.followsRow = true
	r.slipped = time.Time{}
}

func (r *roster[Row]) bindings() []part.Binding {
	nextOrder := func(part.State) part.Request { return r.setOrder(r.nextOrder(), false) }
	reverse := func(part.State) part.Request { return r.setOrder(r.order, !r.reversed) }
	return []part.Binding{
		{Action: keys.Filter, Hint: "filter", Run: r.askFilter},
		{Action: keys.Sort, Hint: "sort", Run: nextOrder},
		{Action: keys.Reverse, Run: reverse},
		{Action: keys.Back, Hint: "back", Run: r.back},
	}
}

// back undoes the innermost thing.
func (r *roster[Row]) back(s part.State) part.Request {
	switch {
	case len(r.marks) > 0:
		r.clearMarks()
		return nil
	case r.filter != r.baseFilter:
		return r.setFilter(s, r.baseFilter)
	}
	return part.Back{}
}

func (r *roster[Row]) askFilter(part.State) part.Request {
	before := r.filter
	entry := dialog.NewEntry("/", before)
	entry.Hint = "a name, or " + r.kind.QualifierList() + " (! leaves out)"
	entry.Changed = r.setFilter
	entry.Dismissed = func(s part.State) part.Request { return r.setFilter(s, before) }
	return part.Ask{Dialog: entry}
}

var orderWords = strings.NewReplacer("_bytes", "", "_seconds", "", "_", " ")

// summary says how the rows are narrowed, ordered and marked, if they are.
func (r *roster[Row]) summary() string {
	var filter, order, marks string
	if r.filter != "" {
		count := fmt.Sprintf("%d of %s", len(r.table.Rows), model.Plural(len(r.given), r.kind.Noun))
		filter = "filter " + theme.Cut(model.Printable(r.filter), maxFilterShown) + " · " + count
	}
	if r.order > 0 {
		order = "by " + orderWords.Replace(r.orders[r.order-1].Name)
	}
	if len(r.marks) > 0 {
		shown := len(r.marked())
		marks = fmt.Sprintf("%d marked", shown)
		if hidden := len(r.marks) - shown; hidden > 0 {
			marks += fmt.Sprintf(", and %d not shown", hidden)
		}
	}
	return widget.Join(" · ", filter, widget.Join(", ", order, pick.If(r.reversed, "reversed", "")), marks)
}

// A long list of hosts must leave room for the counts.
const maxFilterShown = 32

// draw shows the text for an empty table only if it is not the filter that has emptied it.
func (r *roster[Row]) draw(f part.Frame, columns []listing.Column[Row], empty string) []string {
	switch {
	case r.refusal != nil:
		empty = "The filter picks nothing: " + model.Printable(r.refusal.Error()) + "."
	case len(r.given) > 0:
		empty = "No " + r.kind.Noun + " matches" + model.Printable(r.kind.ListHint(r.filter, r.given)) + "."
		undoes := pick.If(r.baseFilter == "", "clear the filter", "go back")
		empty += f.Keys.Phrase(" Press %s to "+undoes+".", keys.Back)
	}
	r.table.Summary = r.summary()
	return r.table.Draw(f, columns, empty)
}
