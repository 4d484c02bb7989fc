package pbs

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/rules"
)

// Queues implements rules.Book.
func (s *site) Queues() []string {
	names := make([]string, len(s.queues))
	for i, queue := range s.queues {
		names[i] = queue.id
	}
	return names
}

// Terms implements rules.Book. Those of a routing queue are those of the queue that it would pass the job to.
func (s *site) Terms(ask rules.Ask) []rules.Terms {
	names := ask.Queues
	if len(names) == 0 {
		names = []string{cmp.Or(ask.Reservation, s.server.get("default_queue"))}
	}
	var all []rules.Terms
	for _, name := range names {
		terms := s.termsAt(name, ask)
		s.addSubmission(ask, &terms)
		if s.missed[ServerPart] != nil {
			terms.Unseen = append(terms.Unseen, s.unseen(ServerPart, "the server's own limits", "run qstat -B -f"))
		}
		all = append(all, terms)
	}
	return all
}

func (s *site) termsAt(destination string, ask rules.Ask) rules.Terms {
	name, isLocal := s.localQueue(destination)
	queue := s.queue(name)
	switch {
	case !isLocal:
		return onAnotherServer(destination, ask)
	case name == "" && s.missed[ServerPart] != nil:
		return rules.Terms{Ask: ask, HostsUnseen: true}
	case name == "":
		refusal := s.server.refusal(rules.RequestGate, "it names no queue, and the server has no default one")
		refusal.Remedy = "name a queue with -q"
		return rules.Terms{Ask: ask, Refusals: []rules.Refusal{refusal}, HostsUnseen: true}
	case queue == nil && s.isSaved:
		return s.unsavedTerms(name, ask)
	case queue == nil:
		return rules.NoSuchQueue(name, ask)
	}
	terms := s.admission(queue, ask)
	if queue.is("from_route_only") && !isIn(queue, ask) {
		terms.Refusals = append(terms.Refusals, s.onlyRouted(queue))
	}
	return s.onward(queue, ask, terms, nil)
}

// localQueue reads "queue", "queue@server" or "@server".
func (s *site) localQueue(destination string) (name string, isLocal bool) {
	name, server, _ := strings.Cut(destination, "@")
	isLocal = server == "" || sameShortName(server, s.server.id)
	return cmp.Or(name, s.server.get("default_queue")), isLocal
}

func onAnotherServer(destination string, ask rules.Ask) rules.Terms {
	unseen := rules.Unseen{What: "the rules of " + destination + ", which is on another server"}
	return rules.Terms{Queue: destination, Ask: ask, Unseen: []rules.Unseen{unseen}, HostsUnseen: true}
}

// onward adds to the terms of a queue's door those that hold behind it. passed is the routing queues so far.
func (s *site) onward(queue *level, ask rules.Ask, door rules.Terms, passed []*level) rules.Terms {
	if !queue.routes() {
		s.addRunning(queue, &door)
		return door
	}
	door.HostsUnseen = true
	if !queue.is("started") {
		door.Refusals = append(door.Refusals, stopped(queue))
	}
	if objection(door) != "" {
		return door
	}
	terms := s.route(queue, ask, append(slices.Clip(passed), queue))
	terms.Unseen = append(door.Unseen, terms.Unseen...)
	return terms
}

// route goes by the first destination that lets the job in, as the server does, whether or not it could run there.
func (s *site) route(router *level, ask rules.Ask, passed []*level) rules.Terms {
	refusal := rules.Refusal{Gate: rules.RequestGate, Owner: router.owner}
	var objections []string
	for _, destination := range router.list("route_destinations") {
		name, isLocal := s.localQueue(destination)
		if !isLocal {
			return onAnotherServer(destination, ask)
		}
		queue := s.queue(name)
		if queue == nil && s.isSaved {
			return s.unsavedTerms(name, ask)
		}
		if queue == nil || slices.Contains(passed, queue) {
			continue
		}
		door := s.admission(queue, ask)
		if objection(door) == "" {
			return s.onward(queue, ask, door, passed)
		}
		if isOnlyClosed(door) {
			refusal.Gate = rules.QueueClosed
		}
		objections = append(objections, objection(door))
	}
	refusal.Words = "routing " + router.owner + " has no destination that takes it"
	if len(objections) > 0 {
		refusal.Words += ": " + strings.Join(objections[:min(3, len(objections))], "; ")
	}
	return rules.Terms{Queue: router.id, Ask: ask, Refusals: []rules.Refusal{refusal}, HostsUnseen: true}
}

func (s *site) onlyRouted(queue *level) rules.Refusal {
	refusal := queue.refusal(rules.RequestGate, queue.owner+" takes jobs only from a routing queue")
	for _, router := range s.queues {
		if !router.is("from_route_only") && slices.Contains(router.list("route_destinations"), queue.id) {
			refusal.Words = queue.owner + " takes jobs only from routing " + router.owner
			refusal.Remedy = "submit it to " + router.owner
			break
		}
	}
	return refusal
}

func stopped(queue *level) rules.Refusal { return rules.Closed(queue.id, "stopped") }

// addRunning adds what the scheduler asks of a job that is in an execution queue.
func (s *site) addRunning(queue *level, terms *rules.Terms) {
	s.addRunLimits(queue, terms)
	s.addSchedulerState(queue, terms)
	switch own := s.reservationOf(queue); {
	case own != nil:
		s.addOwnReservation(own, terms)
	case s.missed[ReservationsPart] != nil && queue.isReservation():
		terms.HostsUnseen = true
		terms.Unseen = append(terms.Unseen, s.unseen(ReservationsPart, "reservation "+queue.id, "run pbs_rstat -f"))
	default:
		if !queue.is("started") {
			terms.Refusals = append(terms.Refusals, stopped(queue))
		}
		s.addHosts(s.vnodesOf(queue), terms)
		s.addReservations(terms)
	}
}

// addSchedulerState covers what depends on which scheduler serves the queue.
func (s *site) addSchedulerState(queue *level, terms *rules.Terms) {
	switch {
	case terms.Ask.Own[ownSilent] != "" || s.torque && s.isSaved:
		const what = "the policy of Torque's scheduler, such as Maui or Moab"
		terms.Unseen = append(terms.Unseen, rules.Unseen{What: what, Ask: "run checkjob on it"})
	case s.torque:
	case partitionOf(&queue.record) == "" && isFalse(s.server.get("scheduling")):
		terms.Refusals = append(terms.Refusals, s.server.refusal(rules.QueueClosed, "the server's scheduling is off"))
	case strings.HasPrefix(queue.id, "ded"):
		// That is the default dedicated_prefix, and the calendar is in a file that only the scheduler reads.
		unseen := rules.Unseen{What: "whether " + queue.owner + " runs only in dedicated time"}
		terms.Unseen = append(terms.Unseen, unseen)
	}
}
