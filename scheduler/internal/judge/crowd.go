package judge

import (
	"maps"
	"math/bits"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// crowd is a queue's hosts and the reservations on them, with what has been found of them.
type crowd struct {
	hosts        []*rules.Host
	reservations []rules.Reservation
	rooms        map[string][]Obstacle // by shapeOf
	samples      map[int]*crowd        // by depth
	kindOf       map[string]int        // by host; made with the first sample
}

func newCrowd(hosts []*rules.Host, reservations []rules.Reservation) *crowd {
	return &crowd{hosts: hosts, reservations: reservations, rooms: map[string][]Obstacle{}, samples: map[int]*crowd{}}
}

// sharesHosts reports whether the Book has given the very same list again.
func (c *crowd) sharesHosts(hosts []*rules.Host) bool {
	return len(c.hosts) == len(hosts) && (len(hosts) == 0 || &c.hosts[0] == &hosts[0])
}

func sameHost(a, b *rules.Host) bool {
	return a == b || a.Name == b.Name && a.Service == b.Service && a.Outage == b.Outage && a.Taken == b.Taken &&
		a.Occupied == b.Occupied && maps.Equal(a.Size, b.Size) && maps.Equal(a.Used, b.Used) &&
		maps.Equal(a.Lost, b.Lost) && slices.Equal(a.Labels, b.Labels) && a.Completing == b.Completing
}

// Past this many nodes for one job, a sample would be most of the hosts.
const maxSampledNodes = 127

// sampleFor is few of the hosts, in which the request finds the same obstacles as in all of them.
// A job that spans n nodes has no use for a host if n others like it have as much free of everything.
func (c *crowd) sampleFor(terms rules.Terms) *crowd {
	ask := terms.Ask
	isPooled := slices.ContainsFunc(terms.Bounds, func(bound rules.Bound) bool { return bound.Pooled })
	tellsHostsApart := isPooled || len(ask.On)+len(ask.NotOn) > 0 || len(ask.Pieces) != 1
	spans := max(ask.MostNodes(), ask.FewestNodes())
	if tellsHostsApart || spans > maxSampledNodes {
		return c
	}
	depth := 1 << bits.Len(uint(spans)) // one more at least, which shows whether its number of nodes binds
	if c.samples[depth] == nil {
		c.samples[depth] = c.sample(depth)
	}
	return c.samples[depth]
}

func (c *crowd) sample(depth int) *crowd {
	kept := map[string]bool{}
	c.kindOf = make(map[string]int, len(c.hosts))
	for kind, alike := range slices.Collect(maps.Values(c.kinds())) {
		for _, host := range alike {
			c.kindOf[host.Name] = kind
		}
		for _, host := range roomiest(alike, depth) {
			kept[host.Name] = true
		}
	}
	reservations := slices.Clone(c.reservations)
	for i, r := range reservations {
		reservations[i].Hosts = slices.DeleteFunc(slices.Clone(r.Hosts), func(name string) bool { return !kept[name] })
	}
	isLeftOut := func(host *rules.Host) bool { return !kept[host.Name] }
	return newCrowd(slices.DeleteFunc(slices.Clone(c.hosts), isLeftOut), reservations)
}

// kinds groups the hosts that differ only in how much of them is in use or, if they are not in service, not at all.
// One that is completing, or is lost or reserved in part, is a kind by itself.
func (c *crowd) kinds() map[string][]*rules.Host {
	reserved := map[string]shapeKey{}
	for place, r := range c.reservations {
		for _, name := range r.Hosts {
			reserved[name] = reserved[name].numbers(int64(place))
			if r.Takes[name] != nil {
				reserved[name] = reserved[name].words(name)
			}
		}
	}
	kinds := map[string][]*rules.Host{}
	var key shapeKey
	for _, host := range c.hosts {
		key = key[:0].amounts(host.Size).words(host.Labels...).flags(host.Taken, host.Occupied)
		key = key.words(string(reserved[host.Name]))
		if host.Service != rules.InService {
			key = key.numbers(int64(host.Service)).amounts(host.Used)
		}
		if len(host.Lost) > 0 || host.Completing {
			key = key.words(host.Name)
		}
		kinds[string(key)] = append(kinds[string(key)], host)
	}
	return kinds
}

// roomiest drops, of hosts of one kind, each that has no more free of anything than depth others have.
func roomiest(hosts []*rules.Host, depth int) []*rules.Host {
	if len(hosts) <= depth {
		return hosts
	}
	type load struct {
		host *rules.Host
		used []int64
	}
	resources := slices.Sorted(maps.Keys(hosts[0].Size))
	loads := make([]load, len(hosts))
	for i, host := range hosts {
		loads[i] = load{host, usedOf(host, resources)}
	}
	// In this order, a host comes after all that are at least as free.
	slices.SortStableFunc(loads, func(a, b load) int { return slices.Compare(a.used, b.used) })
	var kept []*rules.Host
	var keptLoads [][]int64
	for _, candidate := range loads {
		better := 0
		for i := 0; i < len(keptLoads) && better < depth; i++ {
			if isAtMost(keptLoads[i], candidate.used) {
				better++
			}
		}
		if better < depth {
			kept = append(kept, candidate.host)
			keptLoads = append(keptLoads, candidate.used)
		}
	}
	return kept
}

func usedOf(host *rules.Host, resources []model.Resource) []int64 {
	used := make([]int64, len(resources))
	for i, resource := range resources {
		used[i] = host.Used[resource]
	}
	return used
}

func isAtMost(a, b []int64) bool {
	for i := range a {
		if a[i] > b[i] {
			return false
		}
	}
	return true
}

// restored gives back the hosts that a sample has left out of the obstacles that were found on it.
func (c *crowd) restored(obstacles []Obstacle, few *crowd) []Obstacle {
	for i, obstacle := range obstacles {
		switch o := obstacle.(type) {
		case Reserved:
			isSame := func(r rules.Reservation) bool { return r.Name == o.Name && r.Start == o.Start }
			o.Hosts = c.reservations[slices.IndexFunc(c.reservations, isSame)].Hosts
			obstacles[i] = o
		case NodesOut:
			obstacles[i] = NodesOut{Hosts: c.allLike(o.Hosts, few)}
		case Waking:
			obstacles[i] = Waking{Hosts: c.allLike(o.Hosts, few)}
		}
	}
	return obstacles
}

// allLike is the hosts of the kinds that some hosts of a sample are.
func (c *crowd) allLike(hosts []*rules.Host, few *crowd) []*rules.Host {
	if few == c {
		return hosts
	}
	isWanted := make([]bool, len(c.hosts))
	for _, host := range hosts {
		isWanted[c.kindOf[host.Name]] = true
	}
	isUnlike := func(host *rules.Host) bool { return !isWanted[c.kindOf[host.Name]] }
	return slices.DeleteFunc(slices.Clone(c.hosts), isUnlike)
}
