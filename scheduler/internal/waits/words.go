package waits

import "time"

// predicate is what follows "120 tasks of 4 users".
func (g *gathering) predicate(now time.Time) string {
	if g.first == nil {
		return "wait their turn"
	}
	return "wait, the first because " + g.first.Phrase(now)
}
