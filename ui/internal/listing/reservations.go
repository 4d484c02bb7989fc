package listing

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// ReservationColumns are the columns of reservations.
func (tc TableContext) ReservationColumns() []Column[model.Reservation] {
	type row = model.Reservation
	return []Column[row]{
		{Title: "NAME", Min: 10, Text: reservationName},
		ClusterColumn(tc, func(r row) string { return r.Cluster }),
		{
			Title: "KIND", Text: func(r row) string { return pick.If(r.Maintenance, "maintenance", "reserved") },
			Brief: func(r row) string { return pick.If(r.Maintenance, "maint", "resv") },
			State: func(r row) model.State { return pick.If(r.Maintenance, model.Pending, model.Unknown) },
		},
		{Title: "WHEN", Drop: 4, Text: tc.reservationLead},
		{Title: "FROM", Text: func(r row) string { return tc.momentOr(r.Start, "?") }},
		{Title: "UNTIL", Text: func(r row) string { return tc.momentOr(r.End, "no end") }},
		{Title: "REPEATS", Drop: 3, Min: 8, Text: func(r row) string { return r.Repeats }},
		{Title: "NODES", Min: 10, Text: reservedText},
		{Title: "FOR", Min: 8, Text: reservedFor},
		{Title: "MAY USE", Drop: 1, Text: func(r row) string { return answerWords[r.Usable] }},
	}
}

var answerWords = [...]string{model.Unsure: "?", model.Yes: "yes", model.No: "no"}

func (tc TableContext) momentOr(t model.Time, otherwise string) string {
	if !t.Known() {
		return otherwise
	}
	return model.Moment(t, tc.Now)
}

func reservationName(r model.Reservation) string {
	if r.ID == "" || r.ID == r.Name {
		return r.Name
	}
	return r.Name + " (" + r.ID + ")"
}

// reservationLead reads "now" or "in 5h". It is empty where the cluster's time is not known.
func (tc TableContext) reservationLead(r model.Reservation) string {
	now := tc.AsOf[r.Cluster]
	switch {
	case r.Floats:
		return "floats"
	case !now.Known():
		return ""
	case r.InForce(now):
		return "now"
	case r.Over(now):
		return "over"
	}
	return "in " + model.Span(max(time.Minute, r.Start.Since(now).Or(0).Truncate(time.Minute)))
}

func reservedText(r model.Reservation) string {
	hosts := pick.If(r.AllHosts, "all", string(model.JoinHosts(r.Hosts)))
	if cpus, isShared := r.SharedCPUs().Get(); isShared {
		hosts += " (" + model.Plural(cpus, "CPU") + ")"
	}
	if len(r.Licences) > 0 {
		hosts = joinKnown(hosts, ", ", "licence "+strings.Join(r.Licences, ", "))
	}
	return cmp.Or(hosts, "none")
}

func reservedFor(r model.Reservation) string { return cmp.Or(r.Audience(math.MaxInt), "admins") }

// ReservationSentence has all that a narrow table may cut.
func (tc TableContext) ReservationSentence(r model.Reservation) string {
	until := pick.If(r.End.Known(), " to ", ", with ") + tc.momentOr(r.End, "no end")
	times := "from " + tc.momentOr(r.Start, "?") + until
	return reservationName(r) + " has " + reservedText(r) + " " + joinKnown(times, ", ", r.Repeats) +
		", for " + reservedFor(r) + pick.If(r.Usable == model.Yes, "; you may use it", "")
}

// No job's time limit is likely to reach maintenance that is further off.
const maintenanceHorizon = 31 * 24 * time.Hour

// ComingMaintenance picks those that are under way or soon to begin, and puts the first to begin first.
func (tc TableContext) ComingMaintenance(reservations []model.Reservation) []model.Reservation {
	var coming []model.Reservation
	for _, r := range reservations {
		now := tc.AsOf[r.Cluster]
		isNear := now.Known() && r.Start.Since(now).Or(0) <= maintenanceHorizon
		if r.Maintenance && isNear && !r.Over(now) && !r.Floats {
			coming = append(coming, r)
		}
	}
	model.SortReservations(coming)
	return coming
}

// MaintenanceTexts tells of the first of some maintenance, from the fullest way to the briefest.
func (tc TableContext) MaintenanceTexts(coming []model.Reservation) []string {
	r := coming[0]
	lead := tc.reservationLead(r)
	where := pick.If(r.AllHosts, "all nodes", model.Plural(len(r.Hosts), "node"))
	if hosts := string(model.JoinHosts(r.Hosts)); hosts != "" && len(hosts) <= longestHostsShown {
		where = hosts
	}
	if tc.ShowClusters {
		where += " of " + tc.clusterLabel(r.Cluster)
	}
	times := tc.momentOr(r.Start, "?") + " to " + tc.momentOr(r.End, "further notice")
	if lead == "now" {
		times = "until " + tc.momentOr(r.End, "further notice")
	}
	var more string
	if len(coming) > 1 {
		more = " (+" + countText(len(coming)-1) + " more)"
	}
	named := "maintenance " + r.Name + " " + lead
	return []string{
		named + ": " + where + ", " + times + more,
		"maintenance " + lead + ": " + where + ", " + times + more,
		"maintenance " + lead + ": " + where + more,
		"maintenance " + lead,
	}
}

const longestHostsShown = 16

// isShownAsReserved reports whether a node is in service, and all of it is in some reservation.
func isShownAsReserved(node *model.Node) bool {
	isWhole := func(claim model.Claim) bool { return len(claim.Parts) == 0 }
	return node.State.Usable() && (node.Barred() || slices.ContainsFunc(node.Claims, isWhole))
}

// reservedReason names the reservations that have a node now.
func reservedReason(node *model.Node) string {
	if !node.Reserved() {
		return ""
	}
	var phrases []string
	for _, claim := range node.Claims {
		phrase := pick.If(len(claim.Parts) > 0, "part in ", "") +
			pick.If(claim.Maintenance, "maintenance ", "reservation ") + claim.Name
		phrases = append(phrases, phrase+pick.If(claim.Usable == model.Yes, " (yours)", ""))
	}
	return cmp.Or(strings.Join(phrases, ", "), "in a reservation")
}
