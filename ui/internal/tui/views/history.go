package views

import (
	"context"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/detail"
	"hpcq/ui/internal/tui/joblist"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

const historySpan = 24 * time.Hour

// history is the jobs that ended lately.
type history struct {
	list     *joblist.List
	fetching part.Latest
	loading  bool
	scope    scheduler.Scope // of the last fetch
	fetched  time.Time
	failures []scheduler.Failure
}

func newHistory() *history { return &history{list: joblist.New(joblist.Options{Sort: listing.ByEnd})} }

func (v *history) Info() Info {
	return Info{
		Name: "history", Title: "History", Help: "History of the last 24 hours",
		Opens:    detail.Blank,
		Offers:   "those that ended",
		Failures: v.failures,
		OwnJobs:  &OwnJobs{Index: v.list.Index(), Fetched: v.fetched},
	}
}

func (v *history) Bindings(s part.State) []part.Binding {
	return append(v.list.Bindings(s), part.Hint(keys.Refresh, "refresh"))
}

func (v *history) Move(by int) { v.list.Move(by) }

func (v *history) Update(s part.State, event part.Event) part.Request {
	// A poll matters only if the view was opened before any cluster had been reached.
	if event == part.Polled && v.list.Index() != nil {
		return nil
	}
	recent := event != part.Refreshed && s.Now.Sub(v.fetched) < keptFor
	upToDate := v.scope == s.Scope && (v.loading || recent)
	clusters := s.Clusters()
	if upToDate || len(clusters) == 0 {
		return nil
	}
	return v.fetch(clusters, s.Scope)
}

func (v *history) fetch(clusters []*scheduler.Cluster, scope scheduler.Scope) part.Request {
	v.scope = scope
	v.loading = true
	return v.fetching.Fetch(func(ctx context.Context) part.Finish {
		ended, failures := scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]*model.Job, error) {
			return c.History(ctx, scope, historySpan)
		})
		index := listing.NewIndex(ended)
		return func(s part.State) part.Request {
			v.loading = false
			v.fetched = s.Now
			v.failures = failures
			return v.list.Show(s, index)
		}
	})
}

func (v *history) Draw(f part.Frame) []string {
	tables := f.Tables
	tables.ShowUsers = f.Scope.All || f.Saved
	return v.list.Draw(f, tables.HistoryColumns(), v.emptyText())
}

func (v *history) emptyText() string {
	switch {
	case len(v.failures) > 0:
		return joblist.Unanswered
	case v.loading || v.list.Index() == nil:
		return joblist.Asking
	}
	return "No job has ended in the last 24 hours."
}
