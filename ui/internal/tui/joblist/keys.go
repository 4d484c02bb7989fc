package joblist

import (
	"slices"

	"hpcq/internal/pick"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/detail"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/jobkeys"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// Bindings lists the list's keys.
func (l *List) Bindings(s part.State) []part.Binding {
	c := controls{l}
	page := max(1, l.cursor.Height)
	opening := []part.Binding{
		{Action: keys.Open, Hint: "open", Run: c.open(detail.Why)},
		{Action: keys.Back, Hint: pick.If(l.visit != nil, "back", ""), Run: c.back},
		{Action: keys.NextTab, Run: c.open(detail.Details)},
		{Action: keys.Dependencies, Run: c.openTree},
		jobkeys.AgainHint(l),
	}
	marking := []part.Binding{{Action: keys.Mark, Run: c.mark}, {Action: keys.MarkAll, Run: c.markAll}}
	acting := []part.Binding{jobkeys.Again(l)}
	var ifRoom []part.Binding
	if l.inQueue {
		ifRoom = []part.Binding{part.Hint(keys.Edit, "edit")}
		acting = append(jobkeys.Acting(l), part.Hint(keys.Cancel, "cancel"), part.Hint(keys.Fix, "fix"))
	}
	arranging := []part.Binding{
		{Action: keys.Filter, Hint: "filter", Run: c.askFilter},
		{Action: keys.AllUsers, Hint: allUsersHint(s), Run: part.Always(part.SetAllUsers{All: !s.Scope.All})},
		{Action: keys.State, Run: c.nextState},
		{Action: keys.Sort, Run: c.nextSort},
		{Action: keys.Reverse, Run: c.reverse},
		{Action: keys.Unfold, Run: c.setOpen(true)},
		{Action: keys.Fold, Run: c.setOpen(false)},
		{Action: keys.Workflows, Run: c.toggleWorkflows},
		{Action: keys.PageUp, Run: part.Always(part.Move{By: -page})},
		{Action: keys.PageDown, Run: part.Always(part.Move{By: page})},
	}
	reading := append(jobkeys.Reading(l, false), jobkeys.Report(l))
	return l.guardRemembered(slices.Concat(opening, acting, marking, arranging, reading, ifRoom, l.logBindings(s)))
}

func allUsersHint(s part.State) string {
	if s.Saved {
		return ""
	}
	return pick.If(s.Scope.All, "mine", "all users")
}

// controls is what each key does to a list.
type controls struct{ list *List }

func (c controls) open(tab detail.Tab) func(part.State) part.Request {
	return func(s part.State) part.Request {
		row, ok := c.list.Current()
		if !ok {
			return nil
		}
		if row.Workflow() != nil { // it is no job, so its members are all that there is to show
			return c.setOpen(!row.Fold.Open)(s)
		}
		c.list.followsJob = true
		return part.Open{Pane: detail.New(s, row, tab, c.list.inQueue)}
	}
}

func (c controls) openTree(s part.State) part.Request {
	row, _ := c.list.Current()
	c.list.followsJob = true
	return detail.OpenTree(s, row)
}

// back undoes the innermost thing.
func (c controls) back(s part.State) part.Request {
	switch {
	case len(c.list.marks) > 0:
		clear(c.list.marks)
		return nil
	case c.list.narrowedByUser():
		return c.list.Narrow(s, c.list.baseFilter())
	}
	return part.Back{}
}

func (c controls) mark(part.State) part.Request {
	if row, ok := c.list.Current(); ok {
		c.list.marks.toggle(row)
		c.list.findMarkedFolds()
		c.list.Move(1)
	}
	return nil
}

func (c controls) markAll(part.State) part.Request {
	if c.list.outdated {
		return part.Warn("the list is still being filtered; try again")
	}
	if c.list.isPartial() { // the marks would later pass for all of the listing
		return part.Warn(c.list.notOnTheseRows())
	}
	c.list.marks.toggleAll(c.list.rows)
	c.list.findMarkedFolds()
	return nil
}

func (c controls) nextState(s part.State) part.Request {
	c.list.query.nextState(c.list.index)
	return c.list.layOutAgain(s, cursorToTop)
}

func (c controls) nextSort(s part.State) part.Request {
	c.list.query.nextSort()
	return c.list.layOutAgain(s, cursorToTop)
}

func (c controls) reverse(s part.State) part.Request {
	c.list.query.reversed = !c.list.query.reversed
	return c.list.layOutAgain(s, cursorToTop)
}

func (c controls) setOpen(open bool) func(part.State) part.Request {
	return func(s part.State) part.Request {
		row, _ := c.list.Current()
		fold, inFold := row.Group()
		if !inFold {
			return nil
		}
		if open {
			c.list.query.open[fold] = true
		} else {
			delete(c.list.query.open, fold)
		}
		return c.list.layOutAgain(s, cursorOnJob)
	}
}

func (c controls) askFilter(s part.State) part.Request {
	before := c.list.query.filter
	entry := dialog.NewEntry("/", before)
	entry.Hint = filterHint(s.Canvas)
	entry.Changed = c.list.setFilter
	entry.Entered = widenToUsers
	entry.Dismissed = func(s part.State) part.Request { return c.list.setFilter(s, before) }
	return part.Ask{Dialog: entry}
}

// filterHint names only the commonest qualifiers where a second line would cost a job that is missed.
func filterHint(c part.Canvas) string {
	const spareLineFromHeight = 30
	full := "a name or id, or " + listing.QualifierList() + " (name: takes *, and ! leaves out)"
	if len(full)+2 <= c.Width || c.Height >= spareLineFromHeight {
		return full
	}
	return "a name or id, or state: user: queue: host: name:a* comment: … (! leaves out)"
}

// widenToUsers turns to everyone's jobs for a filter that names a user.
func widenToUsers(s part.State, text string) part.Request {
	filter, _ := listing.ParseFilter(text) // the list says what is wrong with it
	showsEveryone := s.PolledScope.All || s.Saved
	if len(filter.Users()) > 0 && !showsEveryone {
		return part.SetAllUsers{All: true}
	}
	return nil
}
