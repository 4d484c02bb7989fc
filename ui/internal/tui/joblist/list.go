// Package joblist is a table of jobs that can be filtered, sorted, folded and marked.
package joblist

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// Options says what kind of list it is.
type Options struct {
	Sort    listing.Sort // the usual order
	Filter  string       // to start with
	InQueue bool         // the jobs are those of the poll, so they can be changed, and can go stale
	// Within, if it is set, picks the jobs that the list is of. An action spares those that it picks no more.
	Within func(*model.Job) bool
}

// List formats only the rows that are visible, so its speed does not depend on its length.
type List struct {
	Caption string // says which jobs these are, before any filter
	// Group, if it is set, is what they all belong to. It knows more of them than a poll does.
	Group *listing.Group
	// InPlaceOfRows, if it is set, gives lines for the room under the text of a list that has no rows.
	InPlaceOfRows func(part.Frame) []string

	usualSort listing.Sort
	inQueue   bool
	index     *listing.Index
	query     query
	visit     *visit

	layout   part.Latest
	rows     []listing.Row
	applied  *listing.Filter // that picked the rows; nil until there has been a layout
	misses   []listing.Miss  // why there are no rows
	refusal  error           // of a negation that names nothing
	hadJobs  bool            // to pick the rows from
	outdated bool            // the rows do not answer the query yet
	marks    marks

	// remembered is of the rows, which lag behind the index while a long list is laid out.
	remembered, rememberedInIndex rememberedAt

	markedFolds marks // those of like-named jobs that have a marked member

	cursor widget.Cursor
	rest   rest
	arrays arrays
	log    logView
	// followsJob keeps the cursor on its job. Until every cluster has answered once, it stays at the top.
	followsJob bool
	// slipped is when the job under the cursor last went away, or gave way to another.
	slipped time.Time
	// rowsSince is when it was first drawn with rows; zero while it is drawn with none.
	rowsSince time.Time

	table      listing.Table[listing.Row]
	tableWidth int // that the table's columns were measured for
}

// New returns a list that has been shown no jobs yet.
func New(options Options) *List {
	return &List{
		usualSort: options.Sort,
		inQueue:   options.InQueue,
		query: query{
			within: options.Within, filter: options.Filter, sort: options.Sort, open: map[listing.RowKey]bool{},
		},
		marks: marks{},
	}
}

// Index is the jobs last shown, or nil.
func (l *List) Index() *listing.Index { return l.index }

// Narrowed reports whether a filter or a state may be hiding jobs.
func (l *List) Narrowed() bool { return l.query.narrowed() }

// NeedsAccounts reports whether its filter asks about the jobs' accounts.
func (l *List) NeedsAccounts() bool { return listing.NeedsAccounts(l.query.filter) }

// Show replaces the jobs.
func (l *List) Show(s part.State, index *listing.Index) part.Request {
	l.index = index
	return l.layOut(s)
}

// Narrow shows the jobs that match a filter, in any state.
func (l *List) Narrow(s part.State, filter string) part.Request {
	l.query.state = nil
	return l.setFilter(s, filter)
}

// Move moves the cursor.
func (l *List) Move(by int) {
	l.cursor.Move(by, len(l.rows))
	l.followsJob = true
	l.slipped = time.Time{}
}

// Current implements jobkeys.Subject.
func (l *List) Current() (listing.Row, bool) {
	if l.cursor.At >= len(l.rows) {
		return listing.Row{}, false
	}
	return l.rows[l.cursor.At], true
}

// Selection implements jobkeys.Subject. Acting uses the marks up; those made later belong to the next action.
func (l *List) Selection() part.Selection {
	rows := l.marks.among(l.rows)
	if row, ok := l.Current(); ok && len(l.marks) == 0 {
		rows = []listing.Row{row}
	}
	choices := listing.Choices(rows)
	if l.query.narrowed() || l.query.within != nil {
		listing.BindTo(l.applied, choices)
	}
	return part.Selection{
		Choices:  choices,
		Caveat:   widget.Join(" ", workflowCaveat(rows), l.fuzzyCaveat()),
		MustAsk:  takesWorkflow(rows),
		Accepted: func() { clear(l.marks) },
	}
}

// UnsafeToAct is for part.Guarded.
func (l *List) UnsafeToAct(s part.State) string {
	drawnBefore := !l.rowsSince.IsZero() && !s.Now.Before(l.rowsSince)
	switch {
	case len(l.rows) > 0 && !drawnBefore:
		return "the jobs were not on the screen yet; nothing was done"
	case l.selectsRemembered():
		return l.notOnTheseRows()
	case l.outdated:
		return "the list is still being filtered; nothing was changed"
	case len(l.marks) == 0 && s.Now.Sub(l.slipped) < time.Second:
		return "the job under the cursor has just changed; nothing was done"
	}
	return ""
}

// Up to this many jobs are laid out at once, so that no frame ever lags a key.
const maxImmediate = 5000

func (l *List) layOut(s part.State) part.Request {
	if l.index == nil {
		return nil
	}
	index, view, remembered := l.index, l.query.view(), l.rememberedInIndex
	view.FoldWorkflows = l.foldsWorkflows(s)
	view.Warnings = s.Tables.Warnings
	// When the last job of some name leaves the queue, fuzzy matches must not take its place.
	if l.applied != nil && !l.outdated {
		view.Filter = *l.applied
	}
	compute := func(ctx context.Context) part.Finish {
		refusal := view.Filter.Confirm(index.Jobs, polledSource(s))
		layout := index.LayOut(ctx, view)
		var misses []listing.Miss
		if len(layout.Rows) == 0 && ctx.Err() == nil {
			misses = findMisses(s, &layout.Filter, index.Jobs)
		}
		return func(s part.State) part.Request {
			l.applied = &layout.Filter
			l.hadJobs = len(index.Jobs) > 0
			l.misses = misses
			l.remembered = remembered
			l.refusal = refusal
			l.setRows(s, layout.Rows)
			return nil
		}
	}
	if len(index.Jobs) > maxImmediate {
		return l.layout.Compute(compute)
	}
	l.layout.Drop()
	finish := compute(context.Background())
	return finish(s)
}

// cursorPlacement is where the cursor goes when the rows are laid out again.
type cursorPlacement uint8

const (
	cursorToTop cursorPlacement = iota
	cursorOnJob
)

// layOutAgain is for when the user has changed the query.
func (l *List) layOutAgain(s part.State, placement cursorPlacement) part.Request {
	l.outdated = true
	l.followsJob = placement == cursorOnJob
	return l.layOut(s)
}

func (l *List) setFilter(s part.State, text string) part.Request {
	l.query.filter = text
	// Clearing a filter keeps the cursor on the job that was found with it.
	if text == "" && len(l.rows) > 0 {
		return l.layOutAgain(s, cursorOnJob)
	}
	return l.layOutAgain(s, cursorToTop)
}

// setRows shows new rows, with the cursor on the job that it was on.
func (l *List) setRows(s part.State, rows []listing.Row) {
	before, hadRow := l.Current()
	userAsked := l.outdated
	l.rows = rows
	l.findMarkedFolds()
	l.outdated = false
	l.table.Forget()
	if !l.followsJob {
		l.cursor.At = 0
	} else if at := listing.Find(rows, before); at >= 0 {
		l.cursor.At = at
	}
	l.cursor.Move(0, len(rows))
	if userAsked || allAnswered(s.Snapshots) {
		l.followsJob = true
	}
	after, hasRow := l.Current()
	switch {
	case userAsked:
		l.slipped = time.Time{}
	case hadRow && (!hasRow || !sameJob(before, after)):
		l.slipped = s.Now
	}
}

// sameJob reports whether a key that was meant for one row may act on the other.
func sameJob(before, after listing.Row) bool {
	hasEnded := before.Job.Live() && !after.Job.Live()
	return after.Key() == before.Key() && !hasEnded
}

func allAnswered(snapshots []scheduler.Snapshot) bool {
	return !slices.ContainsFunc(snapshots, func(s scheduler.Snapshot) bool { return s.Polled.IsZero() && s.Err == nil })
}
