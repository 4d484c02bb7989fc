package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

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
	calendar, requests, err := c.readCalendar(ctx, query)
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
		c.diary.write(calendar.Reservations, now)
	} else {
		c.diary.compare(calendar.Reservations, now)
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

// noteReservationsOf lets the poller know of those that were read with the site's rules.
func (c *Cluster) noteReservationsOf(book rules.Book) {
	diary, hasThem := book.(rules.Diary)
	if !hasThem {
		return
	}
	if calendar, known := diary.Calendar(""); known {
		c.diary.compare(calendar.Reservations, c.Now())
	}
}
