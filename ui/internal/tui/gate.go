package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// What the screen says of input that it ignored.
const (
	ignoredBurst   = "ignored keys that came all at once, as pasted text does; press one at a time"
	ignoredEarly   = "ignored a key that came before this could be read; press it again"
	ignoredResized = "ignored a key, since the window had changed size; press it again"
	ignoredPaste   = "ignored pasted text"
	ignoredShut    = "ignored keys that may have been meant for the list; wait a second, then press enter"
)

// gate is what the root keeps so that only a person acts, and only on what they can see.
type gate struct {
	rhythm  rhythm
	holding bool        // a key waits to see whether more follow
	release part.Latest // of that key
	resized bool        // the last key found the window changed
	acted   time.Time   // when the last key that acts was pressed
	ignored notice      // apart from the other notice, which must not hide it or be lost to it
}

// keystroke is a key on its way through the gate.
type keystroke struct {
	tea.KeyPressMsg
	at    time.Time
	alone bool // it has been held, and no other came near it
}

// hear notes a key or a paste. A key that is held was then only the start of a burst.
func (g *gate) hear(input tea.Msg, now time.Time) {
	if g.holding {
		g.rhythm.prolong(now)
	}
	g.rhythm.hear(input, now)
	g.ignored.dismissIfRead(now)
	g.dropHeld(now)
}

func (g *gate) dropHeld(now time.Time) {
	if g.holding {
		g.holding = false
		g.release.Drop()
		g.ignore(ignoredBurst, now)
	}
}

func (g *gate) ignore(text string, now time.Time) {
	g.rhythm.spoil(now)
	g.ignored.show(part.Warn(text), now)
}

// hold hands a key on once it has proved to be alone.
func (g *gate) hold(key keystroke, next func(part.State, keystroke) part.Request) part.Request {
	if !g.rhythm.quietBefore(key.at) {
		g.ignore(ignoredBurst, key.at)
		return nil
	}
	g.holding = true
	pass := func(s part.State) part.Request {
		g.holding = false
		g.ignored = notice{}
		key.alone = true
		return next(s, key)
	}
	// If the process stands still, one wait can end before the next key is read. The second gives that key its turn.
	return g.release.After(burstGap/2, func(part.State) part.Request { return g.release.After(burstGap/2, pass) })
}

func (a *app) press(pressed tea.KeyPressMsg) tea.Cmd {
	s := a.state()
	a.gate.hear(pressed, s.Now)
	switch pressed.String() {
	case "ctrl+c":
		return tea.Quit
	case "ctrl+z":
		return a.suspend()
	}
	return a.carryOut(a.dispatch(s, keystroke{KeyPressMsg: pressed, at: s.Now}))
}

// paste takes text that the terminal has marked as pasted, which is only ever for an entry or a form.
func (a *app) paste(pasted tea.PasteMsg) part.Request {
	s := a.state()
	a.gate.hear(pasted, s.Now)
	entry, isEntry := a.dialogs.Front().(*dialog.Entry)
	isOpenEntry := isEntry && !entry.Shut
	_, isForm := a.dialogs.Front().(*dialog.Form)
	if !isOpenEntry && !isForm || a.dialogs.IsDeaf(s.Now) || tooSmall(s.Canvas) {
		a.gate.ignore(ignoredPaste, s.Now)
		return nil
	}
	return a.dialogs.Handle(s, pasted)
}

func (a *app) dispatch(s part.State, key keystroke) part.Request {
	switch front := a.dialogs.Front().(type) {
	case nil:
		return a.keyToStage(s, key)
	case dialog.Asker:
		return a.keyToQuestion(s, key, front)
	case *dialog.Entry:
		// A key that came too early shows that the user is typing something else, and so will the next ones be.
		front.Shut = front.Shut || a.dialogs.IsDeaf(key.at)
		if front.Shut {
			return a.keyToShutEntry(s, key, front)
		}
	}
	return a.keyToEntry(s, key)
}

func (a *app) keyToQuestion(s part.State, key keystroke, question dialog.Asker) part.Request {
	if !key.alone {
		return a.gate.hold(key, a.dispatch)
	}
	if question.IsYes(key.KeyPressMsg) {
		if tooSmall(s.Canvas) || !question.Fits(s.Canvas) {
			return nil // the screen says so
		}
		if a.gate.resized {
			a.gate.ignore(ignoredResized, s.Now)
			return nil
		}
		if a.dialogs.IsDeaf(key.at) {
			a.gate.ignore(ignoredEarly, s.Now)
			return nil
		}
	}
	return a.dialogs.Handle(s, key.KeyPressMsg)
}

// keyToShutEntry takes only enter, which opens it, and esc, and those only after a pause in the typing.
func (a *app) keyToShutEntry(s part.State, key keystroke, entry *dialog.Entry) part.Request {
	isMeant := a.gate.rhythm.pause >= typingPause && a.gate.rhythm.quietBefore(key.at) && !a.dialogs.IsDeaf(key.at)
	switch {
	case isMeant && key.Code == tea.KeyEscape:
		a.gate.ignored = notice{}
		return a.dialogs.Handle(s, key.KeyPressMsg)
	case isMeant && key.Code == tea.KeyEnter && !tooSmall(s.Canvas):
		a.gate.ignored = notice{}
		entry.Shut = false
		a.gate.rhythm.lineEnded = true // what follows at once is the rest of a paste
	default:
		a.gate.ignore(ignoredShut, s.Now)
	}
	return nil
}

// keyToEntry lets a burst in, since text may be pasted there, up to the end of its first line.
func (a *app) keyToEntry(s part.State, key keystroke) part.Request {
	switch {
	case tooSmall(s.Canvas) && key.Code != tea.KeyEscape:
		return nil
	case a.gate.rhythm.spoilt || a.gate.rhythm.lineEnded:
		a.gate.ignore(ignoredBurst, s.Now)
		return nil
	case a.dialogs.IsDeaf(key.at):
		a.gate.ignore(ignoredEarly, s.Now)
		return nil
	}
	entry := a.dialogs.Front()
	request := a.dialogs.Handle(s, key.KeyPressMsg)
	if a.dialogs.Front() != entry {
		a.gate.rhythm.endLine(s.Now)
	}
	return request
}

// keyToStage lets through those keys of a burst that only move about, until the burst shows itself to be text.
func (a *app) keyToStage(s part.State, key keystroke) part.Request {
	a.notice.dismissIfRead(s.Now)
	a.logins.isExpected = false
	binding, isBound := a.stage.bindingOf(s, key.KeyPressMsg)
	action, heard := binding.Action, a.gate.rhythm
	isText := heard.follows && key.Text != "" && (!isBound || heard.lineEnded)
	switch {
	// To take a cancel back is always safe, and must work however hastily the key is struck.
	case a.changes.CountingDown() && action.Is(keys.Back):
		return a.changes.UndoAll()
	case a.changes.CountingDown() && action.Is(keys.Undo):
		return binding.Run(s)
	case a.changes.PreparingRerun() && !a.changes.Sending() && action.Is(keys.Back):
		return a.changes.DropRerun()
	// A long action goes on for minutes, in which the user must be able to leave a pane.
	case a.changes.SendingAtLength() && action.Is(keys.Back) && a.stage.viewInFront():
		return a.changes.Undo()
	case heard.spoilt || isText:
		a.gate.ignore(ignoredBurst, s.Now)
		return nil
	case !isBound || tooSmall(s.Canvas) && !action.Is(keys.Quit):
		return nil
	case action.Deliberate && !key.alone:
		return a.gate.hold(key, a.dispatch)
	case action.Acts:
		return a.act(s, binding, key.at)
	}
	return binding.Run(s)
}

// act runs a key that does something on the cluster, if what it would hit was on the screen when it was pressed.
func (a *app) act(s part.State, binding part.Binding, pressed time.Time) part.Request {
	if a.gate.resized {
		a.gate.ignore(ignoredResized, s.Now)
		return nil
	}
	if guarded, isGuarded := a.stage.front().(part.Guarded); isGuarded {
		then := s
		then.Now = pressed
		if objection := guarded.UnsafeToAct(then); objection != "" {
			return part.Warn(objection)
		}
	}
	a.gate.acted = pressed
	return binding.Run(s)
}
