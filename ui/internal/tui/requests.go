package tui

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/ui/internal/tui/part"
)

// carryOut passes a request to whatever it is for, and any request that comes of that too.
func (a *app) carryOut(request part.Request) tea.Cmd {
	switch request := request.(type) {
	case nil:
	case part.Batch:
		cmds := make([]tea.Cmd, len(request))
		for i, one := range request {
			cmds[i] = a.carryOut(one)
		}
		return tea.Batch(cmds...)
	case part.Task:
		return a.start(request)
	case part.Notice:
		a.notice.show(request, time.Now())
	case part.Ask:
		a.dialogs.Add(request, time.Now(), a.gate.acted)

	case part.Move:
		a.stage.front().Move(request.By)
	case part.Open:
		return a.carryOut(a.stage.open(a.state(), request.Pane))
	case part.ShowText:
		a.stage.page = textPage(request)
	case part.ToggleHelp:
		a.stage.toggleHelp(a.state().Keys)
	case part.ToggleMouse:
		return a.carryOut(a.toggleMouse())
	case part.Back:
		return a.goBack()
	case part.ShowView:
		return a.showView(request.Name)
	case part.ListJobs:
		everyone := a.scope
		everyone.All, everyone.User = true, ""
		return a.visit(a.stage.home, request.Filter, everyone)
	case part.ListNodes:
		return a.visit(a.stage.nodes, request.Filter, a.scope)
	case part.SetAllUsers:
		return a.setAllUsers(request.All)
	case part.Refresh:
		a.logins.refreshed(a.polls.snapshots)
		a.polls.refresh(a.stage.view.Info().NeedsNodes)
		return a.carryOut(a.stage.refresh(a.state()))

	case part.Change:
		return a.carryOut(a.changes.Propose(a.state(), request))
	case part.Fix:
		return a.carryOut(a.changes.Fix(a.state(), request.Selection))
	case part.Edit:
		return a.carryOut(a.changes.Edit(a.state(), request.Selection))
	case part.Again:
		return a.carryOut(a.changes.Again(a.state(), request))
	case part.Drain:
		return a.carryOut(a.changes.Drain(a.state(), request.NodeSelection))
	case part.ResumeNodes:
		return a.carryOut(a.changes.ResumeNodes(a.state(), request.NodeSelection))
	case part.Undo:
		return a.carryOut(a.changes.Undo())
	case part.Quit:
		return a.carryOut(a.changes.Quit())

	case part.Copy:
		return tea.SetClipboard(request.Text)
	case part.Emit:
		return tea.Raw(request.Sequence)
	case part.RunProgram:
		return a.leaveTerminal(runProgram(request))
	case part.Exit:
		return tea.Quit
	default:
		panic(fmt.Sprintf("no route for the request %T", request))
	}
	return nil
}

func (a *app) start(task part.Task) tea.Cmd {
	ctx := a.ctx
	if task.Delay > 0 {
		return tea.Tick(task.Delay, func(time.Time) tea.Msg { return task.Run(ctx) })
	}
	return func() tea.Msg { return task.Run(ctx) }
}

// openView has the poll and the current view catch up with a change of view or of scope.
func (a *app) openView() tea.Cmd {
	a.polls.watch.SetScope(a.stage.polledScope(a.scope))
	return a.carryOut(a.stage.view.Update(a.state(), part.Opened))
}

func (a *app) setAllUsers(all bool) tea.Cmd {
	if a.saved {
		return a.carryOut(part.Inform("saved output shows every user's jobs"))
	}
	a.scope.All, a.scope.User = all, ""
	return a.openView()
}
