package listing

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"hpcq/parse/model"
)

// View is how the user wants the jobs shown.
type View struct {
	Filter  Filter
	Sort    Sort
	Reverse bool
	Open    map[RowKey]bool // the folds that are open, by Row.Group
}

// Rows lays the jobs out. It gives up, returning nil, if the context ends.
func (x *Index) Rows(ctx context.Context, view View) []Row {
	order, everything := x.order(view.Sort), view.Filter.Empty()
	var shown []bool
	narrowed, count := map[int32]Row{}, len(order)
	if !everything {
		// In the order of memory, which is several times faster than in that of the screen.
		shown, count = make([]bool, len(order)), 0
		for i, row := range x.entries {
			if i%4096 == 0 && ctx.Err() != nil {
				return nil
			}
			if row.Fold == nil {
				shown[i] = view.Filter.Match(row.Job)
			} else if parts := view.Filter.Apply(slices.Clone(row.Fold.Parts)); len(parts) > 0 {
				if shown[i] = true; len(parts) < len(row.Fold.Parts) {
					narrowed[int32(i)] = row.Fold.narrowedTo(parts)
				}
			}
			if shown[i] {
				count++
			}
		}
	}
	rows := make([]Row, 0, count+min(len(x.Jobs)-len(x.entries), 1000*len(view.Open)))
	for _, at := range order {
		if !everything && !shown[at] {
			continue
		}
		row := x.entries[at]
		if row.Fold != nil && narrowed[at].Job != nil {
			row = narrowed[at]
		}
		rows = append(rows, row)
	}
	if view.Reverse {
		slices.Reverse(rows)
	} else if view.Sort == ByState {
		rank(rows, view.Filter)
	}
	return unfold(rows, view.Open)
}

// Scoring costs too much for more rows than this, and nobody reads that far.
const maxRanked = 2000

// rank puts the best fuzzy matches first.
func rank(rows []Row, filter Filter) {
	if !filter.Fuzzy || len(filter.words) != 1 || !isFuzzy(filter.words[0]) || len(rows) > maxRanked {
		return
	}
	names, scores := make([]string, len(rows)), map[*model.Job]int{}
	for i, row := range rows {
		names[i] = strings.ReplaceAll(row.Job.Name, "\x00", " ")
	}
	for _, match := range fuzzy.FindNoSort(filter.words[0], names) {
		// Names that hold the word itself come first, and keep their order by state.
		if scores[rows[match.Index].Job] = match.Score; strings.Contains(strings.ToLower(match.Str), filter.words[0]) {
			scores[rows[match.Index].Job] = 1 << 30
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(scores[b.Job], scores[a.Job]) })
}

func unfold(rows []Row, open map[RowKey]bool) []Row {
	for i := 0; len(open) > 0 && i < len(rows); i++ {
		fold := rows[i].Fold
		if fold == nil || !open[fold.Key] {
			continue
		}
		opened := *fold
		opened.Open = true
		children := make([]Row, len(fold.Parts))
		for j, part := range Sorted(fold.Parts) {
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
		byRank[job.State.Rank()] = append(byRank[job.State.Rank()], job)
	}
	return slices.Concat(byRank...)
}
