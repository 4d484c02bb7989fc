package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

// cursor is a position in a list, of which only a window is drawn.
type cursor struct{ at, top, height int }

func (c *cursor) move(by, length int) { c.at = max(0, min(c.at+by, length-1)) }

// window scrolls just enough to show the cursor, and returns the rows to draw.
func (c *cursor) window(length, height int) (from, to int) {
	c.height = max(1, height)
	c.move(0, length)
	c.top = max(0, min(c.top, c.at, length-c.height), c.at-c.height+1)
	return c.top, min(length, c.top+c.height)
}

// list is the table of jobs that the current view shows.
func (a *app) list() *jobList {
	if a.view == inHistory {
		return &a.history
	}
	return &a.jobs
}

// current is the row that keys act on.
func (a *app) current() (listing.Row, bool) {
	if a.detail != nil {
		return a.detail.row, true
	}
	return a.list().current()
}

func (a *app) move(by int) {
	switch a.where() {
	case inPage:
		a.page.scroll(by)
	case inDetail:
		a.detail.text().scroll(by)
	case inJobs, inHistory:
		a.list().move(by)
	default:
		a.cluster.move(a.view, by)
	}
}

func (a *app) pageSize() int {
	if a.where()&inJobLists != 0 {
		return max(1, a.list().height)
	}
	return max(1, a.height-6)
}

func (a *app) sideways(direction int) tea.Cmd {
	switch a.where() {
	case inDetail:
		return a.turnTab(direction)
	case inNodes:
		if a.cluster.mapped {
			a.cluster.nodeCursor.move(direction, len(a.cluster.nodes))
		}
		return nil
	}
	return a.list().setOpen(a, direction > 0)
}

func (a *app) open() tea.Cmd {
	if a.view&inJobLists != 0 {
		return a.openDetail(whyTab)
	}
	filter := a.cluster.filter(a.view, a.setting.ShowClusters)
	if filter == "" {
		return nil
	}
	a.jobs.state, a.Scope.All, a.Scope.User = nil, true, ""
	return tea.Batch(a.jobs.setFilter(a, filter), a.switchTo(inJobs))
}

// back undoes the innermost thing.
func (a *app) back() tea.Cmd {
	switch list := a.list(); {
	case len(a.countdowns) > 0:
		a.dropCountdowns()
	case a.page != nil:
		a.page = nil
	case a.detail != nil:
		a.detail = nil
	case a.view == inJobs && len(list.marks) > 0:
		clear(list.marks)
	case a.view&inJobLists != 0 && (list.filter != "" || list.state != nil):
		list.state = nil
		return list.setFilter(a, "")
	default:
		return a.switchTo(inJobs)
	}
	return nil
}

func (a *app) askFilter() tea.Cmd {
	if a.detail != nil {
		return a.askSearch()
	}
	list := a.list()
	before := list.filter
	entry := newEntry("/", before)
	entry.hint = "a name or id, or state: user: queue: account: host: cluster: reason:"
	entry.changed = func(a *app, text string) tea.Cmd { return list.setFilter(a, text) }
	entry.dropped = func(a *app) tea.Cmd { return list.setFilter(a, before) }
	entry.done = func(a *app, text string) tea.Cmd {
		filter, err := listing.ParseFilter(text)
		if err != nil {
			return a.warn(err.Error())
		}
		if len(filter.Users()) > 0 && !a.Scope.All && !a.Saved {
			return a.setAll(true)
		}
		return nil
	}
	a.dialogs = append(a.dialogs, entry)
	return nil
}

func (a *app) copyID() tea.Cmd {
	var ids []string
	for _, job := range a.targets() {
		ids = append(ids, model.Printable(job.ID))
	}
	if len(ids) == 0 {
		return nil
	}
	a.inform("sent " + model.Abridge(ids, 3) + " to the terminal's clipboard")
	return tea.SetClipboard(strings.Join(ids, " "))
}
