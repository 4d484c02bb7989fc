package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

type tab uint8

const (
	whyTab tab = iota
	detailsTab
	outputTab
	scriptTab
	tabCount
)

var tabNames = [tabCount]string{"Why", "Details", "Output", "Script"}

// detailPane is one job on the full screen.
type detailPane struct {
	row     listing.Row
	cluster *scheduler.Cluster
	tab     tab
	panes   [tabCount]textPane
	drawn   [tabCount]int // the width that each pane's lines are for; 0 once they are out of date

	request   int
	loaded    bool
	err       error
	diagnosis model.Diagnosis
	detail    model.Detail
	output    output
	script    struct {
		asked, loaded bool
		text          string
		err           error
	}
}

func (d *detailPane) text() *textPane { return &d.panes[d.tab] }

func (a *app) openDetail(first tab) tea.Cmd {
	row, ok := a.current()
	if !ok {
		return nil
	}
	a.list().placed = true
	a.detail = &detailPane{row: row, cluster: a.fleet.Cluster(row.Job.Cluster), tab: first, diagnosis: a.previewOf(row), detail: model.Detail{Job: row.Job}}
	a.detail.panes[outputTab].follow, a.detail.output.stderr = true, row.Job.State == model.Failed
	return a.detail.load(a)
}

func (d *detailPane) load(a *app) tea.Cmd {
	d.request++
	request, job := d.request, d.row.Job
	return func() tea.Msg {
		diagnosis, detail, err := d.cluster.Explain(a.ctx, job)
		return reply(func(a *app) tea.Cmd {
			if request != d.request {
				return nil
			}
			if d.loaded, d.err, d.drawn = true, err, [tabCount]int{}; err == nil {
				d.diagnosis, d.detail = diagnosis, detail
			}
			return d.fetchTab(a)
		})
	}
}

// followDetail asks again when a poll shows that the open job has changed, and not otherwise.
func (a *app) followDetail() tea.Cmd {
	d := a.detail
	if d == nil || a.view != inJobs {
		return nil
	}
	row, found := a.cluster.index.Row(d.row.Job)
	old := d.row.Job
	if !found {
		row = listing.Row{Job: old}
		if old.Live() {
			row.Job = old.Vanished()
		}
	}
	if d.row.Fold != nil && d.row.Fold.Partial {
		return nil
	}
	if d.row = row; row.Job.State == old.State && row.Job.Cause == old.Cause {
		return nil
	}
	return d.load(a)
}

func (a *app) turnTab(direction int) tea.Cmd {
	if a.detail == nil {
		return a.openDetail(detailsTab)
	}
	a.detail.tab = tab((int(a.detail.tab+tabCount) + direction) % int(tabCount))
	return a.detail.fetchTab(a)
}

func (d *detailPane) fetchTab(a *app) tea.Cmd {
	switch detail := d.detail; {
	case !d.loaded:
	case d.tab == outputTab:
		return d.readOutput(a)
	case d.tab == scriptTab && !d.script.asked:
		d.script.asked = true
		return func() tea.Msg {
			text, err := d.cluster.Script(a.ctx, detail)
			return reply(func(*app) tea.Cmd {
				d.script.loaded, d.script.text, d.script.err, d.drawn[scriptTab] = true, text, err, 0
				return nil
			})
		}
	}
	return nil
}

func (d *detailPane) view(a *app, height int) []string {
	pane, width := d.text(), a.width-4
	if d.drawn[d.tab] != width {
		pane.lines, d.drawn[d.tab] = d.content(a, width), width
	}
	tabs := make([]string, tabCount)
	for i, name := range tabNames {
		if tabs[i] = a.Theme.Faint(" " + name + " "); tab(i) == d.tab {
			tabs[i] = a.Theme.Reversed("[" + name + "]")
		}
	}
	body, subtitle := pane.view(a, height-2), ""
	if d.tab == outputTab {
		subtitle = d.output.title(pane.follow && d.row.Job.State.Active())
	}
	return slices.Concat([]string{
		a.rule(listing.Title(d.row.Job), strings.Join(tabs, "")),
		a.Theme.Faint(spread("   "+subtitle, pane.position()+" ", a.width)),
	}, body)
}

func (d *detailPane) content(a *app, width int) []string {
	say := func(text string) []string { return theme.Wrap(model.Printable(text), width, "") }
	var lines []string
	switch {
	case d.tab == whyTab:
		lines = listing.Why(a.Theme, d.diagnosis, width, a.howToFix(d.row.Job), true)
	case d.tab == detailsTab:
		lines = listing.Details(a.Theme, d.detail, width, a.now())
	case !d.loaded || d.err != nil:
	case d.tab == outputTab:
		return d.output.lines(width, say)
	case d.script.err != nil:
		return say(d.script.err.Error())
	case d.script.loaded:
		return listing.LogLines(d.script.text, width)
	default:
		return say("Asking the scheduler…")
	}
	if !d.loaded {
		return append(lines, "", a.Theme.Faint("Asking the scheduler…"))
	}
	if d.err != nil {
		return slices.Concat(lines, []string{""}, say("This is from the last poll. The scheduler did not answer: "+d.err.Error()))
	}
	return lines
}

func (a *app) askSearch() tea.Cmd {
	pane, e := a.detail.text(), newEntry("/", "")
	e.hint = "text to find; then " + a.keyFor("next_match") + " and " + a.keyFor("previous_match") + " for the next and previous"
	e.done = func(a *app, text string) tea.Cmd {
		if pane.query, pane.match = text, pane.top-1; text == "" {
			return nil
		}
		return a.findNext(1)
	}
	a.dialogs = append(a.dialogs, e)
	return nil
}

func (a *app) findNext(direction int) tea.Cmd {
	if a.detail == nil {
		return nil
	}
	if pane := a.detail.text(); pane.query != "" && !pane.find(direction) {
		return a.warn("not found: " + pane.query)
	}
	return nil
}
