package listing

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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
