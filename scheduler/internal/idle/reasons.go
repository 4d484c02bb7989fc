package idle

import (
	"cmp"
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// reason is why nobody gets some room on one node.
type reason struct {
	kind model.IdleKind
	name string
	// variant tells apart the reasons of one kind and name that take different words.
	variant string

	reservation *rules.Reservation
	job         *model.Job
	unseen      string

	wantsWholeNodes bool // the job does
}

// The variants.
const (
	coming  = "coming"
	roomFor = "room"
)

func (r reason) id() string {
	var which string
	switch {
	case r.reservation == nil:
	case r.kind == model.IdleStranded:
		which = r.reservation.Name
	default:
		which = r.reservation.IDBesideTitle()
	}
	return model.GroupID("idle:"+string(r.kind), r.name, which, r.variant)
}

// site is what holds of the hosts whatever waits for them. Its maps are by host.
type site struct {
	bench    *judge.Judge
	hosts    map[string]*rules.Host
	isOpen   map[string]bool // some queue of it starts jobs
	reserved map[string][]*rules.Reservation
	unseen   string // why not all that waits has been weighed
}

func siteOf(queues []rules.Terms, now model.Time) *site {
	s := &site{hosts: map[string]*rules.Host{}, isOpen: map[string]bool{}, reserved: map[string][]*rules.Reservation{}}
	stopsJobs := func(refusal rules.Refusal) bool { return refusal.Gate == rules.QueueClosed && !refusal.AtSubmission }
	noted := map[string]bool{}
	for _, terms := range queues {
		isOpen := !slices.ContainsFunc(terms.Refusals, stopsJobs)
		for _, host := range terms.Hosts {
			if s.hosts[host.Name] == nil || freeMemory(host) > freeMemory(s.hosts[host.Name]) {
				s.hosts[host.Name] = host
			}
			s.isOpen[host.Name] = s.isOpen[host.Name] || isOpen
		}
		for i := range terms.Reservations {
			reservation := &terms.Reservations[i]
			isOn := reservation.Start <= now && (!reservation.End.Known() || now < reservation.End)
			if isOn && (reservation.Hidden || !noted[reservation.Name]) {
				noted[reservation.Name] = true
				s.reserve(reservation)
			}
		}
	}
	return s
}

func freeMemory(host *rules.Host) int64 { return host.Size[model.Memory] - host.Used[model.Memory] }

// reserve puts maintenance first, since that keeps even the owners of other reservations off.
func (s *site) reserve(reservation *rules.Reservation) {
	for _, name := range reservation.Hosts {
		at := pick.If(reservation.Maintenance, 0, len(s.reserved[name]))
		s.reserved[name] = slices.Insert(s.reserved[name], at, reservation)
	}
}

// shareOut adds all that is free on a node to the groups.
func (s *site) shareOut(node *model.Node, wanted *judge.Wanted, all *groups) {
	free, size := unused(node), node.Size("")
	hasFreeCPUs := free.CPUs > 0
	for _, reservation := range s.reservationsOn(node) {
		// Which part of the node is in use is not known, so only what cannot be outside a share counts as in it.
		size = outside(reservation.Takes[node.Name], size)
		left := model.Resources{CPUs: min(free.CPUs, size.CPUs), GPUs: min(free.GPUs, size.GPUs)}
		kept := free.Less(left)
		all.add(keptFor(reservation, ""), node, model.Resources{CPUs: kept.CPUs, GPUs: kept.GPUs})
		free = left
	}
	if node.Completing {
		all.add(s.completing(node.Name), node, free)
		return
	}
	if why, holds := s.whateverWaits(node.Name); holds {
		all.add(why, node, free)
		return
	}
	all.add(s.byClaims(wanted.CPUs, wanted.CPUs.Large), node, model.Resources{CPUs: free.CPUs})
	for _, lot := range byType(node, free.GPUs) {
		why := pick.If(hasFreeCPUs, s.byClaims(wanted.OfType(lot.Type), wanted.CPUs.Large), stranded(model.CPUs))
		all.addLot(why, node, model.Resources{GPUs: lot.Count}, lot.Type)
	}
}

// outside is what a reservation leaves of a node. With no share it has the whole.
func outside(share rules.Amounts, size model.Resources) model.Resources {
	if share == nil {
		return model.Resources{}
	}
	return size.Less(model.Resources{CPUs: int(share[model.CPUs]), GPUs: int(share[model.GPUs])})
}

func keptFor(reservation *rules.Reservation, variant string) reason {
	kind := pick.If(reservation.Maintenance, model.IdleMaintenance, model.IdleReserved)
	return reason{kind: kind, name: reservation.BareName(), variant: variant, reservation: reservation}
}

func (s *site) completing(host string) reason {
	why := reason{kind: model.IdleCompleting}
	if leaving := s.bench.LeavingFrom(host); len(leaving) > 0 {
		why.job = leaving[0]
	}
	return why
}

func stranded(forWantOf model.Resource) reason {
	return reason{kind: model.IdleStranded, name: string(forWantOf)}
}

// whateverWaits is why no job at all could start on a host, if that is so.
func (s *site) whateverWaits(name string) (why reason, holds bool) {
	switch host := s.hosts[name]; {
	case host == nil:
		return why, false
	case !s.isOpen[name]:
		return reason{kind: model.IdleClosed}, true
	case host.Completing:
		return s.completing(name), true
	case host.Taken:
		return reason{kind: model.IdleExclusive}, true
	case host.Used[model.Memory] > 0 && freeMemory(host) <= 0:
		return stranded(model.Memory), true
	}
	return why, false
}

// byClaims goes by the job that comes nearest to starting. large is the first in line for more of the node.
func (s *site) byClaims(claims judge.Claims, large *model.Job) reason {
	switch fitting := cmp.Or(claims.PassedOver, claims.Fits); {
	case fitting != nil && s.bench.MayMeetHiddenReservation(fitting):
		unseen := "job " + fitting.ID + " may run into a reservation that the site does not show"
		return reason{kind: model.IdleUnknown, variant: "hidden", unseen: unseen}
	case claims.PassedOver != nil && large != nil && judge.KeepsRoomFrom(large, claims.PassedOver):
		return reason{kind: model.IdleHeld, name: large.ID, job: large}
	case claims.PassedOver != nil:
		return reason{kind: model.IdleUnknown, variant: roomFor, job: claims.PassedOver}
	case claims.Fits != nil:
		return reason{kind: model.IdleUnknown, variant: roomFor, job: claims.Fits}
	case claims.Gathers:
		return reason{kind: model.IdleHeld, name: claims.Large.ID, job: claims.Large}
	case claims.ClearOf != nil && claims.OnlyLacks != "":
		return reason{kind: model.IdleStranded, name: string(claims.OnlyLacks), reservation: claims.ClearOf}
	case claims.ClearOf != nil:
		return keptFor(claims.ClearOf, coming)
	case claims.Lacks != "":
		return stranded(claims.Lacks)
	case s.unseen != "": // the rest speak of all the waiting jobs
		return reason{kind: model.IdleUnknown, unseen: s.unseen}
	case claims.Large != nil:
		return reason{kind: model.IdleTooFew, name: claims.Large.Queue, job: claims.Large}
	case claims.AtLimit:
		return reason{kind: model.IdleAtLimit}
	}
	return reason{kind: model.IdleUnwanted}
}
