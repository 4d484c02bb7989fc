package model

import (
	"cmp"
	"slices"
)

// Answer is a yes or a no that may not be known. The zero Answer is not.
type Answer uint8

// The answers.
const (
	Unsure Answer = iota
	Yes
	No
)

// AnswerOf is a known answer.
func AnswerOf(holds bool) Answer {
	if holds {
		return Yes
	}
	return No
}

// Reservation keeps nodes, or a part of them, for someone for a time. Of one that repeats it is the next turn.
type Reservation struct {
	Cluster, Name string
	ID            string // what a job gives to run in it; empty if none can
	Queue         string // its own, where jobs get into it through one
	RawState      string
	Start, End    Time   // End is zero for one that never ends
	Repeats       string // "daily", or the scheduler's own rule
	Floats        bool   // it stays as far ahead as it is now, and so never begins
	Maintenance   bool

	Hosts    []string
	AllHosts bool    // it has every node, and names none
	Shares   []Share // of the hosts that it has only a part of
	// CountedAsUsed says that the scheduler lists what it has of a node as in use.
	CountedAsUsed bool
	Licences      []string

	// Who may use it. A name after a "-" is shut out.
	Users, Groups, Accounts []string
	// Usable says whether the user for whom it was listed may use it.
	Usable Answer
}

// Share is so many of a host's CPUs, in one queue or, if that is empty, in all.
type Share struct {
	Host, Queue string
	CPUs        int
}

// Calendar is a cluster's reservations.
type Calendar struct {
	Reservations []Reservation
	// Caveats says, in sentences, what it may lack.
	Caveats []string
	// Private is those of the Caveats that are about what the site keeps from the user.
	Private []Subject
}

// InForce reports whether the reservation has begun, and has not ended.
func (r *Reservation) InForce(now Time) bool {
	return !r.Floats && r.Start.Known() && r.Start <= now && !r.Over(now)
}

// Over reports whether its end has passed.
func (r *Reservation) Over(now Time) bool { return r.End.Known() && r.End <= now }

// SharedCPUs is how many it has on the hosts that it shares. It is unknown if it shares none.
func (r *Reservation) SharedCPUs() Opt[int] {
	var cpus Opt[int]
	for _, share := range r.Shares {
		cpus = cpus.Plus(Some(share.CPUs))
	}
	return cpus
}

// SortReservations puts the first to begin first.
func SortReservations(reservations []Reservation) {
	slices.SortStableFunc(reservations, func(a, b Reservation) int { return cmp.Compare(a.Start, b.Start) })
}

// Claim is what a reservation that is in force has of one node.
type Claim struct {
	*Reservation
	Parts []Share // none if it has the whole node
}

func (c Claim) hasEveryCPUOf(node *Node) bool {
	cpus := 0
	for _, part := range c.Parts {
		if part.Queue == "" { // a queue's slots leave the node's other queues theirs
			cpus += part.CPUs
		}
	}
	return node.CPUs.Or(0) > 0 && cpus >= node.CPUs.Or(0)
}

// MarkReserved gives a copy of the nodes the Claims of the reservations that are in force, in place of any others.
func MarkReserved(nodes []Node, reservations []Reservation, now Time) []Node {
	claims := map[string][]Claim{}
	var onAll []Claim
	for i := range reservations {
		r := &reservations[i]
		if !r.InForce(now) {
			continue
		}
		if r.AllHosts {
			onAll = append(onAll, Claim{Reservation: r})
		}
		parts := map[string][]Share{}
		for _, share := range r.Shares {
			parts[share.Host] = append(parts[share.Host], share)
		}
		for _, host := range r.Hosts {
			claims[host] = append(claims[host], Claim{Reservation: r, Parts: parts[host]})
		}
	}
	isClaimed := func(node Node) bool { return len(node.Claims) > 0 }
	if len(claims)+len(onAll) == 0 && !slices.ContainsFunc(nodes, isClaimed) {
		return nodes
	}
	marked := slices.Clone(nodes)
	for i := range marked {
		node := &marked[i]
		node.Claims = slices.Concat(onAll, claims[node.Name])
		for at, claim := range node.Claims {
			if claim.hasEveryCPUOf(node) {
				node.Claims[at].Parts = nil
			}
		}
	}
	return marked
}

// Reserved reports whether a reservation has the node now, or a part of it.
func (n *Node) Reserved() bool { return n.SaysReserved || len(n.Claims) > 0 }

// ReservationNames names the reservations that are known to have the node now.
func (n *Node) ReservationNames() []string {
	var names []string
	for _, claim := range n.Claims {
		names = append(names, claim.Name)
	}
	return names
}

// ClaimFor is that of the reservation whose own queue this is, if it has the node now.
func (n *Node) ClaimFor(queue string) (claim Claim, found bool) {
	at := slices.IndexFunc(n.Claims, func(claim Claim) bool { return queue != "" && claim.Queue == queue })
	if at < 0 {
		return Claim{}, false
	}
	return n.Claims[at], true
}

// Barred reports whether a reservation that the user is not known to be in has all of the node.
func (n *Node) Barred() bool {
	if len(n.Claims) == 0 {
		return n.SaysReserved
	}
	return slices.ContainsFunc(n.Claims, func(claim Claim) bool { return claim.Usable != Yes && len(claim.Parts) == 0 })
}

// keptCPUs is what others' reservations have of the node in a queue, or in all if that is empty. No listing tells
// which jobs run in a reservation, so this is taken to be beside the CPUs in use.
func (n *Node) keptCPUs(queue string) int {
	kept := 0
	for _, claim := range n.Claims {
		if claim.Usable == Yes || claim.CountedAsUsed {
			continue
		}
		for _, part := range claim.Parts {
			if queue == "" || part.Queue == "" || part.Queue == queue {
				kept += part.CPUs
			}
		}
	}
	return kept
}

// Withheld is what would be free in the queue, or in any if that is empty, but for others' reservations.
func (n *Node) Withheld(queue string) Resources {
	if !n.Reserved() {
		return Resources{}
	}
	open := *n
	open.Claims = []Claim{{Reservation: &Reservation{Usable: Yes}}}
	return open.Free(queue).Less(n.Free(queue))
}
