package tui

import (
	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
	"hpcq/ui/internal/tui/views"
)

// detour is a visit to one view for the sake of a row of another. However it ends, it leaves no filter or scope behind.
type detour struct {
	from  string
	to    views.Visitable
	scope scheduler.Scope // as the user had chosen it
}

func (a *app) visit(view views.Visitable, filter string, scope scheduler.Scope) tea.Cmd {
	ended := a.endDetour()
	a.detour = &detour{from: a.stage.view.Info().Name, to: view, scope: a.scope}
	a.scope = scope
	narrowed := a.carryOut(view.Visit(a.state(), filter))
	return tea.Batch(ended, narrowed, a.showView(view.Info().Name))
}

func (a *app) endDetour() tea.Cmd {
	ended := a.detour
	if ended == nil {
		return nil
	}
	a.detour = nil
	a.scope = ended.scope
	return a.carryOut(ended.to.EndVisit(a.state()))
}

func (a *app) showView(name string) tea.Cmd {
	var ended tea.Cmd
	if a.detour != nil && name != a.detour.to.Info().Name {
		ended = a.endDetour()
	}
	a.stage.show(name)
	return tea.Batch(ended, a.openView())
}

func (a *app) goBack() tea.Cmd {
	if a.detour != nil && a.stage.viewInFront() {
		return a.showView(a.detour.from)
	}
	return a.carryOut(a.stage.back())
}
