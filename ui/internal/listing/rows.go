package listing

import (
	"context"
	"slices"

	"hpcq/parse/model"
)

// View is how the user wants the jobs shown.
type View struct {
	Filter  Filter
	Sort    Sort
	Reverse bool
	Open    map[RowKey]bool // the folds that are open, by Row.Group
	// FoldWorkflows makes one row of many jobs with like names.
	FoldWorkflows bool
	Warnings      Warnings // for those folds to count, since no frame has the time
}

const (
	rowsBetweenContextChecks = 4096
	// roomPerOpenFold is the rows set aside for the parts of each, so that unfolding seldom copies the others.
	roomPerOpenFold = 1000
)

// Layout is the rows of a view.
type Layout struct {
	Rows []Row
	// Filter picks just these rows, and goes on doing so among other jobs: a word that was literal here stays so.
	Filter Filter
}

// LayOut is Rows, along with the filter as it was applied.
func (x *Index) LayOut(ctx context.Context, view View) Layout {
	view.Filter = view.Filter.settledOn(x.Jobs)
	return Layout{Rows: x.rows(ctx, view), Filter: view.Filter}
}

// Rows lays the jobs out. It gives up, returning nil, if the context ends.
func (x *Index) Rows(ctx context.Context, view View) []Row { return x.LayOut(ctx, view).Rows }

func (x *Index) rows(ctx context.Context, view View) []Row {
	var matched matches
	if err := matched.find(ctx, x.entries, &view.Filter); err != nil {
		return nil
	}
	folds := &gatherer{}
	if view.FoldWorkflows && matched.count >= minWorkflowJobs {
		folds = x.newGatherer(&view, &matched)
	}
	roomForParts := min(len(x.Jobs)-len(x.entries)+folds.spared, roomPerOpenFold*len(view.Open))
	rows := make([]Row, 0, matched.count-folds.spared+roomForParts)
	for _, entry := range x.order(view.Sort) {
		if matched.shows(entry) {
			rows = folds.add(rows, entry, matched.row(entry, x.entries[entry]))
		}
	}
	folds.finish(rows, view.Reverse)
	if view.Reverse {
		slices.Reverse(rows)
	} else if view.Sort == ByState {
		rankByMatch(rows, &view.Filter)
	}
	view.Filter.exactRowsFirst(rows)
	return unfold(rows, view.Open)
}

// matches is what a filter leaves of an index, by entry.
type matches struct {
	shown    []bool // nil if all are
	count    int
	narrowed map[int32]Row // the folds and ranges of which only some tasks match
}

func (m *matches) shows(entry int32) bool { return m.shown == nil || m.shown[entry] }

// row is the entry, less the parts that do not match.
func (m *matches) row(entry int32, whole Row) Row {
	if len(m.narrowed) == 0 {
		return whole
	}
	if narrowed, ok := m.narrowed[entry]; ok {
		return narrowed
	}
	return whole
}

// find goes in the order of memory, which is several times faster than that of the screen.
func (m *matches) find(ctx context.Context, entries []Row, filter *Filter) error {
	if filter.Empty() {
		m.count = len(entries)
		return nil
	}
	m.shown = make([]bool, len(entries))
	m.narrowed = map[int32]Row{}
	for i, row := range entries {
		if i%rowsBetweenContextChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if row.Fold == nil {
			m.matchJob(int32(i), row.Job, filter)
		} else {
			m.matchParts(int32(i), row.Fold, filter)
		}
		if m.shown[i] {
			m.count++
		}
	}
	return nil
}

func (m *matches) matchJob(entry int32, job *model.Job, filter *Filter) {
	picked := filter.pick(job)
	m.shown[entry] = picked != nil
	if picked != nil && picked != job {
		m.narrowed[entry] = Row{Job: picked}
	}
}

func (m *matches) matchParts(entry int32, fold *Fold, filter *Filter) {
	parts := filter.Apply(slices.Clone(fold.Parts))
	m.shown[entry] = len(parts) > 0
	if len(parts) > 0 && !slices.Equal(parts, fold.Parts) {
		m.narrowed[entry] = fold.narrowedTo(parts)
	}
}

// unfold puts the parts of each open fold under it.
func unfold(rows []Row, open map[RowKey]bool) []Row {
	if len(open) == 0 {
		return rows
	}
	for i := 0; i < len(rows); i++ {
		fold := rows[i].Fold
		if fold == nil || !open[fold.Key] {
			continue
		}
		opened := *fold // the index's own is shared with other layouts
		opened.Open = true
		children := make([]Row, len(fold.Parts))
		parts := fold.Parts // like-named jobs are in the order of the view
		if fold.OneJob {
			parts = Sorted(parts)
		}
		for j, part := range parts {
			children[j] = Row{Job: part, Under: &opened}
		}
		rows[i].Fold = &opened
		rows = slices.Insert(rows, i+1, children...)
	}
	return rows
}

// Sorted puts what needs attention first, and otherwise keeps the order.
func Sorted(jobs []*model.Job) []*model.Job {
	byRank := make([][]*model.Job, len(model.Counts{}))
	for _, job := range jobs {
		rank := job.State.Rank()
		byRank[rank] = append(byRank[rank], job)
	}
	return slices.Concat(byRank...)
}
