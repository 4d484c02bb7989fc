package slurm

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// reservation is a record of scontrol show reservation.
type reservation struct {
	rules.Reservation
	active                  bool
	flags                   []string
	users, accounts, groups access
	listed                  model.Reservation
	licences                rules.Amounts
}

func (r *reservation) flagged(flag string) bool { return hasWord(r.flags, flag) }

var shownReservations = recordKind{start: "ReservationName=", closing: []string{"State"}}

func (s *Site) readReservations(r io.Reader) error {
	var damage model.Listing
	err := shownReservations.read(r, &damage, func(a attributes) error {
		s.reservations = append(s.reservations, s.reservation(a))
		return nil
	})
	return cmp.Or(err, damage.Incomplete())
}

const day = 24 * time.Hour

func (s *Site) reservation(a attributes) reservation {
	zone := cmp.Or(s.zone, time.UTC)
	r := reservation{
		active:   a.get("State") == "ACTIVE",
		flags:    commaList(a.get("Flags")),
		users:    signedAccess(a.get("Users")),
		accounts: signedAccess(a.get("Accounts")),
		groups:   signedAccess(a.get("Groups")),
	}
	r.Name = a.get("ReservationName")
	r.Start = text.Time(a.get("StartTime"), zone)
	r.End = text.Time(a.get("EndTime"), zone)
	r.Maintenance = r.flagged("MAINT")
	admits := model.Reservation{
		Users: commaList(a.get("Users")), Groups: commaList(a.get("Groups")), Accounts: commaList(a.get("Accounts")),
	}
	r.For = admits.Audience(3)
	r.Hosts = model.HostList(present(a.get("Nodes"))).Names()
	r.Takes = s.reservedCPUs(a)
	r.licences, _ = readLicenceList(a.get("Licenses"))
	switch {
	// Slurm writes "infinite" as a year. A floating one stays as far ahead as it is now, so it never passes either.
	case r.End.Since(r.Start).Or(0) >= 365*day || r.flagged("TIME_FLOAT"):
		r.End = 0
	case r.flagged("HOURLY"):
		r.Every = time.Hour
	case r.flagged("DAILY"):
		r.Every = day
	case r.flagged("WEEKLY"):
		r.Every = 7 * day
	}
	r.listed = r.describe(a)
	return r
}

// reservedCPUs reads pairs such as "NodeName=c02 CoreIDs=0-7", for the nodes that a reservation has only a part of.
func (s *Site) reservedCPUs(a attributes) map[string]rules.Amounts {
	shares := map[string]rules.Amounts{}
	for i := 1; i < len(a); i++ {
		if n := s.nodes[a[i-1].Value]; n != nil && a[i].Name == "CoreIDs" {
			cores, _ := model.HostList("[" + a[i].Value + "]").Count()
			if cores > 0 {
				shares[n.Name] = rules.Amounts{model.CPUs: int64(cores) * n.threads}
			}
		}
	}
	return shares
}

// signedAccess reads "alice,bob", or "-carol" for all but her.
func signedAccess(s string) access {
	var found access
	for _, name := range commaList(s) {
		if denied, isDenied := strings.CutPrefix(name, "-"); isDenied {
			found.denied = append(found.denied, denied)
		} else {
			found.allowed = append(found.allowed, name)
		}
	}
	return found
}

// licence is a record of scontrol show licenses.
type licence struct {
	name                  string
	total, used, reserved int64
}

// setAside is what reservations have of a licence. What Slurm counts beyond those that it lists is a hidden one's.
func (s *Site) setAside(stock licence) (inForce, coming []rules.SetAside) {
	unlisted := stock.reserved
	for _, r := range s.reservations {
		part := rules.SetAside{Reservation: r.Reservation, Amount: r.licences[licenceResource(stock.name)]}
		switch {
		case part.Amount == 0:
		case r.active:
			inForce = append(inForce, part)
			unlisted -= part.Amount
		case r.flagged("FLEX"): // Slurm counts it already, and holds it against no job until it begins
			coming = append(coming, part)
			unlisted -= part.Amount
		default:
			coming = append(coming, part)
		}
	}
	if unlisted > 0 {
		inForce = append(inForce, rules.SetAside{Reservation: rules.Reservation{Hidden: true}, Amount: unlisted})
	}
	return inForce, coming
}

var shownLicences = recordKind{start: "LicenseName=", closing: []string{"Total"}}

func (s *Site) readLicences(r io.Reader) error {
	s.licences = map[string]licence{}
	var damage model.Listing
	err := shownLicences.read(r, &damage, func(a attributes) error {
		number := func(name string) int64 { return int64(text.Int(a.get(name)).Or(0)) }
		// What a licence server has given out beyond this cluster is missing from Free, and is not in Used.
		used := max(number("Used"), number("Total")-number("Free")-number("Reserved"))
		name := a.get("LicenseName")
		s.licences[name] = licence{name: name, total: number("Total"), used: used, reserved: number("Reserved")}
		return nil
	})
	return cmp.Or(err, damage.Incomplete())
}
