package views

import (
	"context"
	"errors"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// limits is the reservations above the limits that bind the user. One cursor goes through both.
type limits struct {
	reservations section[model.Reservation]
	limits       section[model.Allowance]
	at           int // among the rows of both

	fetching part.Serial
	asked    time.Time
	scope    scheduler.Scope // that was asked about
	clusters int             // how many were asked
	fetched  time.Time       // zero until the answer has come
	failures []scheduler.Failure
}

func (v *limits) Info() Info {
	return Info{
		Name: "limits", Title: "Limits", Help: "Limits and reservations", NeedsNoJobs: true, Failures: v.failures,
	}
}

func (v *limits) Bindings(s part.State) []part.Binding {
	_, onReservation := v.reservations.rowAt(v.at)
	return []part.Binding{
		{Action: keys.Open, Hint: pick.If(onReservation, "its nodes", "its jobs"), Run: v.open},
		{
			Action: keys.AllUsers, Hint: pick.If(s.Scope.All, "mine", "everyone"),
			Run: part.Always(part.SetAllUsers{All: !s.Scope.All}),
		},
		part.Hint(keys.Refresh, "refresh"),
		part.Hint(keys.Back, "back"),
	}
}

func (v *limits) Move(by int) {
	v.at = max(0, min(v.at+by, len(v.reservations.rows)+len(v.limits.rows)-1))
}

func (v *limits) Click(_ part.State, at part.Point) part.Request {
	if row, hit := v.reservations.rowUnder(at); hit {
		v.at = row
	} else if row, hit := v.limits.rowUnder(at); hit {
		v.at = len(v.reservations.rows) + row
	}
	return nil
}

// Update asks only when the user does, since the limits take as many requests as the site's rules.
func (v *limits) Update(s part.State, event part.Event) part.Request {
	isOtherQuestion := v.clusters != len(s.Clusters()) || v.scope != s.Scope
	reopenedLate := event == part.Opened && s.Now.Sub(v.asked) > keptFor
	if !isOtherQuestion && !reopenedLate && event != part.Refreshed {
		return nil
	}
	if v.scope != s.Scope {
		v.limits, v.fetched = section[model.Allowance]{}, time.Time{}
		v.fetching.Drop()
	}
	clusters, scope := s.Clusters(), s.Scope
	v.asked, v.scope, v.clusters = s.Now, scope, len(clusters)
	return v.fetching.Fetch(func(ctx context.Context) part.Finish {
		reservationsOf := func(c *scheduler.Cluster) ([]model.Reservation, []string, error) {
			calendar, err := c.Reservations(ctx, scope)
			return calendar.Reservations, calendar.Caveats, err
		}
		limitsOf := func(c *scheduler.Cluster) ([]model.Allowance, []string, error) {
			found, err := c.Limits(ctx, scope)
			return found.List, found.Caveats, err
		}
		reservations, unlisted := fetchSection(clusters, reservationsOf)
		allowances, unread := fetchSection(clusters, limitsOf)
		model.SortReservations(reservations.rows)
		listing.SortLimits(allowances.rows)
		return func(s part.State) part.Request {
			v.reservations, v.limits, v.fetched = reservations, allowances, s.Now
			v.reservations.command = s.Fleet.Suggest("reservations")
			v.limits.command = s.Fleet.Suggest(limitsCommand(scope)...)
			v.failures = slices.Concat(unlisted, unread)
			v.Move(0)
			return nil
		}
	})
}

func limitsCommand(scope scheduler.Scope) []string {
	switch {
	case scope.All:
		return []string{"limits", "-a"}
	case scope.User != "":
		return []string{"limits", "-u", scope.User}
	}
	return []string{"limits"}
}

// fetchSection tells what a cluster does not have as a caveat, and not as a failure.
func fetchSection[Row any](
	clusters []*scheduler.Cluster, fetch func(*scheduler.Cluster) (rows []Row, caveats []string, err error),
) (section[Row], []scheduler.Failure) {
	parts, failures := scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]section[Row], error) {
		rows, caveats, err := fetch(c)
		if errors.Is(err, errors.ErrUnsupported) {
			caveats, err = []string{err.Error()}, nil
		}
		own := section[Row]{rows: rows}
		for _, caveat := range caveats {
			own.caveats = append(own.caveats, pick.If(len(clusters) > 1, c.Name+": ", "")+caveat)
		}
		return []section[Row]{own}, err
	})
	all := section[Row]{failed: len(failures) > 0}
	for _, own := range parts {
		all.rows = append(all.rows, own.rows...)
		all.caveats = append(all.caveats, own.caveats...)
	}
	return all, failures
}

func (v *limits) open(s part.State) part.Request {
	if r, found := v.reservations.rowAt(v.at); found {
		return listReservedNodes(s, r)
	}
	limit, found := v.limits.rowAt(v.at - len(v.reservations.rows))
	if !found {
		return nil
	}
	filter := listing.JobsUnder(limit)
	if filter == "" {
		return part.Inform("A listing does not tell which jobs count against this limit.")
	}
	return listJobsOf(s, filter, limit.Cluster)
}

func listReservedNodes(s part.State, r model.Reservation) part.Request {
	if len(r.Hosts) == 0 && !r.AllHosts {
		return part.Inform("This reservation has no nodes.")
	}
	filter := pick.If(r.AllHosts, "", listing.NodesFilter(r.Hosts))
	if s.Tables.ShowClusters {
		filter = widget.Join(" ", filter, "cluster:"+r.Cluster)
	}
	return part.ListNodes{Filter: filter}
}
