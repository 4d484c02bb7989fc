package listing

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/sahilm/fuzzy"

	"hpcq/parse/model"
)

// Fold is several parts of one array or heterogeneous job, shown as one row.
type Fold struct {
	Parts   []*model.Job
	Partial bool // a filter has left some parts out
	Open    bool
}

// Row is one line of a table of jobs.
type Row struct {
	Job   *model.Job // for a fold, a summary of its parts
	Fold  *Fold
	Child bool // a part, shown under its open fold
}

// Targets is what an action on the row applies to. Parts that a filter hides are left alone.
func (r Row) Targets() []*model.Job {
	if r.Fold == nil || !r.Fold.Partial {
		return []*model.Job{r.Job}
	}
	return r.LiveParts()
}

// LiveParts lists the parts of the row that have not ended.
func (r Row) LiveParts() []*model.Job {
	parts := []*model.Job{r.Job}
	if r.Fold != nil {
		parts = slices.Clone(r.Fold.Parts)
	}
	return slices.DeleteFunc(parts, func(job *model.Job) bool { return !job.Live() })
}

// Index holds one poll's jobs, ready to be filtered and sorted again at each key. It may be used concurrently.
type Index struct {
	Counts model.Counts
	Jobs   []*model.Job // by cluster and id

	entries []Row
	// For the jobs that are part of a dependency: by array, its parts and what waits for it.
	parts, dependents map[model.Key][]*model.Job

	mu     sync.Mutex
	orders map[Sort][]int32
}

// ArrayKey is the key of the array that the job is part of.
func ArrayKey(job *model.Job) model.Key { return model.Key{Cluster: job.Cluster, Base: job.Base} }

func dependencyKeys(job *model.Job) []model.Key {
	var keys []model.Key
	for _, dep := range job.Depends.List() {
		keys = append(keys, model.Key{Cluster: job.Cluster, Base: model.BaseOf(dep.ID)})
	}
	return keys
}

// NewIndex takes over the slice.
func NewIndex(jobs []*model.Job) *Index {
	slices.SortFunc(jobs, func(a, b *model.Job) int {
		if a.Cluster != b.Cluster {
			return strings.Compare(a.Cluster, b.Cluster)
		}
		return model.CompareIDs(a, b)
	})
	x := &Index{
		Jobs: jobs, entries: make([]Row, 0, len(jobs)), orders: map[Sort][]int32{},
		parts: map[model.Key][]*model.Job{}, dependents: map[model.Key][]*model.Job{},
	}
	for _, job := range jobs {
		if x.Counts.Add(job); job.Depends != "" && job.State.Waiting() {
			for _, key := range dependencyKeys(job) {
				x.dependents[key] = append(x.dependents[key], job)
			}
		}
	}
	for rest := jobs; len(rest) > 0; {
		first, n := rest[0], 1
		for first.Shape != model.Single && n < len(rest) && rest[n].Shape != model.Single && ArrayKey(rest[n]) == ArrayKey(first) {
			n++
		}
		if x.entries = append(x.entries, fold(rest[:n:n], false)); len(x.dependents) > 0 && x.dependents[ArrayKey(first)] != nil {
			x.parts[ArrayKey(first)] = rest[:n:n]
		}
		rest = rest[n:]
	}
	return x
}

func fold(parts []*model.Job, partial bool) Row {
	if len(parts) == 1 {
		return Row{Job: parts[0]}
	}
	whole, _ := model.Summarize(parts)
	return Row{Job: whole, Fold: &Fold{Parts: parts, Partial: partial}}
}

// Related lists some of the jobs that the job waits for, directly or not, and all that wait for it if they are few.
func (x *Index) Related(job *model.Job) []*model.Job {
	const most = 200
	related := []*model.Job{job}
	seen := map[model.Key]bool{}
	for i := 0; i < len(related) && len(related) < most; i++ {
		for _, key := range dependencyKeys(related[i]) {
			if !seen[key] && len(x.parts[key]) < most {
				seen[key], related = true, append(related, x.parts[key]...)
			}
		}
	}
	if waiting := x.dependents[ArrayKey(job)]; len(waiting) < most {
		related = append(related, waiting...)
	}
	return related[1:]
}

// View is how the user wants the jobs shown.
type View struct {
	Filter  Filter
	Sort    Sort
	Reverse bool
	Open    map[model.Key]bool // the arrays that are unfolded, by ArrayKey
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
					narrowed[int32(i)] = fold(parts, true)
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

func unfold(rows []Row, open map[model.Key]bool) []Row {
	for i := 0; len(open) > 0 && i < len(rows); i++ {
		fold := rows[i].Fold
		if fold == nil || !open[ArrayKey(rows[i].Job)] {
			continue
		}
		children := make([]Row, len(fold.Parts))
		for j, part := range Sorted(fold.Parts) {
			children[j] = Row{Job: part, Child: true}
		}
		rows[i].Fold = &Fold{fold.Parts, fold.Partial, true}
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

// Row finds the job, or the fold of its array, in the index.
func (x *Index) Row(job *model.Job) (Row, bool) {
	at, found := slices.BinarySearchFunc(x.entries, job, func(row Row, job *model.Job) int {
		return cmp.Or(strings.Compare(row.Job.Cluster, job.Cluster), model.CompareIDs(&model.Job{Base: row.Job.Base}, &model.Job{Base: job.Base}))
	})
	if !found {
		return Row{}, false
	}
	row := x.entries[at]
	if row.Fold == nil || job.Shape == model.Whole {
		return row, job.Overlaps(row.Job) || job.Key() == row.Job.Key()
	}
	if at := slices.IndexFunc(row.Fold.Parts, func(part *model.Job) bool { return part.Key() == job.Key() }); at >= 0 {
		return Row{Job: row.Fold.Parts[at]}, true
	}
	return Row{}, false
}
