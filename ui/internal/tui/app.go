package tui

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"hpcq/scheduler"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/tui/acting"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// app is the root model. It routes messages to the parts, and their requests onward.
// Only Update changes it, and all I/O happens in commands.
type app struct {
	ctx          context.Context
	fleet        *scheduler.Fleet
	keys         keys.Map
	saved        bool
	typo         part.Typo
	logPane      config.LogPane
	terminalGone func() bool
	terminalSize func() (width, height int, err error)

	canvas  part.Canvas
	mouse   bool            // is hpcq's, and not the terminal's
	scope   scheduler.Scope // as the user chose it
	polls   polls
	stage   stage
	detour  *detour // nil unless a row of another view has led to the open one
	dialogs dialog.Queue
	gate    gate
	changes *acting.Changes
	logins  logins
	news    news
	notice  notice
	clock   clock
	fatal   error
}

func newApp(ctx context.Context, fleet *scheduler.Fleet, options Options) (*app, error) {
	keyMap, err := newKeyMap(options.Config)
	if err != nil {
		return nil, err
	}
	watch := fleet.Watch(ctx, options.Scope, options.Config.Interval.Value())
	warning := cmp.Or(options.Config.Unread(), keysWarning(options.Config, keyMap))
	return &app{
		ctx:          ctx,
		fleet:        fleet,
		keys:         keyMap,
		saved:        options.Saved,
		typo:         part.Typo{Filter: options.Filter, Meant: options.Meant},
		logPane:      options.Config.LogPane,
		terminalGone: func() bool { return false },
		terminalSize: func() (int, int, error) { return 0, 0, errors.ErrUnsupported },
		canvas:       part.Canvas{Theme: options.Theme},
		mouse:        options.Config.Mouse,
		scope:        options.Scope,
		polls:        newPolls(watch, options),
		stage:        newStage(options.Filter),
		changes:      acting.New(watch),
		logins:       logins{isExpected: true},
		news:         news{config: options.Config},
		notice:       firstNotice(warning, strings.Join(fleet.SavedAccount(), " · ")),
		clock:        clock{lastKey: time.Now().Add(-typingPause)},
	}, nil
}

// state is what the parts are told.
func (a *app) state() part.State {
	now := time.Now()
	tables := a.polls.tables
	tables.Now = now
	s := part.State{
		Canvas:      a.canvas,
		Keys:        a.keys,
		Fleet:       a.fleet,
		Now:         now,
		Attended:    a.clock.attended(now),
		Saved:       a.saved,
		Typo:        a.typo,
		LogPane:     a.logPane,
		Scope:       a.scope,
		PolledScope: a.stage.polledScope(a.scope),
		Snapshots:   a.polls.snapshots,
		Poll:        a.polls.poll,
		Tables:      tables,
	}
	s.FoldWorkflows = a.polls.foldWorkflows
	s.Keys = a.keys.Among(actionsOf(a.stage.bindings(s)))
	return s
}

func (a *app) Init() tea.Cmd { return tea.Batch(a.polls.await(a.ctx), a.logins.await(a.ctx)) }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	defer a.noteBusy(time.Now())
	cmd := a.route(msg)
	attention := a.carryOut(a.stage.attend(a.state(), a.dialogs.IsOpen() || tooSmall(a.canvas)))
	a.polls.watch.Focus(a.stage.focus())
	a.polls.watch.SetAccounts(a.stage.view.Info().NeedsAccounts)
	somethingIsTimed := a.polls.inFlight() || a.changes.CountingDown() || a.changes.Sending()
	return a, tea.Batch(cmd, attention, a.clock.tick(somethingIsTimed))
}

func (a *app) noteBusy(since time.Time) { a.gate.rhythm.wasBusy(since, time.Now()) }

func (a *app) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.canvas.Width, a.canvas.Height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		a.noteUser()
		redraw := a.checkSize()
		return tea.Batch(redraw, a.press(msg))
	case tea.PasteMsg:
		return a.carryOut(a.paste(msg))
	case tea.MouseWheelMsg:
		return a.carryOut(a.point(msg.Mouse()))
	case tea.MouseClickMsg:
		return a.carryOut(a.point(msg.Mouse()))
	case tea.ColorProfileMsg:
		if msg.Profile >= colorprofile.ANSI256 { // with fewer colours there is no shade of the background
			return tea.RequestBackgroundColor
		}
	case tea.BackgroundColorMsg:
		if msg.Color != nil {
			a.canvas.Theme = a.canvas.Theme.On(msg.Color, msg.IsDark())
		}
	case part.Result:
		return a.carryOut(msg.Deliver(a.state()))
	case tea.ResumeMsg:
		a.gate.rhythm.comeBack(time.Now())
	case programEndedMsg:
		a.gate.rhythm.comeBack(time.Now())
		return a.carryOut(msg.complaint())
	case pollMsg:
		return a.receivePoll(msg)
	case loginMsg:
		return tea.Batch(a.carryOut(a.logins.ask(msg, a.polls.snapshots)), a.logins.await(a.ctx))
	case tickMsg:
		a.clock.ticking = false
	}
	return nil
}

// noteUser records that someone is at the keys.
func (a *app) noteUser() {
	a.clock.lastKey = time.Now()
	a.polls.watch.Touch()
}

func (a *app) receivePoll(msg pollMsg) tea.Cmd {
	if msg.err != nil || a.terminalGone() {
		a.fatal = msg.err
		return tea.Quit
	}
	return tea.Batch(a.showPoll(msg), a.polls.await(a.ctx))
}

func (a *app) showPoll(msg pollMsg) tea.Cmd {
	a.polls.take(msg)
	a.logins.polled(a.polls.snapshots)
	requests := part.Batch{a.changes.Report(msg.update.Settled), a.news.gather(msg.update.Changed, msg.update.Warned)}
	if msg.poll != nil {
		requests = append(requests, a.stage.polled(a.state()))
	}
	return a.carryOut(requests)
}
