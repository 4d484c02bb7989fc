// Package tui is the root of hpcq's screen. It routes keys and polls to the parts in the packages below it,
// carries out what they request, and draws the header and footer around them.
package tui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/theme"
)

// Options says what the screen starts with.
type Options struct {
	Config config.Config
	Theme  theme.Theme
	Scope  scheduler.Scope
	Filter string
	Meant  string // the command that Filter may be a mistyping of
	Saved  bool   // there is one listing, of everyone's jobs
}

// Screen is a program that has not started yet, so that a Fleet can be opened with its Ask.
type Screen struct {
	prompts chan loginMsg
}

// New returns a Screen.
func New() *Screen { return &Screen{prompts: make(chan loginMsg)} }

// Ask implements scheduler.Prompter.
func (s *Screen) Ask(ctx context.Context, prompt model.Prompt) (string, error) {
	answer := make(chan string, 1)
	select {
	case s.prompts <- loginMsg{prompt, answer}:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	select {
	case text, answered := <-answer:
		if !answered {
			return "", errors.New("it was not answered")
		}
		return text, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

var errAbandoned = errors.New("the screen did not stop")

// Run shows the screen until the user quits. It returns what the user should still be told afterwards.
func (s *Screen) Run(ctx context.Context, fleet *scheduler.Fleet, options Options) (farewell []string, err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM)
	defer stop()
	a, err := newApp(ctx, fleet, options)
	if err != nil {
		return nil, err
	}
	a.logins.prompts = s.prompts
	a.terminalGone = func() bool { return !term.IsTerminal(int(os.Stdout.Fd())) }
	a.terminalSize = func() (int, int, error) { return term.GetSize(int(os.Stdout.Fd())) }
	ended := make(chan error, 1)
	go func() {
		_, err := tea.NewProgram(a, tea.WithContext(ctx), tea.WithFPS(120)).Run()
		ended <- err
	}()
	// While a pager or shell has the terminal, the program hears nothing, and must not keep hpcq alive.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, func() { ended <- errAbandoned }) })
	err = <-ended
	if errors.Is(err, errAbandoned) {
		return nil, nil
	}
	if errors.Is(err, tea.ErrInterrupted) || ctx.Err() != nil {
		err = nil
	}
	return a.changes.Farewell(), errors.Join(err, a.fatal)
}
