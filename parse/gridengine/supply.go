package gridengine

import (
	"math"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// supply is a store that a job would draw on in a queue instance.
type supply struct {
	store
	need       need
	size, used int64
}

func (p supply) free() int64 { return max(0, p.size-p.used) }

// isRule reports whether the supply is a quota's or the whole cell's, and not what a host or an instance has.
func (p supply) isRule() bool { return p.rule != nil || p.host == "" && p.consumable != "" }

func whole(amount float64) int64 { return int64(max(0, min(amount, float64(rules.Endless)))) }

func (o *offer) supply(of store, n need, size, used float64) {
	o.supplies = append(o.supplies, supply{store: of, need: n, size: whole(size), used: whole(math.Ceil(used))})
}

// supplyFrom adds a store whose size is in the settings.
func (s *Site) supplyFrom(o *offer, of store, n need, size string) {
	if amount, isNumber := n.number(size); isNumber {
		o.supply(of, n, amount, s.usedOf(of))
	} else {
		o.doubt("how much "+n.name+"="+size+" is", "")
	}
}

// supplyFromHost works a host's size out from what is left, since to ask for it takes a request for each host.
func (s *Site) supplyFromHost(o *offer, job *wish, n need, host *execHost) {
	amountOf := func(value hostValue) (float64, bool) {
		amount, isNumber := n.number(value.text)
		return amount + roundingOf(value.text), isNumber
	}
	of := seatStore(seat{host: host.name}, n.name)
	value := host.values[n.name]
	left, known := amountOf(value)
	size := left + s.usedOf(of)
	isMeasured := !value.isConfigured()
	if isMeasured {
		size, known = amountOf(host.values[totals[n.name]])
	}
	wanted := float64(n.onHost(job.layout))
	switch {
	case !known, !isMeasured && host.miscounted && size < wanted:
		o.doubt("how much "+n.name+" host "+host.name+" has in all", "run qconf -se "+host.name)
		return
	case isMeasured && host.slots == 0 && left < wanted && wanted <= size:
		o.doubt("whether "+n.name+" on "+host.name+", which runs no job, will rise to "+n.value, "run qhost -F "+n.name)
	}
	o.supply(of, n, size, size-left)
}

// boundOf puts a quota, or a stock of the cell, as the judge takes it.
func (s *Site) boundOf(p supply, asked int64) rules.Bound {
	bound := rules.Bound{Asked: asked, Held: map[string]int64{}}
	bound.Resource = p.need.resource
	bound.Value = p.size
	bound.Used = model.Some(p.used)
	bound.Per = model.InTotal
	switch {
	case p.rule != nil:
		bound.Owner = p.String()
		bound.Per = p.per()
	case p.environment != "":
		bound.Owner = "parallel environment " + p.environment
	case p.user != "":
		bound.Owner = "the scheduler (maxujobs)"
		bound.Per = model.PerUser
	default:
		bound.Owner = "the cluster"
		bound.Stock = !bound.Resource.InBytes()
	}
	if use := s.use[p.store]; use != nil {
		for job, amount := range use.byJob {
			bound.Held[job] = whole(math.Ceil(amount))
		}
	}
	return bound
}

// sharedBy is the supplies that all the offers draw on.
func sharedBy(offers []*offer) []supply {
	lacks := func(p supply) bool {
		same := func(other supply) bool { return other.store == p.store && other.size == p.size }
		isWithout := func(o *offer) bool { return !slices.ContainsFunc(o.supplies, same) }
		return p.consumable == "" || slices.ContainsFunc(offers, isWithout)
	}
	return slices.DeleteFunc(slices.Clone(offers[0].supplies), lacks)
}

// room is how much there is of each resource in all, and how much is free. One that it lacks has no limit.
type room struct{ size, free rules.Amounts }

func newRoom() room { return room{size: rules.Amounts{}, free: rules.Amounts{}} }

func (r room) of(resource model.Resource) (size, free int64) {
	if _, limited := r.size[resource]; !limited {
		return rules.Endless, rules.Endless
	}
	return r.size[resource], r.free[resource]
}

func (r room) narrowTo(p supply) {
	size, free := r.of(p.need.resource)
	r.size[p.need.resource] = min(size, p.size)
	r.free[p.need.resource] = min(free, p.free())
}

// hostOf adds up the offers of one host, apart from the supplies that are judged as limits.
func (s *Site) hostOf(offers []*offer, resources []model.Resource, limits map[store]bool) *rules.Host {
	isOut := func(o *offer) bool { return o.outage() != "" }
	if working := slices.DeleteFunc(slices.Clone(offers), isOut); len(working) > 0 {
		offers = working
	}
	first := offers[0]
	host := &rules.Host{
		Name:     first.host.name,
		Size:     rules.Amounts{},
		Used:     rules.Amounts{},
		Service:  first.service(),
		Outage:   first.outage(),
		Occupied: first.host.slots > 0,
		Taken:    s.isTaken(first.host),
	}
	if first.is("E") {
		host.Fault = s.faults[first.name()]
	}
	total := roomIn(offers, resources, limits)
	for _, resource := range resources {
		size, free := total.of(resource)
		host.Size[resource] = size
		host.Used[resource] = size - free
	}
	return host
}

func roomIn(offers []*offer, resources []model.Resource, limits map[store]bool) room {
	sum := func(a, b int64) int64 { return min(a, rules.Endless-b) + b }
	total := newRoom()
	for _, o := range offers {
		own := newRoom()
		for _, p := range o.supplies {
			if !limits[p.store] {
				own.narrowTo(p)
			}
		}
		if o.paused {
			own.free[model.CPUs] = 0
		}
		for _, resource := range resources {
			size, free := own.of(resource)
			total.size[resource] = sum(total.size[resource], size)
			total.free[resource] = sum(total.free[resource], free)
		}
	}
	for _, p := range sharedBy(offers) {
		if !limits[p.store] {
			total.narrowTo(p)
		}
	}
	return total
}

// isTaken reports whether a job has a host to itself.
func (s *Site) isTaken(host *execHost) bool {
	return slices.ContainsFunc(s.consumables, func(a *attribute) bool {
		return a.isExclusive() && s.usedOf(seatStore(seat{host: host.name}, a.name)) > 0
	})
}
