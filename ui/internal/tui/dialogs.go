package tui

import (
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// dialog takes the keys and the bottom of the screen. Those that open meanwhile wait their turn.
type dialog interface {
	handle(a *app, msg tea.Msg) tea.Cmd
	lines(a *app) []string
}

// A dialog that opens by itself ignores keys this long, so that what was typed for something else cannot answer it.
const typeAhead = 300 * time.Millisecond

func (a *app) closeDialog() { a.dialogs = a.dialogs[1:] }

// heading is a dialog's title and text.
type heading struct {
	title     string
	text      []string
	deafUntil time.Time
}

func (h *heading) lines(a *app) []string {
	if h.title == "" {
		return nil
	}
	var body []string
	for _, text := range h.text {
		for _, line := range theme.Wrap(model.Printable(text), a.width-4, "  ") {
			body = append(body, "   "+line)
		}
	}
	if room := max(2, a.height-8); len(body) > room {
		body = slices.Concat(body[:room/2], []string{"   …"}, body[len(body)-(room-1)/2:])
	}
	return append([]string{a.rule(model.Printable(h.title), "")}, body...)
}

type choice struct {
	key, label string
	run        func(*app) tea.Cmd
}

// question is answered by one key. Enter is never a yes.
type question struct {
	heading
	choices []choice
}

func (q *question) handle(a *app, msg tea.Msg) tea.Cmd {
	key, ok := msg.(tea.KeyPressMsg)
	if !ok || a.now().Before(q.deafUntil) {
		return nil
	}
	pressed := strings.ToLower(key.String())
	if at := slices.IndexFunc(q.choices, func(c choice) bool { return c.key == pressed }); at >= 0 {
		a.closeDialog()
		return q.choices[at].run(a)
	}
	if pressed == "n" || pressed == "esc" || pressed == "q" {
		a.closeDialog()
		return a.inform("nothing was changed")
	}
	return nil
}

func (q *question) lines(a *app) []string {
	var hints string
	for _, c := range append(slices.Clone(q.choices), choice{key: "n", label: "no"}) {
		hints += "   " + a.Theme.Bold(c.key) + " " + c.label
	}
	return append(q.heading.lines(a), "", hints)
}

// entry is answered by a line of text.
type entry struct {
	heading
	label, hint   string
	input         textinput.Model
	changed, done func(a *app, text string) tea.Cmd
	dropped       func(*app) tea.Cmd
}

func newEntry(label, text string) *entry {
	e := &entry{label: label, input: textinput.New()}
	e.changed, e.dropped = func(*app, string) tea.Cmd { return nil }, func(*app) tea.Cmd { return nil }
	e.input.SetVirtualCursor(false) // its own cursor would blink, and so never let the program rest
	e.input.SetValue(text)
	e.input.Focus()
	return e
}

func (e *entry) handle(a *app, msg tea.Msg) tea.Cmd {
	if a.now().Before(e.deafUntil) {
		return nil
	}
	if key, ok := msg.(tea.KeyPressMsg); ok {
		switch key.String() {
		case "enter":
			a.closeDialog()
			return e.done(a, e.input.Value())
		case "esc":
			a.closeDialog()
			return e.dropped(a)
		case "up", "down":
			a.move(map[string]int{"up": -1, "down": 1}[key.String()])
			return nil
		}
	}
	before := e.input.Value()
	if e.input, _ = e.input.Update(msg); e.input.Value() == before {
		return nil
	}
	return e.changed(a, e.input.Value())
}

func (e *entry) lines(a *app) []string {
	letters, at := append([]rune(e.input.Value()), ' '), e.input.Position()
	if e.input.EchoMode == textinput.EchoNone {
		letters, at = []rune{' '}, 0
	}
	before := " " + a.Theme.Bold(model.Printable(e.label)) + " " + model.Printable(string(letters[:at]))
	before = ansi.TruncateLeft(before, max(0, ansi.StringWidth(before)-a.width+4), "…")
	line := before + a.Theme.Reversed(model.Printable(string(letters[at]))) + model.Printable(string(letters[at+1:]))
	return append(e.heading.lines(a), line, " "+a.Theme.Faint(e.hint))
}

// loginMsg is a question from a login. Closing answer declines it.
type loginMsg struct {
	model.Prompt
	answer chan string
}

func (a *app) awaitLogin() tea.Cmd {
	return func() tea.Msg {
		select {
		case login := <-a.prompts:
			return reply(func(a *app) tea.Cmd {
				a.askLogin(login)
				return a.awaitLogin()
			})
		case <-a.ctx.Done():
			return nil
		}
	}
}

func (a *app) askLogin(login loginMsg) {
	e := newEntry(login.Text, "")
	e.title, e.hint = "Log in as "+login.Host, "enter to send, esc to skip this host"
	if a.now().Sub(a.lastKey) < time.Second {
		e.deafUntil = a.now().Add(typeAhead)
	}
	for line := range strings.Lines(login.Notice) {
		e.text = append(e.text, strings.TrimRight(line, "\r\n"))
	}
	if login.Secret {
		e.input.EchoMode = textinput.EchoNone
	}
	e.done = func(a *app, text string) tea.Cmd {
		login.answer <- text
		a.lastKey = a.now().Add(-time.Second) // what is typed next is meant for the next round
		return nil
	}
	e.dropped = func(*app) tea.Cmd {
		close(login.answer)
		return nil
	}
	a.dialogs = append(a.dialogs, e)
}
