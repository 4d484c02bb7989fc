package judge

import (
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// placement is a request, and the hosts that it might be put on.
type placement struct {
	ask   rules.Ask
	hosts []*rules.Host
	caps  rules.Amounts  // the most that it may take of each host
	inUse bool           // what running jobs hold is not to be had
	pool  *pool          // a cap that they draw on too
	freed model.Resource // what they are taken to have given back
}

func (p placement) on(keep func(*rules.Host) bool) placement {
	p.hosts = slices.DeleteFunc(slices.Clone(p.hosts), func(host *rules.Host) bool { return !keep(host) })
	return p
}

func (p placement) apartFrom(reservations []rules.Reservation) placement {
	reserved := map[string]bool{}
	for _, reservation := range reservations {
		for _, name := range reservation.Hosts {
			reserved[name] = reserved[name] || reservation.Takes[name] == nil
		}
	}
	p = p.on(func(host *rules.Host) bool { return !reserved[host.Name] })
	for i := range p.hosts {
		for _, reservation := range reservations {
			p.hosts[i] = lessShare(p.hosts[i], reservation.Takes[p.hosts[i].Name])
		}
	}
	return p
}

// lessShare leaves what is both free now and outside a reservation's share, which may be the very part that is in use.
func lessShare(host *rules.Host, share rules.Amounts) *rules.Host {
	if share == nil {
		return host
	}
	rest := *host
	rest.Size = minus(host.Size, share)
	rest.Used = minus(host.Used, share)
	rest.Occupied = true
	return &rest
}

// inService leaves out the hosts, and the parts of hosts, that are out of service.
func (p placement) inService() placement {
	p = p.on(func(host *rules.Host) bool { return host.Service != rules.OutOfService })
	for i, host := range p.hosts {
		if len(host.Lost) > 0 {
			rest := *host
			rest.Size = minus(host.Size, host.Lost)
			p.hosts[i] = &rest
		}
	}
	return p
}

func minus(amounts, less rules.Amounts) rules.Amounts {
	left := rules.Amounts{}
	for resource, amount := range amounts {
		left[resource] = max(0, amount-less[resource])
	}
	return left
}

func (p placement) cappedBy(bound rules.Bound) placement {
	caps := rules.Amounts{bound.Resource: bound.Value}
	for resource, most := range p.caps {
		if resource != bound.Resource || most < bound.Value {
			caps[resource] = most
		}
	}
	p.caps = caps
	return p
}

func (p placement) asItIsNow() placement {
	p.inUse = true
	return p
}

func (p placement) whenIdle() placement {
	p.inUse = false
	return p
}

// roomOn is how much of a resource the job could have on a host.
func (p placement) roomOn(host *rules.Host, resource model.Resource) int64 {
	room := host.Size[resource]
	if p.inUse && (host.Taken || p.ask.Exclusive && host.Occupied) {
		return 0
	}
	if p.inUse && resource != p.freed {
		room -= host.Used[resource]
	}
	if p.inUse && p.pool != nil && p.pool.Resource == resource {
		room = min(room, p.pool.Value-p.pool.drawn[host.Name])
	}
	if most, capped := p.caps[resource]; capped {
		room = min(room, most)
	}
	return max(0, room)
}

// overhead is what the job takes on each node that it uses, whatever pieces go there.
func (p placement) overhead() rules.Amounts {
	needs := rules.Amounts{}
	maps.Copy(needs, p.ask.PerNode)
	for resource, amount := range p.ask.Spread {
		needs[resource] += (amount + int64(p.ask.MostNodes()) - 1) / int64(p.ask.MostNodes())
	}
	return needs
}

// smallestShare is the least that a node must have for the job to use it for pieces of one kind.
func (p placement) smallestShare(piece rules.Piece) rules.Amounts {
	needs := p.overhead()
	if p.ask.MostNodes() > 1 {
		for resource := range p.ask.Spread {
			needs[resource] = p.ask.PerNode[resource] + 1
		}
		piece.Count = 1
	}
	for resource, amount := range piece.Needs {
		needs[resource] += amount * int64(piece.Count)
	}
	return needs
}

func (p placement) admits(host *rules.Host, piece rules.Piece) bool {
	return piece.Wants.MetBy(host.Labels) && !slices.Contains(p.ask.NotOn, host.Name)
}

func (p placement) has(host *rules.Host, needs rules.Amounts) bool {
	for resource, amount := range needs {
		if p.roomOn(host, resource) < amount {
			return false
		}
	}
	return true
}

// suitable is those of the hosts that the job could use, and that pass a test.
// Where the job names all its nodes, no other is of use.
func (p placement) suitable(passes func(*rules.Host) bool) []*rules.Host {
	shares := make([]rules.Amounts, len(p.ask.Pieces))
	for i, piece := range p.ask.Pieces {
		shares[i] = p.smallestShare(piece)
	}
	allNamed := len(p.ask.On) >= p.ask.MostNodes()
	return p.on(func(host *rules.Host) bool {
		if !passes(host) || allNamed && !slices.Contains(p.ask.On, host.Name) {
			return false
		}
		for i, piece := range p.ask.Pieces {
			if p.admits(host, piece) && p.has(host, shares[i]) {
				return true
			}
		}
		return false
	}).hosts
}

func (p placement) fits() bool {
	if !p.isForOneHost() {
		return p.pack().complete
	}
	piece := p.ask.Pieces[0]
	share := p.smallestShare(piece)
	willDo := func(host *rules.Host) bool { return p.has(host, share) && p.admits(host, piece) }
	return slices.ContainsFunc(p.hosts, willDo)
}

// isForOneHost reports whether any one host with room will do, so that nothing need be packed.
func (p placement) isForOneHost() bool {
	return len(p.ask.Pieces) == 1 && p.ask.Pieces[0].Count == 1 && len(p.ask.On) == 0 && p.ask.MinNodes <= 1
}
