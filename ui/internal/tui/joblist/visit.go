package joblist

import (
	"hpcq/parse/model"
	"hpcq/ui/internal/tui/part"
)

// visit is the filter that another view has the list show, and what the user had there before.
type visit struct {
	filter string

	ownFilter string
	ownState  *model.State
	ownMarks  marks
}

// Visit narrows the list until EndVisit. Going back stops at that filter, and then leaves the list.
func (l *List) Visit(s part.State, filter string) part.Request {
	l.visit = &visit{filter: filter, ownFilter: l.query.filter, ownState: l.query.state, ownMarks: l.marks}
	l.marks = marks{}
	return l.Narrow(s, filter)
}

// EndVisit gives the user's own filter and marks back.
func (l *List) EndVisit(s part.State) part.Request {
	ended := l.visit
	l.visit = nil
	l.marks = ended.ownMarks
	l.query.filter, l.query.state = ended.ownFilter, ended.ownState
	return l.layOutAgain(s, cursorToTop)
}

// baseFilter is the one that going back does not drop.
func (l *List) baseFilter() string {
	if l.visit == nil {
		return ""
	}
	return l.visit.filter
}

func (l *List) narrowedByUser() bool { return l.query.filter != l.baseFilter() || l.query.state != nil }
