package listing

import "hpcq/parse/model"

// RowKey identifies a row from one poll, filter or sort to the next.
type RowKey struct {
	job      model.Key
	likeness string // of a fold of like-named jobs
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
