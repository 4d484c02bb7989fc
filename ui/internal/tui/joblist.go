package tui

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// jobList is a table of jobs: the queue, or the history.
type jobList struct {
	cursor
	table listing.Table[listing.Row]
	index *listing.Index
	rows  []listing.Row

	filter   string
	state    *model.State // the only one shown, if set
	sort     listing.Sort
	reversed bool
	open     map[listing.RowKey]bool
	marks    map[listing.RowKey]bool

	request  int // rises with each layout asked for; only the latest is shown
	abandon  context.CancelFunc
	outdated bool // the rows do not answer the filter yet
	placed   bool // the cursor follows its job. Until every cluster has answered once, it stays at the top
	// slipped is when the job under the cursor last went away, or gave way to another.
	slipped time.Time
}

func newJobList(sort listing.Sort, filter string) jobList {
	return jobList{sort: sort, filter: filter, open: map[listing.RowKey]bool{}, marks: map[listing.RowKey]bool{}, abandon: func() {}}
}

func (l *jobList) current() (listing.Row, bool) {
	if l.at >= len(l.rows) {
		return listing.Row{}, false
	}
	return l.rows[l.at], true
}

func (l *jobList) move(by int) {
	l.cursor.move(by, len(l.rows))
	l.placed, l.slipped = true, time.Time{}
}

// Up to this many jobs are laid out at once, so that no frame ever lags a key.
const maxImmediate = 5000

func (l *jobList) show(a *app, index *listing.Index) tea.Cmd {
	l.index = index
	return l.layOut(a)
}

func (l *jobList) layOut(a *app) tea.Cmd {
	if l.index == nil {
		return nil
	}
	text := l.filter
	if l.state != nil {
		text += " state:" + l.state.String()
	}
	filter, _ := listing.ParseFilter(text) // a qualifier that is still being typed is left out
	filter.Fuzzy = true
	index, view := l.index, listing.View{Filter: filter, Sort: l.sort, Reverse: l.reversed, Open: maps.Clone(l.open)}
	l.abandon()
	if l.request++; len(index.Jobs) <= maxImmediate {
		l.take(index.Rows(a.ctx, view), a)
		return nil
	}
	ctx, cancel := context.WithCancel(a.ctx)
	request := l.request
	l.abandon = cancel
	return func() tea.Msg {
		rows := index.Rows(ctx, view)
		return reply(func(a *app) tea.Cmd {
			if request == l.request {
				l.take(rows, a)
			}
			return nil
		})
	}
}

// take shows new rows, with the cursor on the job that it was on.
func (l *jobList) take(rows []listing.Row, a *app) {
	before, had := l.current()
	asked := l.outdated
	l.rows, l.outdated = rows, false
	l.table.Forget()
	if !l.placed {
		l.at = 0
	} else if at := listing.Find(rows, before); had && at >= 0 {
		l.at = at
	}
	l.cursor.move(0, len(rows))
	l.placed = l.placed || asked || !slices.ContainsFunc(a.snapshots, func(s scheduler.Snapshot) bool { return s.Polled.IsZero() && s.Err == nil })
	if after, has := l.current(); asked {
		l.slipped = time.Time{}
	} else if had && (!has || after.Key() != before.Key() || before.Job.Live() && !after.Job.Live()) {
		l.slipped = a.now()
	}
}

// restart lays the rows out anew from the top, after the user changed what to show.
func (l *jobList) restart(a *app) tea.Cmd {
	l.outdated, l.placed = true, false
	return l.layOut(a)
}

func (l *jobList) setFilter(a *app, text string) tea.Cmd {
	// Clearing a filter keeps the cursor on the job that was found with it.
	if l.filter = text; text == "" && len(l.rows) > 0 {
		l.outdated, l.placed = true, true
		return l.layOut(a)
	}
	return l.restart(a)
}

// nextState steps through the states that some job is in, and then back to all.
func (l *jobList) nextState(a *app) tea.Cmd {
	states := model.States()
	if l.state != nil {
		states = states[l.state.Rank()+1:]
	}
	l.state = nil
	if at := slices.IndexFunc(states, func(s model.State) bool { return l.index != nil && l.index.Counts[s] > 0 }); at >= 0 {
		l.state = &states[at]
	}
	return l.restart(a)
}

func (l *jobList) nextSort(a *app) tea.Cmd {
	l.sort, l.reversed = listing.Sorts[(slices.Index(listing.Sorts, l.sort)+1)%len(listing.Sorts)], false
	return l.restart(a)
}

func (l *jobList) reverse(a *app) tea.Cmd {
	l.reversed = !l.reversed
	return l.restart(a)
}

func (l *jobList) setOpen(a *app, open bool) tea.Cmd {
	row, ok := l.current()
	key, grouped := row.Group()
	if !ok || !grouped {
		return nil
	}
	if open {
		l.open[key] = true
	} else {
		delete(l.open, key)
	}
	l.outdated, l.placed = true, true
	return l.layOut(a)
}

// marked is the marked rows that are shown. A mark that a filter hides is not acted on.
func (l *jobList) marked() []listing.Row {
	var rows []listing.Row
	for i := 0; len(l.marks) > 0 && i < len(l.rows); i++ {
		if row := l.rows[i]; l.marks[row.Key()] && (row.Under == nil || !l.marks[row.Under.Key]) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (a *app) mark() tea.Cmd {
	if row, ok := a.jobs.current(); ok {
		if key := row.Key(); a.jobs.marks[key] {
			delete(a.jobs.marks, key)
		} else {
			a.jobs.marks[key] = true
		}
		a.jobs.move(1)
	}
	return nil
}

func (a *app) markAll() tea.Cmd {
	l := &a.jobs
	if l.outdated {
		return a.warn("the list is still being filtered; try again")
	}
	all := !slices.ContainsFunc(l.rows, func(row listing.Row) bool { return row.Under == nil && !l.marks[row.Key()] })
	clear(l.marks)
	for _, row := range l.rows {
		if !all && row.Under == nil {
			l.marks[row.Key()] = true
		}
	}
	return nil
}

// summary says how the list is narrowed and ordered, if it is.
func (l *jobList) summary(usual listing.Sort) string {
	var parts []string
	if l.filter != "" {
		parts = append(parts, "filter "+model.Printable(l.filter))
	}
	if l.state != nil {
		parts = append(parts, "only "+l.state.String())
	}
	if len(parts) > 0 {
		parts = append(parts, model.Plural(len(l.rows), "row"))
	}
	if l.sort != usual || l.reversed {
		parts = append(parts, "by "+string(l.sort)+pick.If(l.reversed, ", reversed", ""))
	}
	if len(l.marks) > 0 {
		parts = append(parts, model.Some(len(l.marks)).String()+" marked")
	}
	return strings.Join(parts, " · ")
}
