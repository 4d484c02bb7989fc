package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/internal/pick"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

var wheelRows = map[tea.MouseButton]int{tea.MouseWheelUp: -3, tea.MouseWheelDown: 3}

// point takes a click or a turn of the wheel. Either only moves about, and neither reaches a dialog.
func (a *app) point(mouse tea.Mouse) part.Request {
	a.noteUser()
	if a.dialogs.IsOpen() || tooSmall(a.canvas) {
		return nil
	}
	a.gate.dropHeld(time.Now()) // it was meant for the row that the cursor now leaves
	if rows, isWheel := wheelRows[mouse.Button]; isWheel {
		return part.Move{By: rows}
	}
	if mouse.Button != tea.MouseLeft {
		return nil
	}
	s := a.state()
	if mouse.Y == 0 {
		return a.clickTab(s, mouse.X)
	}
	if clickable, takesClicks := a.stage.front().(part.Clickable); takesClicks {
		return clickable.Click(s, part.Point{X: mouse.X, Y: mouse.Y})
	}
	return nil
}

func (a *app) clickTab(s part.State, x int) part.Request {
	shown := titleOf(s, a.stage.views, a.stage.view.Info()).tabs
	at, isOnTab := shown.At(x)
	if !isOnTab {
		return nil
	}
	a.stage.page = nil
	return part.ShowView{Name: a.stage.views[at].Info().Name}
}

func (a *app) toggleMouse() part.Request {
	a.mouse = !a.mouse
	if a.mouse {
		return part.Inform("the mouse is on: a click selects, and the wheel scrolls")
	}
	wayBack := a.state().Keys.Phrase("; %s turns it on", keys.Mouse)
	return part.Inform("the mouse is off, so you can select text" + wayBack)
}

func (a *app) mouseMode() tea.MouseMode {
	return pick.If(a.mouse, tea.MouseModeCellMotion, tea.MouseModeNone)
}
