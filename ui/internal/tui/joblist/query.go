package joblist

import (
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

// query is how the user has narrowed, ordered and unfolded a list.
type query struct {
	within   func(*model.Job) bool // the jobs that the list is of; nil for all
	filter   string
	state    *model.State // the only one shown, if set
	sort     listing.Sort
	reversed bool
	open     map[listing.RowKey]bool

	foldingToggled bool // like-named jobs are folded, or not, against the setting
}

func (q *query) narrowed() bool { return q.filter != "" || q.state != nil }

// parsedFilter picks nothing while its text cannot be read.
func (q *query) parsedFilter() listing.Filter {
	filter, _ := listing.ParseFilter(q.filter) // the filter keeps its error
	filter.Fuzzy = true
	filter = filter.Within(q.within)
	if q.state != nil {
		return filter.InState(*q.state)
	}
	return filter
}

// view shares nothing with the query, so it can be used in the background.
func (q *query) view() listing.View {
	return listing.View{Filter: q.parsedFilter(), Sort: q.sort, Reverse: q.reversed, Open: maps.Clone(q.open)}
}

// nextState steps through the states that some job is in, and then back to all.
func (q *query) nextState(index *listing.Index) {
	states := model.States()
	if q.state != nil {
		states = states[q.state.Rank()+1:]
	}
	q.state = nil
	isPresent := func(state model.State) bool { return index != nil && index.Counts[state] > 0 }
	if at := slices.IndexFunc(states, isPresent); at >= 0 {
		q.state = &states[at]
	}
}

func (q *query) nextSort() {
	next := (slices.Index(listing.Sorts, q.sort) + 1) % len(listing.Sorts)
	q.sort = listing.Sorts[next]
	q.reversed = false
}
