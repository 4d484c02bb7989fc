package listing

import (
	"slices"

	"hpcq/parse/model"
)

// RowKey identifies a row from one poll, filter or sort to the next.
type RowKey struct {
	job model.Key
}

// Row is one line of a table of jobs.
type Row struct {
	Job   *model.Job // for a fold, a summary of its parts
	Fold  *Fold      // set if the row stands for several jobs
	Under *Fold      // set if the row is a part, shown under that open fold
}

// Key identifies the row, for a cursor or a mark.
func (r Row) Key() RowKey {
	if r.Fold != nil {
		return r.Fold.Key
	}
	return RowKey{job: r.Job.Key()}
}

// Group is the key of the fold that the row is, or lies under.
func (r Row) Group() (RowKey, bool) {
	switch {
	case r.Fold != nil:
		return r.Fold.Key, true
	case r.Under != nil:
		return r.Under.Key, true
	}
	return RowKey{}, false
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
