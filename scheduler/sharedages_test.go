package scheduler

import (
	"context"
	"errors"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/share"
)

func TestAWindowsOwnSlowPollIsAsOldAsItsStart(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.takes = 12 * time.Second
		asked := time.Now()
		w := d.open(time.Hour)
		time.Sleep(15 * time.Second)
		same(t, "from the question to the poll's time", w.shows().Polled.Sub(asked), 0)
	})
}

func TestAPollSlowerThanMaxAgeStillServesAPrompt(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.takes = 12 * time.Second
		start := time.Now()
		for _, wantPolls := range []int{1, 1, 2} {
			_, _ = d.bar(5 * time.Second)
			same(t, "polls", d.since(start, "squeue"), wantPolls)
			time.Sleep(3 * time.Second)
		}
	})
}

func TestOneHungRequestDelaysOnlyOnePrompt(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.takes = 40 * time.Second
		deputies := 0
		for _, wantWait := range []time.Duration{10 * time.Second, 0, 0} {
			ctx, unanswered := WithDeputy(WithMaxAge(t.Context(), time.Minute), func() {
				d.edit(func() { deputies++ })
				_, _ = d.bar(time.Minute)
			})
			start := time.Now()
			_, _, err := d.process().Jobs(ctx, Scope{})
			same(t, "gave up", errors.Is(err, share.ErrStillAsking) && unanswered() != nil, true)
			same(t, "waited", time.Since(start).Round(time.Second), wantWait)
			time.Sleep(5 * time.Second)
		}
		d.edit(func() { same(t, "deputies", deputies, 1) })
	})
}

func TestOldRowsKeepTheCauseOfAnError(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.queue = []*model.Job{inError(1)}
		hostKey := cache.NewKey("host")
		c := d.process()
		c.cacheKey = clusterKey(hostKey, c.Scheduler, "", c.User)
		fleet := &Fleet{hosts: []*host{{name: c.Name, clusters: []*Cluster{c}}}}
		w := &window{Watch: fleet.Watch(t.Context(), Scope{}, time.Hour), t: t}
		time.Sleep(5 * time.Second)
		live := w.shows().Jobs[0]
		known := knownCluster{Name: c.Name, User: c.User, Scheduler: c.Scheduler}
		old := known.lastPoll(d.store, hostKey, Scope{}).Jobs[0]
		same(t, "the live row has a cause", live.Why != "", true)
		same(t, "the old row's", old.Why, live.Why)
	})
}

// calendared is a scheduler whose reservations take a command that cannot be kept.
type calendared struct {
	*fake
	err error
}

func (c calendared) Calendar(context.Context, backend.CalendarQuery) (model.Calendar, int, error) {
	c.note("calendar")
	if c.err != nil {
		return model.Calendar{}, 0, c.err
	}
	return model.Calendar{Reservations: []model.Reservation{{Name: "course", Start: 1, AllHosts: true}}}, 1, nil
}

func TestAStatusBarOnPBSListsTheReservationsOnce(t *testing.T) {
	for wantReserved, refusal := range map[bool]error{true: nil, false: backend.Lacks("Torque has none")} {
		atDesk(t, func(t *testing.T, d *desk) {
			for range 2 {
				c := d.process()
				c.Scheduler, c.backend = model.PBS, calendared{d.fake, refusal}
				nodes, err := c.MarkReserved(WithMaxAge(t.Context(), time.Minute), []model.Node{{Name: "n1"}}, "")
				same(t, "error", err, nil)
				same(t, "reserved", nodes[0].Reserved(), wantReserved)
			}
			same(t, "listings", d.count("calendar"), 1)
		})
	}
}
