package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// diary is the reservations that were last listed for the cluster's own user, by the poller or for anyone else.
type diary struct{ last atomic.Pointer[diaryPage] }

type diaryPage struct {
	reservations []model.Reservation
	read         time.Time
}

// Reservations lists those that are in force or to come, the first to begin first, with whether the scope's user may
// use each. For a queue it keeps to those that have some of its nodes, or to the one whose queue it is.
func (c *Cluster) Reservations(ctx context.Context, scope Scope) (model.Calendar, error) {
	calendar, _, err := c.calendar(ctx, backend.CalendarQuery{User: cmp.Or(scope.User, c.User)})
	if err != nil {
		return calendar, err
	}
	if hidden := c.Hidden(ctx, model.OthersReservations, scope); hidden.Any() {
		calendar.Caveats = append(calendar.Caveats, hidden.String())
		calendar.Private = []model.Subject{hidden.Subject}
	}
	if scope.Queue == "" || len(calendar.Reservations) == 0 {
		return calendar, err
	}
	ownsQueue := func(r model.Reservation) bool { return r.Queue == scope.Queue }
	if at := slices.IndexFunc(calendar.Reservations, ownsQueue); at >= 0 {
		calendar.Reservations = calendar.Reservations[at : at+1]
		return calendar, nil
	}
	nodes, err := c.Nodes(ctx)
	inQueue := map[string]bool{}
	for _, node := range model.NodesOf(scope.Queue, nodes) {
		inQueue[node.Name] = true
	}
	calendar.Reservations = slices.DeleteFunc(calendar.Reservations, func(r model.Reservation) bool {
		return !r.AllHosts && !slices.ContainsFunc(r.Hosts, func(host string) bool { return inQueue[host] })
	})
	return calendar, err
}

func (c *Cluster) calendar(ctx context.Context, query backend.CalendarQuery) (model.Calendar, int, error) {
	calendar, requests, err := backend.Calendar(ctx, c.backend, query)
	if err != nil {
		return model.Calendar{}, requests, err
	}
	now := c.Now()
	isOver := func(r model.Reservation) bool { return r.Over(now) }
	calendar.Reservations = slices.DeleteFunc(calendar.Reservations, isOver)
	for i := range calendar.Reservations {
		calendar.Reservations[i].Cluster = c.Name
	}
	model.SortReservations(calendar.Reservations)
	if query.User == c.User {
		c.diary.last.Store(&diaryPage{slices.Clone(calendar.Reservations), time.Now()})
	}
	return calendar, requests, nil
}

// MarkReserved gives the nodes the Claims of the reservations that are in force, so that they are free only if the
// user may use them. With no user it is the cluster's own. If it fails, it gives the nodes as they are.
func (c *Cluster) MarkReserved(ctx context.Context, nodes []model.Node, user string) ([]model.Node, error) {
	return c.markReservedFor(ctx, nodes, cmp.Or(user, c.User))
}

// markReservedFor takes no user as someone who may use no reservation.
func (c *Cluster) markReservedFor(ctx context.Context, nodes []model.Node, user string) ([]model.Node, error) {
	if len(nodes) == 0 {
		return nodes, nil
	}
	calendar, _, err := c.calendar(ctx, backend.CalendarQuery{User: user})
	if errors.Is(err, errors.ErrUnsupported) {
		return nodes, nil
	}
	return model.MarkReserved(nodes, calendar.Reservations, c.Now()), err
}

const (
	reservationsEvery = time.Hour
	// A reservation may be ended early, so while the user is there, one that has nodes is asked about sooner.
	// So is a listing that failed.
	reservationsInDoubtEvery = 10 * time.Minute
)

// reservationChore lists the reservations at the start, and then hourly.
func (p *poller) reservationChore() *chore {
	var asked time.Time
	var failed bool
	c := p.tracker.cluster
	isReserved := func(node model.Node) bool { return node.Reserved() }
	due := func(now time.Time, current pace) bool {
		last := asked
		if page := c.diary.last.Load(); page != nil && page.read.After(last) {
			last = page.read
		}
		age := now.Sub(last)
		if age < reservationsInDoubtEvery || current.leftAlone() {
			return age >= reservationsEvery
		}
		return age >= reservationsEvery || failed || slices.ContainsFunc(p.snapshot.Nodes, isReserved)
	}
	run := func(ctx context.Context) {
		asked = time.Now()
		_, requests, err := c.calendar(ctx, backend.CalendarQuery{User: c.User})
		failed = err != nil && !errors.Is(err, errors.ErrUnsupported)
		p.budget.charge(requests - 1)
		p.watch.change(func() {
			if p.showReservations() {
				p.snapshot.Version++
			}
		})
	}
	return &chore{urgency: canWait, due: due, run: run, givesWay: true}
}

// showReservations puts the last that were listed in the snapshot, and marks its nodes as of now.
// It reports whether there are any, or were.
func (p *poller) showReservations() bool {
	c := p.tracker.cluster
	page := c.diary.last.Load()
	if page == nil || len(page.reservations)+len(p.snapshot.Reservations) == 0 {
		return false
	}
	p.snapshot.Reservations = page.reservations
	p.snapshot.Nodes = model.MarkReserved(p.snapshot.Nodes, page.reservations, c.Now())
	return true
}
