package views

import (
	"context"
	"maps"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

var accountsKey = keys.Action{Name: "by_account", Help: "add users up by account", Defaults: []string{"A"}}

// users is what each user, or each account, holds and waits for.
type users struct {
	sums      sums[fairShares, *listing.UserLoad]
	byAccount bool
	spare     *roster[*listing.UserLoad] // the one that is not shown, which keeps its filter and order
}

func newUsers() *users {
	orders := []string{"name", "running", "pending", "gpus", "oldest_wait_seconds", "fair_share"}
	v := &users{spare: newRoster(listing.AccountKind, export.Accounts, orders...)}
	v.sums.list = newRoster(listing.UserKind, export.Users, orders...)
	return v
}

func (v *users) Info() Info {
	info := Info{
		Name: "users", Title: "Users", Help: "Users",
		NeedsEveryone: true, NeedsAccounts: true, Failures: v.sums.failures,
	}
	for _, cluster := range slices.Sorted(maps.Keys(v.sums.facts)) {
		if hidden := v.sums.facts[cluster].hidden; hidden.Any() {
			info.Hidden = append(info.Hidden, hidden)
		}
	}
	return info
}

func (v *users) Bindings(part.State) []part.Binding {
	own := []part.Binding{
		{Action: keys.Open, Hint: "its jobs", Run: v.listJobs},
		{Action: accountsKey, Hint: pick.If(v.byAccount, "users", "accounts"), Run: v.toggleAccounts},
	}
	return slices.Concat(own, v.sums.list.bindings(), []part.Binding{part.Hint(keys.Refresh, "refresh")})
}

func (v *users) Move(by int) { v.sums.list.move(by) }

func (v *users) Click(s part.State, at part.Point) part.Request {
	return v.sums.list.table.Click(s, at)
}

func (v *users) Update(s part.State, event part.Event) part.Request {
	return v.sums.update(s, event, userSums{v.byAccount})
}

func (v *users) toggleAccounts(s part.State) part.Request {
	v.byAccount = !v.byAccount
	v.sums.list, v.spare = v.spare, v.sums.list
	return v.Update(s, part.Polled)
}

// fairShares is those that a cluster shows.
type fairShares struct {
	list   []model.FairShare
	hidden scheduler.Hidden
}

// userSums is a summer.
type userSums struct{ byAccount bool }

func (userSums) FetchFacts(ctx context.Context, c *scheduler.Cluster) (fairShares, error) {
	return fairShares{list: c.FairShares(ctx), hidden: c.HiddenShares(ctx, scheduler.Scope{All: true})}, nil
}

func (u userSums) AddUp(s scheduler.Snapshot, shares fairShares) []*listing.UserLoad {
	addUp := pick.If(u.byAccount, listing.AccountLoads, listing.UserLoads)
	return addUp(s.Jobs, s.Nodes, shares.list, s.AsOf)
}

func (v *users) listJobs(s part.State) part.Request {
	row, ok := v.sums.list.table.Current()
	switch {
	case !ok:
		return nil
	case !v.byAccount:
		return listJobsOf(s, "user:"+row.Name, row.Cluster)
	case row.Name != "":
		return listJobsOf(s, listing.AccountWord(row.Name), row.Cluster)
	}
	var others []string
	for _, other := range v.sums.list.given {
		if other.Cluster == row.Cluster && other.Name != "" {
			others = append(others, listing.Not+listing.AccountWord(other.Name))
		}
	}
	return listJobsOf(s, strings.Join(others, " "), row.Cluster)
}

func (v *users) Draw(f part.Frame) []string {
	empty := noRowsYet(f)
	if !f.AwaitingScope() && len(f.Poll.Index.Jobs) == 0 {
		empty = pick.If(len(f.Hidden()) > 0, noneVisible, "Nobody has a job in the queue.")
	}
	if v.byAccount {
		f.Title = "Accounts"
		return v.sums.list.draw(f, f.Tables.AccountColumns(), empty)
	}
	return v.sums.list.draw(f, f.Tables.UserColumns(), empty)
}
