package pbs

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ReadCalendar reads the reservations, with whether the user may use each. It fetches more only if there are some.
func ReadCalendar(user string, fetch Fetch) (model.Calendar, error) {
	s := &site{user: user, zone: time.UTC}
	if err := fetch(ReservationsPart, s.readReservations); err != nil || len(s.reservations) == 0 {
		return model.Calendar{}, err
	}
	// Without these, a host goes by the name of its vnodes, and who is in a group is not known.
	_ = fetch(NodesPart, s.readNodes)
	namesGroups := func(r *reservation) bool { return len(r.listed.Groups) > 0 }
	if user != "" && slices.ContainsFunc(s.reservations, namesGroups) {
		_ = fetch(GroupsPart, s.readGroups)
	}
	calendar, _ := s.Calendar(user)
	return calendar, nil
}

// Calendar implements rules.Diary.
func (s *site) Calendar(user string) (calendar model.Calendar, known bool) {
	hostOf := map[string]string{}
	for _, v := range s.vnodes {
		hostOf[v.id] = v.Name
	}
	for _, r := range s.reservations {
		listed := r.listed
		listed.Usable = s.usable(&listed, user)
		for id, share := range r.shares {
			natural, _, _ := strings.Cut(id, "[")
			host := cmp.Or(hostOf[id], natural)
			listed.Hosts = append(listed.Hosts, host)
			if !r.takesWhole {
				listed.Shares = append(listed.Shares, model.Share{Host: host, CPUs: int(share[model.CPUs])})
			}
		}
		listed.Hosts = slices.Compact(slices.Sorted(slices.Values(listed.Hosts)))
		calendar.Reservations = append(calendar.Reservations, listed)
	}
	return calendar, len(s.reservations) > 0 || !s.isSaved && s.missed[ReservationsPart] == nil
}

// describe is the reservation as it is shown to a user, but for its hosts.
func (r *reservation) describe(rec *record) model.Reservation {
	listed := model.Reservation{
		Name: r.Name, ID: r.queue, Queue: r.queue, RawState: rec.get("reserve_state"),
		Start: r.Start, End: r.End, Repeats: recurrenceOf(rec), Maintenance: r.Maintenance,
		CountedAsUsed: true,
		Users:         withoutHosts(cmp.Or(rec.get("Authorized_Users"), r.For)),
		Groups:        withoutHosts(rec.get("Authorized_Groups")),
	}
	if name := rec.get("Reserve_Name"); name != "" && name != "NULL" {
		listed.Name = name
	}
	return listed
}

// pbs_rstat indents nothing, so what it prints after the environment is read as a part of that.
var ruleAfterEnvironment = lazy.Compile(`(?m)^reserve_rrule = (FREQ=[A-Z0-9=;,]+)$`)

func recurrenceOf(rec *record) string {
	if found := ruleAfterEnvironment.FindStringSubmatch(rec.get(environment)); found != nil {
		return found[1]
	}
	return rec.get("reserve_rrule")
}

// withoutHosts reads "+alice@login1,-bob". A sign alone, which is for everyone else, stays.
func withoutHosts(list string) []string {
	var names []string
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		name, _, _ := strings.Cut(entry, "@")
		name = cmp.Or(strings.TrimPrefix(name, "+"), "+")
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// usable asks what the reservation's queue would: both of its lists must let the user in.
func (s *site) usable(r *model.Reservation, user string) model.Answer {
	asUser := accessList(r.Users).admits(func(entry string) answer { return matchUser(entry, user, "") })
	inGroup := yes
	if len(r.Groups) > 0 {
		inGroup = accessList(r.Groups).admits(func(entry string) answer { return s.isMember(user, entry) })
	}
	switch {
	case asUser == no || inGroup == no:
		return model.No
	case asUser == yes && inGroup == yes:
		return model.Yes
	}
	return model.Unsure
}

// ReadDedicatedTime reads the start and the end of each period, in epoch seconds, from a line each.
func ReadDedicatedTime(r io.Reader) ([]model.Reservation, error) {
	var periods []model.Reservation
	lines := text.NewLines(r)
	for lines.NextContent() {
		start, end, _ := strings.Cut(lines.Text, " ")
		period := model.Reservation{
			Name: "dedicated time", Start: text.Time(start, time.UTC), End: text.Time(end, time.UTC),
			Maintenance: true, AllHosts: true,
		}
		if !period.End.Since(period.Start).Known() {
			return nil, text.ErrCutOff
		}
		periods = append(periods, period)
	}
	return periods, lines.Err()
}
