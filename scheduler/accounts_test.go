package scheduler

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// dearAccounts is a fake that counts the polls which brought accounts.
type dearAccounts struct {
	*fake
	wanted atomic.Bool
	polls  atomic.Int32
}

func (d *dearAccounts) AskForAccounts(wanted bool) { d.wanted.Store(wanted) }

func (d *dearAccounts) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	if d.wanted.Load() {
		d.polls.Add(1)
	}
	return d.fake.Jobs(ctx, query, out)
}

func TestAccountsArePolledSoonAndOnlyWhileTheyAreWanted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dear := &dearAccounts{fake: &fake{}}
		fleet := fleetOf(policy{}, dear.fake)
		fleet.hosts[0].clusters[0].backend = dear
		watch := fleet.Watch(t.Context(), Scope{All: true}, time.Hour)
		time.Sleep(time.Minute)
		same(t, "polls before", dear.polls.Load(), 0)
		watch.SetAccounts(true)
		time.Sleep(time.Minute)
		same(t, "polls once wanted", dear.polls.Load(), 1)
		watch.SetAccounts(false)
		time.Sleep(3 * time.Hour)
		same(t, "polls in the end", dear.polls.Load(), 1)
	})
}
