package tui

import (
	"errors"
	"os/exec"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"hpcq/scheduler"
	"hpcq/ui/internal/tui/part"
)

// checkSize notices a resize that sent no signal, as under su -c. What was on the screen until then may not have been
// readable, so the key that is being handled must not act.
func (a *app) checkSize() tea.Cmd {
	width, height, err := a.terminalSize()
	a.gate.resized = err == nil && (width != a.canvas.Width || height != a.canvas.Height)
	if !a.gate.resized {
		return nil
	}
	a.canvas.Width, a.canvas.Height = width, height
	return tea.RequestWindowSize // the renderer has to hear of it too
}

// leaveTerminal drops any cancel that is counting down, since it could not be undone while the terminal is another's.
func (a *app) leaveTerminal(leave tea.Cmd) tea.Cmd {
	a.gate.rhythm.away = true
	return tea.Batch(a.carryOut(a.changes.UndoAll()), leave)
}

// suspend needs a shell with job control. Without one the signal is ignored, and the screen would never be resumed.
func (a *app) suspend() tea.Cmd {
	if session, _ := unix.Getsid(0); session == unix.Getpgrp() {
		return a.carryOut(part.Inform("hpcq was not started from a shell, so there is none to go back to"))
	}
	return a.leaveTerminal(tea.Suspend)
}

// programEndedMsg says that a program has given the terminal back.
type programEndedMsg struct {
	name string
	err  error
}

func runProgram(request part.RunProgram) tea.Cmd {
	return tea.Exec(request.Program, func(err error) tea.Msg { return programEndedMsg{name: request.Name, err: err} })
}

// The exit codes of a program that never got to run.
const commandNotFound, sshFailed = 127, 255

// exitCode is that of a program here, or of one on hpcq's own connection.
func exitCode(err error) (code int, exited bool) {
	type remoteExit interface {
		error
		ExitStatus() int
	}
	if exit, isLocal := errors.AsType[*exec.ExitError](err); isLocal {
		return exit.ExitCode(), true
	}
	if exit, isRemote := errors.AsType[remoteExit](err); isRemote {
		return exit.ExitStatus(), true
	}
	return 0, false
}

func (m programEndedMsg) complaint() part.Request {
	code, exited := exitCode(m.err)
	_, isMissing := errors.AsType[*exec.Error](m.err)
	switch {
	case isMissing || errors.Is(m.err, scheduler.ErrNotStarted):
		return part.Warn(m.name + " could not start: " + m.err.Error())
	case code == commandNotFound:
		return part.Warn(m.name + ": a command was not found; check that it is installed on the cluster")
	case m.err == nil || exited && code != sshFailed:
		return nil // a shell ends with the code of its last command, which is no failure of hpcq's
	}
	return part.Warn(m.name + " ended badly: " + m.err.Error())
}
