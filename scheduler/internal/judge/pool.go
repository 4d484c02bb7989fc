package judge

import (
	"slices"

	"hpcq/parse/rules"
)

// pool is a cap for each node that a queue's jobs share.
type pool struct {
	rules.Bound
	drawn map[string]int64 // the most that may count against it now, by host
}

// poolOf is nil for a queue that has none. What is in use counts, unless it is known not to.
func (j *Judge) poolOf(terms rules.Terms) *pool {
	at := slices.IndexFunc(terms.Bounds, func(bound rules.Bound) bool { return bound.Pooled })
	if at < 0 {
		return nil
	}
	shared := &pool{Bound: terms.Bounds[at], drawn: map[string]int64{}}
	for _, host := range terms.Hosts {
		shared.drawn[host.Name] = host.Used[shared.Resource]
	}
	isInQueue := func(entry rules.Entry) bool { return entry.Job.Queue == terms.Queue }
	if !slices.ContainsFunc(j.running, isInQueue) {
		return shared
	}
	for _, entry := range j.running {
		if isInQueue(entry) {
			continue
		}
		hosts := entry.Job.Hosts.Names()
		least := entry.Holds[shared.Resource]
		if len(hosts) > 1 {
			least = min(least, 1) // how it is spread over them is not known
		}
		for _, name := range hosts {
			shared.drawn[name] -= least
		}
	}
	return shared
}

// bindingCap is the pool's, if the request would fit now without it.
func (p placement) bindingCap() *rules.Bound {
	unpooled := p.asItIsNow()
	unpooled.pool = nil
	if p.pool == nil || !unpooled.fits() {
		return nil
	}
	return &p.pool.Bound
}
