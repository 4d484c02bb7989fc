package judge

import (
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Shortage is the way in which some hosts fall short of a request.
type Shortage uint8

// The shortages.
const (
	NoHosts        Shortage = iota
	NamedHost               // a node that the job names is not among them
	NoLabel                 // none has the features
	TooLittle               // each has too little of one resource
	NotTogether             // each resource is on some host, but no host has them all
	TooFewHosts             // fewer have enough than the job spans
	TooLittleInAll          // those that it may use do not add up to it
)

// Shortfall is what keeps a request from some hosts.
type Shortfall struct {
	Shortage  Shortage
	OfFree    bool // it goes by what is free, and not by the hosts' size
	Exclusive bool // only idle hosts count as free

	Host         string           // the node that the job names, if it is the one that falls short
	Wants        rules.Constraint // the features of the hosts that were counted
	Resource     model.Resource   // TooLittle, TooLittleInAll
	Needed, Most int64            // of Resource; for TooFewHosts, of nodes
	MaxNodes     int              // TooLittleInAll: the most that the job may use, if that is what binds
	// OfSuitable says, for TooLittle, that Most leaves out hosts which have more, and could never run the job.
	OfSuitable bool
}

// Scarcest is the resource that is short, or else CPUs, which every job holds.
func (s Shortfall) Scarcest() model.Resource {
	if s.Resource == "" {
		return model.CPUs
	}
	return s.Resource
}

// shortfall is nil if the request fits.
func (p placement) shortfall() *Shortfall {
	if p.isForOneHost() && p.fits() {
		return nil
	}
	packed := p.pack()
	if packed.complete {
		return nil
	}
	short := p.explain(packed)
	short.OfFree = p.inUse
	short.Exclusive = p.inUse && p.ask.Exclusive
	return &short
}

// mayFitAnotherWay reports whether the shortfall rests only on the few ways that pack tries for unlike pieces.
func (p placement) mayFitAnotherWay(short Shortfall) bool {
	isOnlyInPortions := short.Shortage == TooLittleInAll && short.Resource == ""
	if !isOnlyInPortions || len(p.ask.Pieces) < 2 {
		return false
	}
	kindFailsAlone := func(piece rules.Piece) bool {
		alone := p
		alone.ask.Pieces = []rules.Piece{piece}
		return alone.pack().placed < piece.Count
	}
	return !slices.ContainsFunc(p.ask.Pieces, kindFailsAlone)
}

func (p placement) explain(packed packing) Shortfall {
	if len(p.hosts) == 0 || len(p.ask.Pieces) == 0 {
		return Shortfall{Shortage: NoHosts}
	}
	for _, name := range p.ask.On {
		if short, found := p.unfitHost(name); found {
			return short
		}
	}
	for _, piece := range p.ask.Pieces {
		if short, found := p.noHostFor(piece); found {
			return short
		}
	}
	suitable := p.suitable(func(*rules.Host) bool { return true })
	if fewest := p.ask.FewestNodes(); len(suitable) < fewest {
		return Shortfall{Shortage: TooFewHosts, Needed: int64(fewest), Most: int64(len(suitable))}
	}
	return p.shortInAll(suitable, packed)
}

// unfitHost says why a node that the job names will not do, if that is so.
func (p placement) unfitHost(name string) (Shortfall, bool) {
	named := p.on(func(host *rules.Host) bool { return host.Name == name })
	if len(named.hosts) == 0 {
		return Shortfall{Shortage: NamedHost, Host: name}, true
	}
	short, found := named.noHostFor(p.ask.Pieces[0])
	short.Host = name
	return short, found && len(p.ask.Pieces) == 1
}

// noHostFor says why not one host will do for a kind of piece, if that is so.
func (p placement) noHostFor(piece rules.Piece) (Shortfall, bool) {
	admitted := p.on(func(host *rules.Host) bool { return p.admits(host, piece) })
	short := Shortfall{Shortage: NoLabel, Wants: piece.Wants}
	if len(admitted.hosts) == 0 {
		return short, true
	}
	needs := p.smallestShare(piece)
	suitable := admitted
	if idle := p.whenIdle(); p.inUse {
		suitable = admitted.on(func(host *rules.Host) bool { return idle.has(host, needs) })
	}
	for _, resource := range byTelling(needs) {
		most := suitable.mostOnOne(resource)
		if most < needs[resource] {
			short.Shortage = TooLittle
			short.Resource = resource
			short.Needed = needs[resource]
			short.Most = most
			short.OfSuitable = admitted.mostOnOne(resource) > most
			return short, true
		}
	}
	short.Shortage = NotTogether
	return short, !slices.ContainsFunc(admitted.hosts, func(host *rules.Host) bool { return p.has(host, needs) })
}

func (p placement) mostOnOne(resource model.Resource) int64 {
	var most int64
	for _, host := range p.hosts {
		most = max(most, p.roomOn(host, resource))
	}
	return most
}

// lacking is the resource that running jobs must give back. A job of several nodes may have too few of those,
// or too few CPUs on them, only because others lack something else.
func (p placement) lacking(short Shortfall) model.Resource {
	if short.Shortage != TooFewHosts && short.Shortage != TooLittleInAll {
		return short.Resource
	}
	needs := p.overhead()
	for _, piece := range p.ask.Pieces {
		maps.Copy(needs, piece.Needs)
	}
	var enough []model.Resource
	for _, resource := range byTelling(needs) {
		p.freed = resource
		if p.fits() {
			enough = append(enough, resource)
		}
	}
	if len(enough) == 0 || slices.Contains(enough, short.Resource) {
		return short.Resource
	}
	return enough[0]
}

func (p placement) shortInAll(suitable []*rules.Host, packed packing) Shortfall {
	short := Shortfall{Shortage: TooLittleInAll}
	if p.ask.MostNodes() < len(suitable) {
		short.MaxNodes = p.ask.MostNodes()
	}
	totals := rules.Amounts{}
	for _, needs := range append(needsOf(p.ask.Pieces), p.ask.Spread) {
		for resource := range needs {
			totals[resource] = p.ask.Total(resource)
		}
	}
	for _, resource := range byTelling(totals) {
		if most := p.mostInAll(suitable, resource); most < totals[resource] {
			short.Resource = resource
			short.Needed = totals[resource]
			short.Most = most
			return short
		}
	}
	// There is enough in all, but not in portions of the right size.
	short.Needed = int64(p.ask.PieceCount())
	short.Most = int64(packed.placed)
	return short
}

func needsOf(pieces []rules.Piece) []rules.Amounts {
	needs := make([]rules.Amounts, len(pieces))
	for i, piece := range pieces {
		needs[i] = piece.Needs
	}
	return needs
}

// byTelling orders resources by how much their lack tells: a special one, then GPUs, CPUs and memory.
func byTelling(amounts rules.Amounts) []model.Resource {
	common := []model.Resource{model.GPUs, model.CPUs, model.Memory}
	resources := slices.Sorted(maps.Keys(amounts))
	slices.SortStableFunc(resources, func(a, b model.Resource) int {
		return slices.Index(common, a) - slices.Index(common, b)
	})
	return resources
}
