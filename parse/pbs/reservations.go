package pbs

import (
	"io"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// reservation is one that is in force or to come. Of a standing one it is the next occurrence.
type reservation struct {
	rules.Reservation
	queue   string
	running bool
	shares  map[string]rules.Amounts // by vnode; empty until the scheduler has confirmed it

	takesWhole bool // of each of those vnodes
	listed     model.Reservation
}

// An advance, a standing and a maintenance reservation each have a queue of this name.
var reservationQueue = lazy.Compile(`^[RSM]\d+$`)

func (l *level) isReservation() bool { return reservationQueue.MatchString(l.id) }

func (s *site) readReservations(r io.Reader) error {
	return readRecords(r, idAfter("Resv ID:"), func(rec *record, _ ending) error {
		if rec.get("queue") == "" {
			return text.ErrCutOff
		}
		s.reservations = append(s.reservations, s.newReservation(rec))
		return nil
	})
}

func (s *site) newReservation(r *record) *reservation {
	owner, _, _ := strings.Cut(r.get("Reserve_Owner"), "@")
	made := &reservation{
		Reservation: rules.Reservation{
			Name:        r.get("queue"),
			Start:       text.Time(r.get("reserve_start"), s.zone),
			End:         text.Time(r.get("reserve_end"), s.zone),
			Maintenance: strings.HasPrefix(r.id, "M"),
			For:         owner,
		},
		queue:   r.get("queue"),
		running: r.get("reserve_state") == "RESV_RUNNING" || r.get("reserve_substate") == substateReservationRuns,
		shares:  vnodeShares(r.get("resv_nodes")),
	}
	made.listed = made.describe(r)
	if made.listed.Name != made.Name {
		made.Title = made.listed.Name
	}
	made.takesWhole = strings.Contains(r.get("Resource_List.place"), "excl")
	made.Takes = map[string]rules.Amounts{}
	for _, v := range s.vnodes {
		share, has := made.shares[v.id]
		if !has {
			continue
		}
		if made.takesWhole {
			share = v.size
		}
		if made.Takes[v.Name] == nil {
			made.Hosts = append(made.Hosts, v.Name)
			made.Takes[v.Name] = rules.Amounts{}
		}
		addTo(made.Takes[v.Name], share)
	}
	return made
}

const substateReservationRuns = "5"

// vnodeShares reads "(n1:ncpus=4)+(g[0]:ncpus=2+g[1]:ncpus=2)".
func vnodeShares(list string) map[string]rules.Amounts {
	shares := map[string]rules.Amounts{}
	for entry := range strings.SplitSeq(list, "+") {
		name, rest, _ := strings.Cut(strings.Trim(entry, "()"), ":")
		if name == "" {
			continue
		}
		if shares[name] == nil {
			shares[name] = rules.Amounts{}
		}
		addTo(shares[name], selectPieces(rest)[0].Needs)
	}
	return shares
}

func (s *site) reservationOf(queue *level) *reservation {
	if at := slices.IndexFunc(s.reservations, func(r *reservation) bool { return r.queue == queue.id }); at >= 0 {
		return s.reservations[at]
	}
	return nil
}

// addReservations adds those of others.
func (s *site) addReservations(terms *rules.Terms) {
	if s.missed[ReservationsPart] != nil {
		terms.Unseen = append(terms.Unseen, s.unseen(ReservationsPart, "the reservations", "run pbs_rstat -f"))
	}
	for _, other := range s.reservations {
		if len(other.Hosts) > 0 && other.End.Known() {
			terms.Reservations = append(terms.Reservations, other.Reservation)
		}
	}
}

// addOwnReservation confines a job to its reservation's share of each vnode.
// How much of that is in use is known only in all, by the reservation's queue.
func (s *site) addOwnReservation(own *reservation, terms *rules.Terms) {
	if len(own.shares) == 0 {
		terms.HostsUnseen = true
		what := "whether the scheduler will confirm reservation " + own.Name
		terms.Unseen = append(terms.Unseen, rules.Unseen{What: what, Ask: "run pbs_rstat"})
		return
	}
	if !own.running {
		terms.Opens = &own.Reservation
	}
	var vnodes []*vnode
	for _, v := range s.vnodes {
		if share, has := own.shares[v.id]; has {
			vnodes = append(vnodes, v.reserved(share))
		}
	}
	s.addHosts(vnodes, terms)
}

// reserved is the vnode as the jobs in a reservation see it. What the reservation does not name is not limited by it.
func (v *vnode) reserved(share rules.Amounts) *vnode {
	part := *v
	part.size = rules.Amounts{}
	part.used = nil
	part.hasJobs = false
	if part.State == model.NodeFull {
		part.RawState = "free"
	}
	addTo(part.size, v.size)
	for resource, n := range share {
		part.size[resource] = n
	}
	part.alone = hostOf([]*vnode{&part}, false)
	return &part
}
