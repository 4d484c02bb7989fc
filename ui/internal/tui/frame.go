package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

const (
	minWidth, minHeight = 40, 10
	// A list needs this many lines to show the row that a key would act on.
	minRoom = 3
)

func tooSmall(c part.Canvas) bool { return c.Width < minWidth || c.Height < minHeight }

func (a *app) View() tea.View {
	defer a.noteBusy(time.Now())
	s := a.state()
	view := tea.NewView(s.Theme.Finish(a.draw(s)))
	view.AltScreen = true
	view.MouseMode = a.mouseMode()
	view.WindowTitle = "hpcq"
	if counts := s.Poll.Index.Counts; counts.Total() > 0 {
		view.WindowTitle += ": " + withHidden(counts.String(), s.Hidden())
	}
	return view
}

// draw gives the part in front the room that the header and the bottom leave.
func (a *app) draw(s part.State) string {
	if tooSmall(s.Canvas) {
		return ansi.Wordwrap("hpcq needs a larger window. Keys are ignored.", max(1, s.Width), "")
	}
	frame := part.Frame{
		State:      s,
		DialogOpen: a.dialogs.IsOpen(),
		Countdowns: a.changes.Countdowns(s.Now),
		Elsewhere:  a.stage.offers(s.Keys),
	}
	info := a.stage.view.Info()
	if info.ShowsRemembered {
		s = s.WithRemembered()
	}
	frame.Title = info.Title
	title := titleOf(s, a.stage.views, info)
	top := []string{title.line}
	if a.stage.viewInFront() {
		lines, gaugesFit := totalsLines(s, countsLine(s, info), title.leftOver)
		top = append(top, lines...)
		frame.NeedsGauges = !gaugesFit
	}
	status := statusLines(s, info, frame.DialogOpen)
	frame.Troubled = len(status) > 0
	status = append(status, hiddenLines(s, info)...)
	top = append(top, status[:min(len(status), s.Height/3)]...)

	bottom := a.bottomLines(s, s.Height-len(top)-minRoom)
	if s.Framed() && !frame.DialogOpen && strings.TrimSpace(bottom[0]) == "" {
		bottom = bottom[1:] // the frames have the notice's line until there is one
		frame.Spare = 1
	}
	top = top[:min(len(top), s.Height-len(bottom))]
	frame.Top = len(top)
	frame.Room = s.Height - len(top) - len(bottom)

	lines := slices.Concat(top, theme.Fill(a.stage.front().Draw(frame), frame.Room), bottom)
	for i, line := range lines {
		lines[i] = theme.Cut(line, s.Width)
	}
	return strings.Join(lines, "\n")
}

// bottomLines keeps notices within the room. A dialog may take the whole screen.
func (a *app) bottomLines(s part.State, room int) []string {
	var lines []string
	if ignored := a.gate.ignored; ignored.text != "" {
		lines = []string{" " + s.Theme.Paint(ignored.tone, ignored.text)}
	}
	if a.dialogs.IsOpen() {
		return append(lines, a.dialogs.Front().Draw(s.Canvas)...)
	}
	shown := a.notice
	if progress := a.changes.Progress(s); progress != "" {
		if shown.text != "" && a.changes.SendingAtLength() {
			lines = append(lines, shown.lines(s.Canvas)[0]) // other news cannot wait for minutes
		}
		shown = notice{text: progress, tone: model.Pending}
	}
	if shown.text != "" || len(lines) == 0 {
		lines = append(lines, shown.lines(s.Canvas)...)
	}
	return append(lines[:min(len(lines), room-1)], footer(s, a.stage.front().Bindings(s)))
}
