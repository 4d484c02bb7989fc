package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

const (
	historySpan = 24 * time.Hour
	// What is fetched when a view is opened, and never polled, is good for this long.
	keptFor = time.Minute
)

// pastJobs is the state of the History view's fetch.
type pastJobs struct {
	scope    scheduler.Scope
	fetched  time.Time
	loading  bool
	request  int
	failures []scheduler.Failure
}

func (a *app) refreshHistory(forced bool) tea.Cmd {
	p, clusters, scope := &a.past, a.clusters(), a.Scope
	fresh := p.scope == scope && (p.loading || !forced && a.now().Sub(p.fetched) < keptFor)
	if a.view != inHistory || fresh || len(clusters) == 0 {
		return nil
	}
	p.scope, p.loading = scope, true
	p.request++
	request := p.request
	return func() tea.Msg {
		jobs, failures := scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]*model.Job, error) { return c.History(a.ctx, scope, historySpan) })
		index := listing.NewIndex(jobs)
		return reply(func(a *app) tea.Cmd {
			if request != p.request {
				return nil
			}
			p.fetched, p.loading, p.failures = a.now(), false, failures
			return a.history.show(a, index)
		})
	}
}
