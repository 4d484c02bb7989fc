package listing

import (
	"iter"
	"slices"

	"hpcq/parse/model"
)

// Fold is a group of jobs, shown as one row.
type Fold struct {
	Key     RowKey
	Parts   []*model.Job
	OneJob  bool // the parts are all of one of the scheduler's jobs, so Row.Job can name them together
	Partial bool // a filter has left some parts out
	Open    bool

	summarize func(parts []*model.Job) *model.Job
	workflow  *Workflow
}

// row shows the fold. A group of one is shown as that job.
func (f Fold) row() Row {
	if len(f.Parts) == 1 {
		return Row{Job: f.Parts[0]}
	}
	return Row{Job: f.summarize(f.Parts), Fold: new(f)}
}

// narrowedTo shows the fold with only some of its parts.
func (f Fold) narrowedTo(parts []*model.Job) Row {
	f.Parts = parts
	f.Partial = true
	return f.row()
}

// ArrayKey is the key of the array, or heterogeneous job, that the job is part of.
func ArrayKey(job *model.Job) model.Key { return model.Key{Cluster: job.Cluster, Base: job.Base} }

// foldArray groups the parts of one array or heterogeneous job.
func foldArray(parts []*model.Job) Row {
	if len(parts) == 1 {
		return Row{Job: parts[0]} // most jobs, which are spared the making of a Fold
	}
	// The key is that of the whole job, so a mark lasts if the scheduler lists the whole first and its parts later.
	key := RowKey{job: ArrayKey(parts[0])}
	return Fold{Key: key, Parts: parts, OneJob: true, summarize: summarizeArray}.row()
}

func summarizeArray(parts []*model.Job) *model.Job {
	whole, _ := model.Summarize(parts)
	if whole.State.Ended() {
		for _, part := range parts {
			whole.Ended = max(whole.Ended, part.Ended) // an array ends with its last task
		}
	}
	return whole
}

// byArray cuts jobs, in the order of their ids, into the parts of each array. Any other job comes alone.
func byArray(jobs []*model.Job) iter.Seq[[]*model.Job] {
	return func(yield func([]*model.Job) bool) {
		for len(jobs) > 0 {
			n := 1
			for n < len(jobs) && inOneArray(jobs[0], jobs[n]) {
				n++
			}
			if !yield(jobs[:n:n]) {
				return
			}
			jobs = jobs[n:]
		}
	}
}

func inOneArray(a, b *model.Job) bool {
	return a.Shape != model.Single && b.Shape != model.Single && ArrayKey(a) == ArrayKey(b)
}

// Find is where an earlier row is among new ones or, failing that, the first row of the same array, or the fold that
// has taken it in. A fold of like-named jobs that has come apart is found by its lead. It is -1 if there is none.
func Find(rows []Row, earlier Row) int {
	if earlier.Job == nil {
		return -1
	}
	key := earlier.Key()
	if workflow := earlier.Workflow(); workflow != nil {
		isSame := func(row Row) bool { return row.Fold != nil && row.Fold.Key == key }
		if at := slices.IndexFunc(rows, isSame); at >= 0 {
			return at
		}
		return Find(rows, Row{Job: workflow.Lead})
	}
	array := ArrayKey(earlier.Job)
	relative := -1
	for i, row := range rows {
		if row.Job.Base != array.Base || row.Job.Cluster != array.Cluster {
			continue
		}
		if row.Key() == key {
			return i
		}
		if relative < 0 {
			relative = i
		}
	}
	if relative >= 0 {
		return relative
	}
	isEarlier := func(job *model.Job) bool { return ArrayKey(job) == array }
	return slices.IndexFunc(rows, func(row Row) bool {
		return row.Workflow() != nil && slices.ContainsFunc(row.Fold.Parts, isEarlier)
	})
}
