package listing

import (
	"slices"
	"strings"
	"sync"

	"hpcq/parse/model"
)

// Index holds one poll's jobs, ready to be filtered and sorted again at each key. It may be used concurrently.
type Index struct {
	Counts model.Counts
	Jobs   []*model.Job // by cluster and id

	entries []Row // the jobs in that order, with each array folded
	// For each array or job that something waits for: its parts, and what waits for it.
	parts, dependents map[model.Key][]*model.Job
	clusters          []string
	kindred           func() *kindred // worked out when a layout first folds by name

	mu     sync.Mutex
	orders map[Sort][]int32 // indexes of entries
}

// NewIndex takes over the slice.
func NewIndex(jobs []*model.Job) *Index {
	slices.SortFunc(jobs, byClusterAndID)
	x := &Index{
		Jobs:       jobs,
		entries:    make([]Row, 0, len(jobs)),
		parts:      map[model.Key][]*model.Job{},
		dependents: map[model.Key][]*model.Job{},
		orders:     map[Sort][]int32{},
	}
	// A pass over a big queue waits mostly for memory, so one pass does all that it can.
	for parts := range byArray(jobs) {
		x.entries = append(x.entries, foldArray(parts))
		for _, job := range parts {
			x.note(job)
		}
	}
	if len(x.dependents) > 0 {
		for parts := range byArray(jobs) {
			if key := ArrayKey(parts[0]); x.dependents[key] != nil {
				x.parts[key] = parts
			}
		}
	}
	x.kindred = sync.OnceValue(func() *kindred { return findKindred(x.entries) })
	return x
}

func (x *Index) note(job *model.Job) {
	x.Counts.Add(job)
	if len(x.clusters) == 0 || x.clusters[len(x.clusters)-1] != job.Cluster {
		x.clusters = append(x.clusters, job.Cluster)
	}
	if job.Depends != "" && job.State.Waiting() {
		for _, key := range dependencyKeys(job) {
			x.dependents[key] = append(x.dependents[key], job)
		}
	}
}

func byClusterAndID(a, b *model.Job) int {
	if a.Cluster != b.Cluster {
		return strings.Compare(a.Cluster, b.Cluster)
	}
	return model.CompareIDs(a, b)
}

func dependencyKeys(job *model.Job) []model.Key {
	var keys []model.Key
	for _, dependency := range job.Depends.List() {
		keys = append(keys, model.Key{Cluster: job.Cluster, Base: model.BaseOf(dependency.ID)})
	}
	return keys
}

const maxRelated = 200

// Related lists some of the jobs that the job waits for, directly or not, and all that wait for it if they are few.
func (x *Index) Related(job *model.Job) []*model.Job {
	related := []*model.Job{job}
	seen := map[model.Key]bool{}
	for i := 0; i < len(related) && len(related) < maxRelated; i++ {
		for _, key := range dependencyKeys(related[i]) {
			if !seen[key] && len(x.parts[key]) < maxRelated {
				seen[key] = true
				related = append(related, x.parts[key]...)
			}
		}
	}
	if waiting := x.dependents[ArrayKey(job)]; len(waiting) < maxRelated {
		related = append(related, waiting...)
	}
	return related[1:]
}

// Row finds the job, or the fold of its array, in the index. Tasks that lie within a range are found by themselves.
func (x *Index) Row(job *model.Job) (Row, bool) {
	at, found := x.entryOf(ArrayKey(job))
	if !found {
		return Row{}, false
	}
	row := x.entries[at]
	if job.Shape == model.Task || job.Shape == model.Subrange {
		return row.onlyTasksOf(job)
	}
	if row.Fold == nil || job.Shape == model.Whole {
		return row, job.Overlaps(row.Job) || job.Key() == row.Job.Key()
	}
	for _, part := range row.Fold.Parts {
		if part.Key() == job.Key() {
			return Row{Job: part}, true
		}
	}
	return Row{}, false
}

func (x *Index) entryOf(key model.Key) (at int, found bool) {
	return slices.BinarySearchFunc(x.entries, key, func(row Row, array model.Key) int {
		entry := model.Job{Cluster: row.Job.Cluster, Base: row.Job.Base}
		wanted := model.Job{Cluster: array.Cluster, Base: array.Base}
		return byClusterAndID(&entry, &wanted)
	})
}

// onlyTasksOf is the row of an array, cut down to the tasks of a job.
func (r Row) onlyTasksOf(job *model.Job) (Row, bool) {
	parts := []*model.Job{r.Job}
	if r.Fold != nil {
		parts = r.Fold.Parts
	}
	if at := slices.IndexFunc(parts, func(part *model.Job) bool { return part.Key() == job.Key() }); at >= 0 {
		return Row{Job: parts[at]}, true
	}
	tasks := job.TaskSet()
	var kept []*model.Job
	for _, part := range parts {
		if within := withinTasks(part, tasks); within != nil {
			kept = append(kept, within)
		}
	}
	switch {
	case len(kept) > 1:
		return r.Fold.narrowedTo(kept), true
	case len(kept) == 1:
		return Row{Job: kept[0]}, true
	case r.Fold == nil && r.Job.Task == "": // the scheduler lists the array as one job
		return Row{Job: r.Job.Part(job)}, true
	}
	return Row{}, false
}
