package joblist

import "hpcq/parse/model"

// Focus implements part.Focused.
func (l *List) Focus() *model.Job {
	row, hasRested := l.Resting()
	if !hasRested {
		return nil
	}
	return row.Running()
}
