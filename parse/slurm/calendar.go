package slurm

import (
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// ReservesForAccounts reports whether it takes UsageSource to tell who may use some reservation.
func (s *Site) ReservesForAccounts() bool {
	return slices.ContainsFunc(s.reservations, func(r reservation) bool { return !r.accounts.isOpen() })
}

func (a access) isOpen() bool { return len(a.allowed)+len(a.denied) == 0 }

// Calendar implements rules.Diary.
func (s *Site) Calendar(user string) (calendar model.Calendar, known bool) {
	for i := range s.reservations {
		listed := s.reservations[i].listed
		listed.Usable = s.usable(&s.reservations[i], user)
		calendar.Reservations = append(calendar.Reservations, listed)
	}
	if s.config.hidesReservations {
		calendar.Caveats = []string{"this site shows its users only the reservations that they may use"}
	}
	return calendar, s.read[ReservationSource]
}

// usable is mayUse with any of the user's accounts, and without the benefit of the doubt.
func (s *Site) usable(r *reservation, user string) model.Answer {
	if user == "" {
		return model.Unsure
	}
	member, groupsKnown := s.inGroup(rules.Ask{User: user}, r.groups.allowed)
	needsGroup := len(r.groups.allowed) > 0 && !member
	switch {
	case !r.users.admits(user), needsGroup && groupsKnown:
		return model.No
	case needsGroup:
		return model.Unsure
	case r.accounts.isOpen():
		return model.Yes
	}
	return s.hasAccountIn(r.accounts, user)
}

func (s *Site) hasAccountIn(gate access, user string) model.Answer {
	accounts := s.accounting.accountsOf(user)
	if !s.read[UsageSource] || len(accounts) == 0 {
		return model.Unsure
	}
	verdict := model.No
	for _, account := range accounts {
		names, whole := s.accounting.lineage(account)
		switch {
		case gate.admits(names...) && (whole || len(gate.allowed) > 0):
			return model.Yes
		case !whole:
			verdict = model.Unsure
		}
	}
	return verdict
}

var repeatFlags = [...]struct{ flag, words string }{
	{"HOURLY", "hourly"}, {"DAILY", "daily"}, {"WEEKDAY", "on weekdays"}, {"WEEKEND", "at weekends"},
	{"WEEKLY", "weekly"},
}

// describe is the reservation as it is shown to a user.
func (r *reservation) describe(a attributes) model.Reservation {
	listed := model.Reservation{
		Name: r.Name, ID: r.Name, RawState: a.get("State"),
		Start: r.Start, End: r.End, Floats: r.flagged("TIME_FLOAT"), Maintenance: r.Maintenance,
		Hosts: r.Hosts, Shares: coreShares(a), Licences: commaList(a.get("Licenses")),
		Users: commaList(a.get("Users")), Groups: commaList(a.get("Groups")), Accounts: commaList(a.get("Accounts")),
	}
	if strings.EqualFold(a.get("Nodes"), "ALL") {
		listed.Hosts, listed.AllHosts = nil, true
	}
	for _, repeat := range repeatFlags {
		if r.flagged(repeat.flag) {
			listed.Repeats = repeat.words
		}
	}
	return listed
}

// coreShares is reservedCPUs without the list of nodes. It takes their cores to have the same number of threads.
func coreShares(a attributes) []model.Share {
	threads := max(1, readTRES(a.get("TRES")).cpus.Or(0)/max(1, text.Int(a.get("CoreCnt")).Or(1)))
	var shares []model.Share
	for i := 1; i < len(a); i++ {
		if a[i].Name != "CoreIDs" {
			continue
		}
		cores, _ := model.HostList("[" + present(a[i].Value) + "]").Count()
		if cores > 0 && present(a[i].Value) != "" {
			shares = append(shares, model.Share{Host: a[i-1].Value, CPUs: cores * threads})
		}
	}
	return shares
}

// saysReserved reads a node's state, such as "resv" or "MIXED+RESERVED".
func saysReserved(state string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(state), "+"), func(word string) bool {
		word = strings.TrimRight(word, "*~#!%$@^-")
		return word == "reserved" || word == "resv"
	})
}
