package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/heap"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

// polls is the last that the watch has told.
type polls struct {
	watch     *scheduler.Watch
	saved     bool
	snapshots []scheduler.Snapshot
	poll      *part.Poll
	tables    listing.TableContext

	foldWorkflows bool
}

func newPolls(watch *scheduler.Watch, options Options) polls {
	return polls{
		watch:  watch,
		saved:  options.Saved,
		poll:   part.NewPoll(nil),
		tables: listing.TableContext{Chosen: options.Config.Columns, ShowRules: true},

		foldWorkflows: options.Config.FoldWorkflows,
	}
}

// pollMsg is an update from the watch.
type pollMsg struct {
	update scheduler.Update
	poll   *part.Poll // nil if no job or node has changed
	err    error      // why the screen cannot go on
}

// await prepares a new poll before any of it is shown, so that the header never describes rows that are not there.
func (p *polls) await(ctx context.Context) tea.Cmd {
	watch, shown, last := p.watch, p.snapshots, p.poll
	return func() tea.Msg {
		update, err := watch.Next(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err == nil {
			err = update.Hopeless()
		}
		msg := pollMsg{update: update, err: err}
		if !slices.EqualFunc(shown, update.Snapshots, sameContent) {
			msg.poll = preparePoll(last, update.Snapshots)
		}
		return msg
	}
}

func sameContent(a, b scheduler.Snapshot) bool {
	samePoll := func(x, y scheduler.Remembered) bool { return x.Cluster == y.Cluster && x.Polled.Equal(y.Polled) }
	return a.Name == b.Name && a.Version == b.Version && slices.EqualFunc(a.Remembered, b.Remembered, samePoll)
}

func preparePoll(last *part.Poll, snapshots []scheduler.Snapshot) *part.Poll {
	poll := last.Next(snapshots)
	hasListing := func(s scheduler.Snapshot) bool {
		return !s.Polled.IsZero() || len(s.Remembered) > 0 && !s.Remembered[0].Partial
	}
	if slices.ContainsFunc(snapshots, hasListing) {
		heap.Hold(poll.JobsHeld())
	}
	return poll
}

func (p *polls) take(msg pollMsg) {
	p.snapshots = msg.update.Snapshots
	if msg.poll != nil {
		p.poll = msg.poll
	}
	p.tables.Warnings = p.poll.Warnings
	p.tables.Use = useIn(p.snapshots)
	p.tables.AsOf = map[string]model.Time{}
	for _, snapshot := range p.snapshots {
		if len(snapshot.Remembered) == 0 {
			p.tables.AsOf[snapshot.Name] = snapshot.AsOf
		}
		for _, poll := range snapshot.Remembered {
			p.tables.AsOf[poll.Cluster] = poll.AsOf
		}
	}
	listsEveryone := func(s scheduler.Snapshot) bool {
		return s.Scope.All || len(s.Remembered) > 0 && s.Remembered[0].Scope.All
	}
	p.tables.ShowUsers = p.saved || slices.ContainsFunc(p.snapshots, listsEveryone)
	p.tables.ShowClusters = len(p.snapshots) > 1 || len(p.tables.AsOf) > 1
}

func (p *polls) inFlight() bool {
	return slices.ContainsFunc(p.snapshots, func(s scheduler.Snapshot) bool { return !s.Asking.IsZero() })
}

func (p *polls) refresh(withNodes bool) {
	if withNodes {
		p.watch.RefreshWithNodes()
	} else {
		p.watch.Refresh()
	}
}
