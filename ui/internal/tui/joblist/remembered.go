package joblist

import (
	"slices"
	"time"

	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// rememberedAt has the clusters whose rows are no poll of this run.
type rememberedAt map[string]standIn

// standIn describes the rows of an earlier run, or those of a listing that is still arriving.
type standIn struct {
	polled  time.Time
	partial bool
}

// ShowWithRemembered is Show for the poll, and for an earlier one of each cluster that has not answered yet.
// Such rows can be filtered, sorted and marked, but no cluster is asked or told anything on their word.
func (l *List) ShowWithRemembered(s part.State) part.Request {
	l.rememberedInIndex = rememberedAt{}
	for _, poll := range part.RememberedIn(s.Snapshots) {
		l.rememberedInIndex[poll.Cluster] = standIn{poll.Polled, poll.Partial}
	}
	return l.Show(s, s.WithRemembered().Poll.Index)
}

func (l *List) isRemembered(row listing.Row) bool {
	return row.Job != nil && !l.remembered[row.Job.Cluster].polled.IsZero()
}

func (l *List) currentIsRemembered() bool {
	row, _ := l.Current()
	return l.isRemembered(row)
}

func (l *List) selectsRemembered() bool {
	if len(l.remembered) == 0 {
		return false
	}
	return l.currentIsRemembered() || slices.ContainsFunc(l.marks.among(l.rows), l.isRemembered)
}

// isPartial reports whether the rows were picked from only the start of some listing.
func (l *List) isPartial() bool {
	for _, rows := range l.remembered {
		if rows.partial {
			return true
		}
	}
	return false
}

func (l *List) notOnTheseRows() string {
	if l.isPartial() {
		return "nothing was done: the jobs are still arriving; press it again once they all have"
	}
	return "nothing was done: these rows are old; press it again once the scheduler has answered"
}

// unlessRemembered guards a key that asks a cluster about the current row.
func (l *List) unlessRemembered(run func(part.State) part.Request) func(part.State) part.Request {
	return func(s part.State) part.Request {
		if l.currentIsRemembered() {
			return part.Warn(l.notOnTheseRows())
		}
		return run(s)
	}
}

// guardRemembered puts that guard on the keys that open a job or its output. UnsafeToAct guards those that act.
func (l *List) guardRemembered(bindings []part.Binding) []part.Binding {
	for i, binding := range bindings {
		asks := []keys.Action{keys.Open, keys.NextTab, keys.Dependencies, keys.Pager, keys.CopyReport}
		if binding.Run != nil && slices.ContainsFunc(asks, binding.Action.Is) {
			bindings[i].Run = l.unlessRemembered(binding.Run)
		}
	}
	return bindings
}
