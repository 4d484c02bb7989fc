package detail

import (
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// groupsWithLogs are those groups of an array's failed tasks that have a log to show.
func (p *Pane) groupsWithLogs() []model.Failure {
	return slices.DeleteFunc(slices.Clone(p.diagnosis.Failures), func(f model.Failure) bool { return f.Output == nil })
}

// groupIndex is where the chosen group is among groupsWithLogs, or -1.
func (p *Pane) groupIndex() int {
	return slices.IndexFunc(p.groupsWithLogs(), func(f model.Failure) bool {
		return p.group != nil && f.Sample.ID == p.group.Sample.ID
	})
}

// turnGroup goes to the log of a group of failed tasks: from another tab the chosen one, and after that the next.
func (p *Pane) turnGroup(direction int) part.Request {
	groups := p.groupsWithLogs()
	if len(groups) == 0 {
		return part.Warn("there is no group of failed tasks with a log to show")
	}
	at := p.groupIndex()
	switch {
	case at < 0:
		at = 0
	case p.tab == Output:
		at = (at + direction + len(groups)) % len(groups)
	}
	p.chooseGroup(groups[at])
	p.tab = Output
	return p.fetchTab()
}

func (p *Pane) chooseGroup(group model.Failure) {
	p.group = &group
	p.restartOutput(!group.InStdout)
}

// chooseFirstGroup gives an array that is over a log to show, since it has none of its own.
func (p *Pane) chooseFirstGroup() {
	if groups := p.groupsWithLogs(); len(groups) > 0 && p.group == nil && !p.row.Job.Live() {
		p.chooseGroup(groups[0])
	}
}

// writer tells where the output that is shown was written.
func (p *Pane) writer() model.Detail {
	if p.group != nil {
		return *p.group.Output
	}
	return p.detail
}

// groupHeading reads "Tasks 2,7: no module named x (1 of 3)". It is empty if no group is chosen.
func (p *Pane) groupHeading() string {
	if p.group == nil {
		return ""
	}
	heading := listing.FailureTitle(*p.group)
	if at := p.groupIndex(); at >= 0 {
		heading += fmt.Sprintf(" (%d of %d)", at+1, len(p.groupsWithLogs()))
	}
	return model.Printable(heading)
}

func (p *Pane) groupBindings() []part.Binding {
	next := part.Binding{Action: keys.NextGroup, Run: func(part.State) part.Request { return p.turnGroup(1) }}
	if len(p.groupsWithLogs()) > 0 {
		next.Hint = "each group's log"
	}
	previous := part.Binding{Action: keys.PreviousGroup, Run: func(part.State) part.Request { return p.turnGroup(-1) }}
	return []part.Binding{next, previous}
}

// logReader is the pane as the pager sees it: as the task whose log is shown.
type logReader struct{ *Pane }

// Current implements jobkeys.Subject.
func (r logReader) Current() (listing.Row, bool) {
	if r.group == nil {
		return r.Pane.Current()
	}
	return listing.Row{Job: r.group.Sample}, true
}
