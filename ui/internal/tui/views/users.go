package views

import (
	"context"

	"hpcq/internal/pick"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// fairShares is by user.
type fairShares = map[string]float64

// users is what each user holds and waits for.
type users struct {
	sums sums[fairShares, *listing.UserLoad]
}

func newUsers() *users {
	v := &users{}
	v.sums.list = newRoster(listing.UserKind, export.Users,
		"name", "running", "pending", "gpus", "oldest_wait_seconds", "fair_share")
	return v
}

func (v *users) Info() Info {
	return Info{Name: "users", Title: "Users", Help: "Users", NeedsEveryone: true, Failures: v.sums.failures}
}

func (v *users) Bindings(part.State) []part.Binding {
	own := []part.Binding{{Action: keys.Open, Hint: "its jobs", Run: v.listJobs}, part.Hint(keys.Refresh, "refresh")}
	return append(own, v.sums.list.bindings()...)
}

func (v *users) Move(by int) { v.sums.list.move(by) }

func (v *users) Click(s part.State, at part.Point) part.Request {
	return v.sums.list.table.Click(s, at)
}

func (v *users) Update(s part.State, event part.Event) part.Request {
	return v.sums.update(s, event, v)
}

func (*users) FetchFacts(ctx context.Context, c *scheduler.Cluster) (fairShares, error) {
	return c.Shares(ctx), nil
}

func (*users) AddUp(s scheduler.Snapshot, shares fairShares) []*listing.UserLoad {
	return listing.UserLoads(s.Jobs, s.Nodes, shares, s.AsOf)
}

func (v *users) listJobs(s part.State) part.Request {
	user, ok := v.sums.list.table.Current()
	if !ok {
		return nil
	}
	return listJobsOf(s, "user:"+user.Name, user.Cluster)
}

func (v *users) Draw(f part.Frame) []string {
	empty := noRowsYet(f)
	if !f.AwaitingScope() && len(f.Poll.Index.Jobs) == 0 {
		empty = pick.If(len(f.Hidden()) > 0, noneVisible, "Nobody has a job in the queue.")
	}
	return v.sums.list.draw(f, f.Tables.UserColumns(), empty)
}
