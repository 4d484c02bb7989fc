package gridengine

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const maxReservationBytes = 32 << 20

// advanceReservation is an ar_summary. Only qrstat -ar gives its slots and lists.
type advanceReservation struct {
	ID    string `xml:"id"`
	Name  string `xml:"name"`
	Owner string `xml:"owner"`
	State string `xml:"state"`
	Start string `xml:"start_time"`
	End   string `xml:"end_time"`
	Slots []struct {
		Instance string `xml:"queue_instance,attr"`
		Count    int    `xml:"slots,attr"`
	} `xml:"granted_slots_list>granted_slots"`
	Allowed []listedUser `xml:"acl_list>acl"`
	Denied  []listedUser `xml:"xacl_list>acl"`
}

type listedUser struct {
	Name string `xml:"user,attr"`
}

// ReadReservations reads qrstat -xml, with or without -ar, and says of each whether the user may use it.
// Its times are in UTC.
func ReadReservations(r io.Reader, user string) ([]model.Reservation, error) {
	var document struct {
		XMLName xml.Name             `xml:"qrstat"`
		All     []advanceReservation `xml:"ar_summary"`
	}
	if err := xml.NewDecoder(io.LimitReader(r, maxReservationBytes)).Decode(&document); err != nil {
		return nil, fmt.Errorf("its output is not a list of reservations: %w", err)
	}
	var reservations []model.Reservation
	for _, ar := range document.All {
		if !text.Digits(ar.ID) {
			return nil, fmt.Errorf("it lists a reservation with the id %q", ar.ID)
		}
		reservations = append(reservations, ar.describe(user))
	}
	return reservations, nil
}

func (ar advanceReservation) describe(user string) model.Reservation {
	listed := model.Reservation{
		Name: cmp.Or(ar.Name, ar.ID), ID: ar.ID, RawState: ar.State,
		Start: text.Time(ar.Start, time.UTC), End: text.Time(ar.End, time.UTC),
		Usable: ar.usable(user),
	}
	for _, slots := range ar.Slots {
		queue, host, _ := strings.Cut(slots.Instance, "@")
		listed.Hosts = append(listed.Hosts, host)
		listed.Shares = append(listed.Shares, model.Share{Host: host, Queue: queue, CPUs: slots.Count})
	}
	listed.Hosts = distinct(listed.Hosts)
	for _, allowed := range ar.Allowed {
		listed.Users = append(listed.Users, allowed.Name)
	}
	for _, denied := range ar.Denied {
		listed.Users = append(listed.Users, "-"+denied.Name)
	}
	if len(listed.Users) == 0 {
		listed.Users = []string{ar.Owner}
	}
	return listed
}

// usable is not sure where an access list, written "@name", would decide. With no lists it is the owner's alone.
func (ar advanceReservation) usable(user string) model.Answer {
	among := func(list []listedUser) answer {
		isList := func(entry listedUser) bool { return strings.HasPrefix(entry.Name, "@") }
		switch {
		case slices.Contains(list, listedUser{user}):
			return yes
		case user == "" || slices.ContainsFunc(list, isList):
			return maybe
		}
		return no
	}
	admitted := among(ar.Allowed)
	switch {
	case len(ar.Allowed) > 0:
	case len(ar.Denied) > 0:
		admitted = yes
	default:
		admitted = among([]listedUser{{ar.Owner}})
	}
	return [...]model.Answer{no: model.No, maybe: model.Unsure, yes: model.Yes}[min(admitted, among(ar.Denied).not())]
}
