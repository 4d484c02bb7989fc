package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/notify"
)

// place is a part of the screen that has keys of its own. Several can be joined with |.
type place uint16

const (
	inJobs place = 1 << iota
	inHistory
	inNodes
	inQueues
	inUsers
	inDetail
	inPage

	inJobLists = inJobs | inHistory
	inViews    = inJobLists | inNodes | inQueues | inUsers
	anywhere   = inViews | inDetail | inPage
)

// app is the root model. Only Update changes it, and all I/O happens in commands.
type app struct {
	Options
	ctx          context.Context
	fleet        *scheduler.Fleet
	watch        *scheduler.Watch
	now          func() time.Time
	prompts      <-chan loginMsg
	terminalGone func() bool
	bindings     []binding

	width, height int
	snapshots     []scheduler.Snapshot
	setting       listing.TableContext

	view          place
	jobs, history jobList
	cluster       clusterViews
	past          pastJobs
	detail        *detailPane
	page          *page
	dialogs       []dialog

	actions
	digest    notify.Digest
	digesting bool
	notice    notice
	lastKey   time.Time
	ticking   bool
	fatal     error
}

// reply is the result of a command, which knows what to do with itself.
type reply func(*app) tea.Cmd

func newApp(ctx context.Context, fleet *scheduler.Fleet, options Options, now func() time.Time) (*app, error) {
	bindings, err := rebound(options.Config.Keys)
	if err != nil {
		return nil, err
	}
	a := &app{Options: options, ctx: ctx, fleet: fleet, now: now, bindings: bindings, view: inJobs, lastKey: now().Add(-time.Second), terminalGone: func() bool { return false }}
	a.jobs, a.history = newJobList(listing.ByState, options.Filter), newJobList(listing.ByEnd, "")
	a.cluster = clusterViews{world: newWorld(nil), facts: map[place]*viewFacts{}}
	a.watch = fleet.Watch(ctx, options.Scope, options.Config.Interval.Value())
	return a, nil
}

func (a *app) Init() tea.Cmd { return tea.Batch(a.awaitUpdate(), a.awaitLogin()) }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
		a.jobs.table.Forget()
	case tea.KeyPressMsg:
		a.touch()
		cmd = a.press(msg)
	case tea.PasteMsg:
		if len(a.dialogs) > 0 {
			cmd = a.dialogs[0].handle(a, msg)
		}
	case tea.MouseWheelMsg:
		a.touch()
		if len(a.dialogs) == 0 {
			a.move(map[tea.MouseButton]int{tea.MouseWheelUp: -3, tea.MouseWheelDown: 3}[msg.Button])
		}
	case reply:
		cmd = msg(a)
	}
	return a, tea.Batch(cmd, a.tick())
}

func (a *app) touch() {
	a.lastKey = a.now()
	a.watch.Touch()
}

func (a *app) where() place {
	switch {
	case a.page != nil:
		return inPage
	case a.detail != nil:
		return inDetail
	}
	return a.view
}

// after runs a reply later.
func after(d time.Duration, then reply) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return then })
}

// While someone is at the keys, ages count in seconds. After this they are shown as times of day, and nothing ticks.
const attentionSpan = 30 * time.Second

func (a *app) attended() bool { return a.now().Sub(a.lastKey) < attentionSpan }

func (a *app) tick() tea.Cmd {
	waiting := false
	for _, s := range a.snapshots {
		waiting = waiting || !s.Asking.IsZero()
	}
	if a.ticking || !a.attended() && !waiting && len(a.countdowns) == 0 {
		return nil
	}
	a.ticking = true
	return after(time.Second, func(a *app) tea.Cmd {
		a.ticking = false
		return nil
	})
}

// notice is the line above the footer.
type notice struct {
	text  string
	tone  model.State
	since time.Time
}

func (a *app) tell(tone model.State, text string) tea.Cmd {
	a.notice = notice{text, tone, a.now()}
	return nil
}

func (a *app) inform(text string) tea.Cmd { return a.tell(model.Unknown, text) }
func (a *app) warn(text string) tea.Cmd   { return a.tell(model.Errored, text) }
