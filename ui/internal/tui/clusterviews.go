package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// clusterViews is the state of Nodes, Queues and Users.
type clusterViews struct {
	*world
	nodeCursor, queueCursor, userCursor cursor
	nodeTable                           listing.Table[*model.Node]
	queueTable                          listing.Table[*listing.QueueLoad]
	userTable                           listing.Table[*listing.UserLoad]
	mapped                              bool
	mapWidth                            int // in nodes

	queues  []*listing.QueueLoad
	users   []*listing.UserLoad
	facts   map[place]*viewFacts
	request int
}

// viewFacts is what Queues or Users needs beyond the poll. It is fetched when the view is opened.
type viewFacts struct {
	asked    time.Time
	clusters int
	entries  []clusterFacts
	failures []scheduler.Failure
}

type clusterFacts struct {
	name   string
	queues []model.Queue
	shares map[string]float64
}

func (v *clusterViews) move(view place, by int) {
	switch view {
	case inNodes:
		if v.mapped {
			by *= max(1, v.mapWidth)
		}
		v.nodeCursor.move(by, len(v.nodes))
	case inQueues:
		v.queueCursor.move(by, len(v.queues))
	case inUsers:
		v.userCursor.move(by, len(v.users))
	}
}

// filter picks the jobs of the row under the cursor. It is empty if there is no row.
func (v *clusterViews) filter(view place, severalClusters bool) string {
	var text, cluster string
	switch {
	case view == inNodes && v.nodeCursor.at < len(v.nodes):
		node := v.shownNodes()[v.nodeCursor.at]
		text, cluster = "host:"+node.Name, node.Cluster
	case view == inQueues && v.queueCursor.at < len(v.queues):
		text, cluster = "queue:"+v.queues[v.queueCursor.at].Name, v.queues[v.queueCursor.at].Cluster
	case view == inUsers && v.userCursor.at < len(v.users):
		text, cluster = "user:"+v.users[v.userCursor.at].Name, v.users[v.userCursor.at].Cluster
	}
	if text != "" && severalClusters {
		text += " cluster:" + cluster
	}
	return text
}

// fetchFacts asks for what the open view lacks. Unless forced, it asks again only when the view is reopened.
func (a *app) fetchFacts(forced bool) tea.Cmd {
	view, clusters := a.view, a.clusters()
	old := a.cluster.facts[view]
	if view&(inQueues|inUsers) == 0 || old != nil && old.clusters == len(clusters) && !forced {
		return nil
	}
	facts := &viewFacts{asked: a.now(), clusters: len(clusters)}
	if a.cluster.facts[view] = facts; old != nil {
		facts.entries = old.entries
	}
	return func() tea.Msg {
		entries, failures := scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]clusterFacts, error) {
			if view == inUsers {
				return []clusterFacts{{name: c.Name, shares: c.Shares(a.ctx)}}, nil
			}
			queues, err := c.Queues(a.ctx)
			return []clusterFacts{{name: c.Name, queues: queues}}, err
		})
		return reply(func(a *app) tea.Cmd {
			facts.entries, facts.failures = entries, failures
			return a.addUp()
		})
	}
}

// addUp works out the rows of Queues or Users. It leaves out a cluster until everyone's jobs are in, since its sums would be wrong.
func (a *app) addUp() tea.Cmd {
	v, view, snapshots := &a.cluster, a.view, a.snapshots
	if v.facts[view] == nil {
		return nil
	}
	v.request++
	request, entries := v.request, v.facts[view].entries
	return func() tea.Msg {
		var queues []*listing.QueueLoad
		var users []*listing.UserLoad
		for _, s := range snapshots {
			var facts clusterFacts
			if at := slices.IndexFunc(entries, func(f clusterFacts) bool { return f.name == s.Name }); at >= 0 {
				facts = entries[at]
			}
			if s.Scope != (scheduler.Scope{All: true}) {
				continue
			}
			if view == inQueues {
				queues = append(queues, listing.QueueLoads(facts.queues, s.Nodes, s.Jobs, s.AsOf)...)
			} else {
				users = append(users, listing.UserLoads(s.Jobs, s.Nodes, facts.shares, s.AsOf)...)
			}
		}
		return reply(func(*app) tea.Cmd {
			if request == v.request && view == inQueues {
				v.queues = queues
			} else if request == v.request {
				v.users = users
			}
			return nil
		})
	}
}

func (a *app) refreshCluster(forced bool) tea.Cmd { return tea.Batch(a.fetchFacts(forced), a.addUp()) }

// plainTable draws the window of a table that has nothing to mark or fold.
func plainTable[T any](a *app, table *listing.Table[T], c *cursor, rows []T, height int, empty string) []string {
	if len(rows) == 0 {
		return []string{"", "", "   " + empty}
	}
	from, to := c.window(len(rows), height-2)
	lines := table.Lines(rows[from:to], a.width-3, a.Theme)
	for i, line := range lines {
		if lines[i] = "  " + line; i == c.at-from+1 {
			lines[i] = a.Theme.Bold("▌ " + line)
		}
	}
	position := ""
	if len(rows) > to-from {
		position = a.Theme.Faint(fmt.Sprintf("%d of %d ", c.at+1, len(rows)))
	}
	return append([]string{spread("", position, a.width)}, lines...)
}

func (a *app) clusterView(height int) []string {
	v, waiting := &a.cluster, "Asking the scheduler…"
	if len(a.statusLines()) > 0 {
		waiting = "There is nothing to show."
	}
	switch {
	case a.view == inQueues:
		v.queueTable.Columns = a.setting.QueueColumns()
		return plainTable(a, &v.queueTable, &v.queueCursor, v.queues, height, waiting)
	case a.view == inUsers:
		if v.userTable.Columns = a.setting.UserColumns(); !a.awaitingScope() && len(v.index.Jobs) == 0 {
			waiting = "Nobody has a job in the queue."
		}
		return plainTable(a, &v.userTable, &v.userCursor, v.users, height, waiting)
	case v.mapped && len(v.nodes) > 0:
		return a.nodeMap(height)
	}
	v.nodeTable.Columns = a.setting.NodeColumns()
	return plainTable(a, &v.nodeTable, &v.nodeCursor, v.nodes, height, waiting)
}
