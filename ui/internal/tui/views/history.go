package views

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/detail"
	"hpcq/ui/internal/tui/joblist"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

const (
	historySpan = 24 * time.Hour
	// Accounting is asked again by itself no sooner than this, or than this many times what it took to answer.
	historyRest, historyRestFactor = 30 * time.Second, 10
	// A record that is missing this long after its job ended is not waited for.
	accountingLag = time.Minute
)

// history is the jobs that ended lately: those that accounting has, and those that polls have shown to end since.
type history struct {
	list *joblist.List

	fetching part.Serial
	scope    scheduler.Scope // of the last fetch
	clusters int             // how many it asked
	fetched  time.Time
	took     time.Duration
	failures []scheduler.Failure
	records  *records // nil until the first answer

	merging    part.Latest
	merged     *records // those that the list shows
	unrecorded []*model.Job
	lastEnd    time.Time // when a poll last added to those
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
	switch {
	case len(s.Clusters()) == 0:
		return nil
	case v.scope != s.Scope || v.clusters != len(s.Clusters()):
		v.fetching.Drop()
		return v.fetch(s)
	case event == part.Refreshed || v.outdated(s, event):
		return part.Batch{v.fetch(s), v.merge(s)}
	}
	return v.merge(s)
}

// outdated reports whether to ask again unbidden. Only accounting knows what a job used, but while the user is away
// the polls must do, since the budget has no request to spare.
func (v *history) outdated(s part.State, event part.Event) bool {
	age := s.Now.Sub(v.fetched)
	reopenedLate := event == part.Opened && age >= keptFor
	awaitsRecords := len(v.unrecorded) > 0 && v.fetched.Before(v.lastEnd.Add(accountingLag))
	rested := age >= max(historyRest, historyRestFactor*v.took)
	return !v.fetching.Busy() && (reopenedLate || s.Attended && awaitsRecords && rested)
}

func (v *history) fetch(s part.State) part.Request {
	clusters, scope, before := s.Clusters(), s.Scope, v.records
	v.scope = scope
	v.clusters = len(clusters)
	return v.fetching.Fetch(func(ctx context.Context) part.Finish {
		start := time.Now()
		ended, failures := scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]*model.Job, error) {
			jobs, err := c.History(ctx, scope, historySpan)
			if err != nil && len(jobs) == 0 {
				return before.of(c, scope), err // a failure is not an empty history
			}
			return jobs, err
		})
		took, answer := time.Since(start), newRecords(scope, ended)
		return func(s part.State) part.Request {
			v.fetched = s.Now
			v.took = took
			v.failures = failures
			v.records = answer
			return v.merge(s)
		}
	})
}

// merge adds to the records the jobs that polls have shown to end. It asks no cluster anything.
func (v *history) merge(s part.State) part.Request {
	if v.records == nil {
		return nil
	}
	current, shown, earlier, snapshots := v.records, v.merged, v.unrecorded, s.Snapshots
	if shown != nil && shown.scope != current.scope {
		earlier = nil
	}
	return v.merging.Compute(func(context.Context) part.Finish {
		unrecorded := current.unrecorded(snapshots, earlier)
		if current == shown && slices.Equal(unrecorded, earlier) {
			return nil
		}
		known := newJobSet(earlier)
		moreEnded := slices.ContainsFunc(unrecorded, func(job *model.Job) bool { return !known.overlaps(job) })
		index := listing.NewIndex(current.with(unrecorded))
		return func(s part.State) part.Request {
			v.merged = current
			v.unrecorded = unrecorded
			if moreEnded {
				v.lastEnd = s.Now
			}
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
	case v.fetching.Busy() || v.merged == nil || v.merged != v.records:
		return joblist.Asking
	}
	return "No job has ended in the last 24 hours."
}
