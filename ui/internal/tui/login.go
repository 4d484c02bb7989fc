package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

const (
	// Someone who has pressed no key for this long is not in the middle of typing.
	typingPause = time.Second
	// A key that comes this soon after a prompt was meant for something else.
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
	// isExpected holds from the launch, a retry or an answer, until the polls are in or the user turns to the rows.
	isExpected bool
}

// refreshed expects a prompt only where the user can have meant to try a login again.
func (l *logins) refreshed(snapshots []scheduler.Snapshot) {
	wasRefused := func(s scheduler.Snapshot) bool { return scheduler.LinkStateOf(s.Err) == scheduler.LinkRefused }
	l.isExpected = slices.ContainsFunc(snapshots, wasRefused)
}

// polled stops expecting a prompt once each cluster has answered or failed.
func (l *logins) polled(snapshots []scheduler.Snapshot) {
	mayYetAsk := func(s scheduler.Snapshot) bool { return !s.Asking.IsZero() || s.Polled.IsZero() && s.Err == nil }
	l.isExpected = l.isExpected && slices.ContainsFunc(snapshots, mayYetAsk)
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

// ask leaves a prompt shut unless the user expects it, since sites count each wrong password.
func (l *logins) ask(login loginMsg, snapshots []scheduler.Snapshot) part.Request {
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
	entry.Shut = !l.isExpected
	entry.ShutHint = "press enter to answer, esc to skip this host"
	entry.Entered = func(s part.State, text string) part.Request {
		login.answer <- text
		l.answered = s.Now
		l.isExpected = true
		return nil
	}
	entry.Dismissed = func(part.State) part.Request {
		close(login.answer)
		return nil
	}
	// What is typed straight after an answer is meant for the next round.
	isNextRound := time.Since(l.answered) < typingPause
	hasRows := func(s scheduler.Snapshot) bool { return len(s.Jobs)+len(s.Remembered) > 0 }
	if l.isExpected && (isNextRound || !slices.ContainsFunc(snapshots, hasRows)) {
		return part.Ask{Dialog: entry}
	}
	return part.Ask{Dialog: entry, DeafFor: typeAhead}
}
