package tui

import (
	"errors"
	"os"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/notify"
)

// world is everything that is derived from a poll. It is built off the UI's goroutine.
type world struct {
	index        *listing.Index
	nodes        []*model.Node // those out of service first
	nodesInOrder []*model.Node
	capacity     listing.Capacity
	problems     []*listing.Problem
}

func newWorld(snapshots []scheduler.Snapshot) *world {
	var jobs [][]*model.Job
	var nodes []model.Node
	for _, s := range snapshots {
		jobs, nodes = append(jobs, s.Jobs), append(nodes, s.Nodes...)
	}
	index := listing.NewIndex(slices.Concat(jobs...))
	if slices.ContainsFunc(snapshots, func(s scheduler.Snapshot) bool { return !s.Polled.IsZero() }) {
		collectFor(len(index.Jobs))
	}
	w := &world{index: index, nodes: listing.SortNodes(nodes), capacity: listing.CapacityOf(nodes), problems: listing.Problems(index.Jobs, nodes)}
	for i := range nodes {
		w.nodesInOrder = append(w.nodesInOrder, &nodes[i])
	}
	return w
}

func sameContent(a, b scheduler.Snapshot) bool { return a.Name == b.Name && a.Version == b.Version }

// awaitUpdate lays a new poll out before it shows any of it, so that the header never describes rows that are not there.
func (a *app) awaitUpdate() tea.Cmd {
	shown := a.snapshots
	return func() tea.Msg {
		update, err := a.watch.Next(a.ctx)
		if a.ctx.Err() != nil {
			return nil
		}
		var next *world
		if !slices.EqualFunc(shown, update.Snapshots, sameContent) {
			next = newWorld(update.Snapshots)
		}
		return reply(func(a *app) tea.Cmd {
			if err == nil {
				err = update.Hopeless()
			}
			if a.fatal = err; err != nil || a.terminalGone() {
				return tea.Quit
			}
			return tea.Batch(a.land(update, next), a.awaitUpdate())
		})
	}
}

func (a *app) land(update scheduler.Update, next *world) tea.Cmd {
	a.snapshots = update.Snapshots
	a.setting = listing.TableContext{AsOf: map[string]model.Time{}, ShowClusters: len(a.snapshots) > 1, Chosen: a.Config.Columns}
	for _, s := range a.snapshots {
		a.setting.AsOf[s.Name] = s.AsOf
		a.setting.ShowUsers = a.setting.ShowUsers || s.Scope.All || a.Saved
	}
	a.report(update.Settled)
	cmds := []tea.Cmd{a.gather(update.Changed)}
	if next != nil {
		if len(a.cluster.nodes) == 0 {
			a.startAtNodes(next)
		}
		a.cluster.world = next
		cmds = append(cmds, a.jobs.show(a, next.index), a.refreshCluster(false), a.followDetail())
		if a.history.index == nil {
			cmds = append(cmds, a.refreshHistory(false))
		}
	}
	return tea.Batch(cmds...)
}

// startAtNodes opens saved output that lists only nodes on the view that shows them.
func (a *app) startAtNodes(next *world) {
	if len(next.nodes) > 0 && errors.Is(a.snapshots[0].Err, errors.ErrUnsupported) {
		a.view = inNodes
	}
}

// Clusters answer at different moments, so changes are gathered this long before they are told.
const burst = 1500 * time.Millisecond

func (a *app) gather(changed []*model.Job) tea.Cmd {
	if a.digest.Add(changed); len(changed) == 0 || a.digesting {
		return nil
	}
	a.digesting = true
	return after(burst, (*app).announce)
}

func (a *app) announce() tea.Cmd {
	a.digesting = false
	news, ok := a.digest.Take(a.cluster.index.Jobs)
	if !ok {
		return nil
	}
	// The result of an action that the user has just taken matters more.
	if a.now().Sub(a.notice.since) > 2*burst {
		a.tell(news.Jobs[0].State, a.now().Format("15:04 ")+news.Summary)
	}
	var cmds []tea.Cmd
	if a.Config.Bell {
		cmds = append(cmds, tea.Raw("\a"))
	}
	if a.Config.Desktop {
		cmds = append(cmds, tea.Raw(notify.Desktop(news.Summary, os.Getenv("TMUX") != "")))
	}
	if command := a.Config.NotifyCommand; command != "" {
		cmds = append(cmds, func() tea.Msg {
			if err := notify.Run(a.ctx, command, news); err != nil {
				return reply(func(a *app) tea.Cmd { return a.warn(err.Error()) })
			}
			return nil
		})
	}
	return tea.Batch(cmds...)
}

// clusters lists those that have been reached.
func (a *app) clusters() []*scheduler.Cluster {
	var clusters []*scheduler.Cluster
	for _, s := range a.snapshots {
		if s.Cluster != nil {
			clusters = append(clusters, s.Cluster)
		}
	}
	return clusters
}

// wantedScope widens the user's choice on the views that add up everyone's jobs.
func (a *app) wantedScope() scheduler.Scope {
	if a.view&(inQueues|inUsers) != 0 {
		return scheduler.Scope{All: true}
	}
	return a.Scope
}

// awaitingScope reports whether some cluster's rows do not yet answer what the user asked for.
func (a *app) awaitingScope() bool {
	return len(a.snapshots) == 0 || slices.ContainsFunc(a.snapshots, func(s scheduler.Snapshot) bool { return s.Polled.IsZero() || s.Scope != a.wantedScope() })
}

func (a *app) switchTo(view place) tea.Cmd {
	a.view, a.detail = view, nil
	a.watch.SetScope(a.wantedScope())
	old := a.cluster.facts[view]
	return tea.Batch(a.refreshCluster(old != nil && a.now().Sub(old.asked) > keptFor), a.refreshHistory(false))
}

func (a *app) setAll(all bool) tea.Cmd {
	if a.Saved {
		return a.inform("saved output shows every user's jobs")
	}
	a.Scope.All, a.Scope.User = all, ""
	return a.switchTo(a.view)
}

func (a *app) refresh() tea.Cmd {
	a.watch.Refresh()
	if a.detail != nil {
		return a.detail.load(a)
	}
	return tea.Batch(a.refreshCluster(true), a.refreshHistory(true))
}
