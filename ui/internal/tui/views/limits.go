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

	finding part.Latest // the jobs of a licence
}

func (v *limits) Info() Info {
	return Info{
		Name: "limits", Title: "Limits", Help: "Limits and reservations", NeedsNoJobs: true, Failures: v.failures,
	}
}

func (v *limits) Bindings(s part.State) []part.Binding {
	return []part.Binding{
		{Action: keys.Open, Hint: v.openHint(), Run: v.open},
		{
			Action: keys.AllUsers, Hint: pick.If(s.Scope.All, "mine", "everyone"),
			Run: part.Always(part.SetAllUsers{All: !s.Scope.All}),
		},
		noFilter("Open a row to filter its jobs or nodes."),
		part.Hint(keys.Refresh, "refresh"),
		part.Hint(keys.Back, "back"),
	}
}

func (v *limits) openHint() string {
	if r, found := v.reservations.rowAt(v.at); found {
		return pick.If(len(r.Hosts) > 0 || r.AllHosts, "its nodes", "")
	}
	limit, found := v.limits.rowAt(v.at - len(v.reservations.rows))
	return pick.If(found && (limit.Setter == model.SetByLicence || listing.JobsUnder(limit) != ""), "its jobs", "")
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
	clusters, scope := s.Clusters(), s.Scope
	isOtherQuestion := v.clusters != len(clusters) || v.scope != scope
	reopenedLate := event == part.Opened && s.Now.Sub(v.asked) > keptFor
	if !isOtherQuestion && !reopenedLate && event != part.Refreshed {
		return nil
	}
	if v.scope != scope {
		v.limits, v.fetched = section[model.Allowance]{}, time.Time{}
		v.fetching.Drop()
	}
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
	if limit.Setter == model.SetByLicence {
		return v.findJobsOf(s, limit)
	}
	filter := listing.JobsUnder(limit)
	if filter == "" {
		return part.Inform("A listing does not tell which jobs count against this limit.")
	}
	return listJobsOf(s, filter, limit.Cluster)
}

// Attend implements part.Attentive. Jobs that are found after the user has moved on must not take the screen.
func (v *limits) Attend(_ part.State, inFront bool) part.Request {
	if !inFront {
		v.finding.Drop()
	}
	return nil
}

// findJobsOf asks the scheduler, since a poll does not tell who has a licence or wants it.
func (v *limits) findJobsOf(s part.State, licence model.Allowance) part.Request {
	cluster := s.Fleet.Cluster(licence.Cluster)
	if cluster == nil {
		return part.Warn(licence.Cluster + " cannot be reached now.")
	}
	return v.finding.Fetch(func(ctx context.Context) part.Finish {
		jobs, err := cluster.JobsNeeding(ctx, licence.Resource)
		switch {
		case err != nil:
			return part.Always(part.Warn("The jobs of licence " + licence.Name + " are not known: " + err.Error()))
		case len(jobs) == 0:
			return part.Always(part.Inform("No job that you can see has licence " + licence.Name + " or asks for it."))
		}
		return func(s part.State) part.Request { return listJobsOf(s, listing.FilterOf(jobs), licence.Cluster) }
	})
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
