package tui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

const (
	// Someone who has pressed no key for this long is not in the middle of typing.
	typingPause = time.Second
	// A prompt that interrupts typing ignores keys this long.
	typeAhead = 300 * time.Millisecond
)

// loginMsg is a question from a login. Closing answer declines it.
type loginMsg struct {
	model.Prompt
	answer chan string
}

// logins puts the questions of logins to the user.
type logins struct {
	prompts  <-chan loginMsg
	answered time.Time
}

func (l *logins) await(ctx context.Context) tea.Cmd {
	prompts := l.prompts
	return func() tea.Msg {
		select {
		case login := <-prompts:
			return login
		case <-ctx.Done():
			return nil
		}
	}
}

func (l *logins) ask(login loginMsg, lastKey time.Time) part.Request {
	if login.NoAnswer {
		close(login.answer)
		return part.Inform(model.Printable(login.Host + ": " + login.Text))
	}
	entry := dialog.NewEntry(login.Text, "")
	entry.Title = "Log in as " + login.Host
	for line := range strings.Lines(login.Notice) {
		entry.Paragraphs = append(entry.Paragraphs, strings.TrimRight(line, "\r\n"))
	}
	entry.Hint = "enter to send, esc to skip this host"
	entry.Secret = login.Secret
	entry.Entered = func(s part.State, text string) part.Request {
		login.answer <- text
		l.answered = s.Now
		return nil
	}
	entry.Dismissed = func(part.State) part.Request {
		close(login.answer)
		return nil
	}
	// What is typed straight after an answer is meant for the next round.
	typingSomethingElse := time.Since(lastKey) < typingPause && lastKey.After(l.answered)
	if typingSomethingElse {
		return part.Ask{Dialog: entry, DeafFor: typeAhead}
	}
	return part.Ask{Dialog: entry}
}
