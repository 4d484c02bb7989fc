package listing

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"hpcq/parse/model"
)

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
	for parts := range byArray(jobs) {
		x.entries = append(x.entries, foldArray(parts))
		if key := ArrayKey(parts[0]); x.dependents[key] != nil {
			x.parts[key] = parts
		}
	}
	return x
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
