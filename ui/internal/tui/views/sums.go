package views

import (
	"context"
	"time"

	"hpcq/scheduler"
	"hpcq/ui/internal/tui/part"
)

// summer says how a view adds up everyone's jobs. Both methods run in the background.
type summer[Facts, Row any] interface {
	// FetchFacts asks a cluster for what the rows need beyond the poll.
	FetchFacts(context.Context, *scheduler.Cluster) (Facts, error)
	// AddUp gives one cluster's rows. The facts are zero until they have come.
	AddUp(scheduler.Snapshot, Facts) []Row
}

// sums is a table that is added up again at each poll, with facts that are fetched when its view is opened.
type sums[Facts, Row any] struct {
	list   *roster[Row]
	adding part.Latest
	how    summer[Facts, Row] // as last told, which may be after a fetch began

	fetching part.Serial
	asked    time.Time
	clusters int // how many were asked
	facts    map[string]Facts
	failures []scheduler.Failure
}

func (t *sums[Facts, Row]) update(s part.State, event part.Event, how summer[Facts, Row]) part.Request {
	t.how = how
	reachedOthers := t.clusters != len(s.Clusters())
	reopenedLate := event == part.Opened && s.Now.Sub(t.asked) > keptFor
	if reachedOthers || reopenedLate || event == part.Refreshed {
		return part.Batch{t.fetch(s, how), t.addUp(s, how)}
	}
	return t.addUp(s, how)
}

func (t *sums[Facts, Row]) fetch(s part.State, how summer[Facts, Row]) part.Request {
	type answer struct {
		cluster string
		facts   Facts
	}
	clusters := s.Clusters()
	t.asked = s.Now
	t.clusters = len(clusters)
	t.failures = nil
	return t.fetching.Fetch(func(ctx context.Context) part.Finish {
		answers, failures := scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]answer, error) {
			facts, err := how.FetchFacts(ctx, c)
			return []answer{{cluster: c.Name, facts: facts}}, err
		})
		facts := map[string]Facts{}
		for _, answer := range answers {
			facts[answer.cluster] = answer.facts
		}
		return func(s part.State) part.Request {
			t.facts = facts
			t.failures = failures
			return t.addUp(s, t.how)
		}
	})
}

// addUp leaves out a cluster until everyone's jobs are in, since its sums would be wrong.
func (t *sums[Facts, Row]) addUp(s part.State, how summer[Facts, Row]) part.Request {
	snapshots, facts := s.Snapshots, t.facts
	isWhole := facts != nil && !s.AwaitingScope()
	return t.adding.Compute(func(context.Context) part.Finish {
		var rows []Row
		for _, snapshot := range snapshots {
			if snapshot.Scope == (scheduler.Scope{All: true}) {
				rows = append(rows, how.AddUp(snapshot, facts[snapshot.Name])...)
			}
		}
		return func(s part.State) part.Request {
			t.list.show(s, rows, isWhole)
			return nil
		}
	})
}
