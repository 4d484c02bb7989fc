package gridengine

import (
	"cmp"
	"maps"
	"slices"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// draft is a queue's terms, with what they are ranked by where none would take the job.
type draft struct {
	rules.Terms
	distance distance
	offered  float64
}

// distance is how far a queue is from taking a job. The user is told of the nearest.
type distance uint8

const (
	mayFit distance = iota
	overALimit
	lacksAResource
	barred
)

func refused(queue string, ask rules.Ask, refusal rules.Refusal) draft {
	terms := rules.Terms{Queue: cmp.Or(queue, "any"), Ask: ask, Refusals: []rules.Refusal{refusal}, HostsUnseen: true}
	return draft{Terms: terms, distance: barred}
}

// draftsFor gives the terms of each queue and, since a parallel job may span queues, of them all together.
func (b book) draftsFor(job *wish, instances []*instance) []draft {
	byQueue := map[string][]*offer{}
	var all []*offer
	for _, in := range instances {
		o := b.offerOf(in, job)
		all = append(all, o)
		byQueue[in.queue] = append(byQueue[in.queue], o)
	}
	b.doubtQuotaFault(job, all)
	var drafts []draft
	var willing []*offer
	for _, queue := range slices.Sorted(maps.Keys(byQueue)) {
		offers := byQueue[queue]
		willing = append(willing, slices.DeleteFunc(slices.Clone(offers), objects)...)
		for _, o := range offers {
			b.checkLeastShare(o, job)
		}
		drafts = append(drafts, b.draftsInQueue(job, offers)...)
	}
	spansQueues := slices.ContainsFunc(willing, func(o *offer) bool { return o.queue != willing[0].queue })
	if job.slots > 1 && spansQueues {
		drafts = append(drafts, b.draftsOf(job, willing)...)
	}
	general := b.generalFindings(job)
	bounds := b.generalBounds(job)
	for i := range drafts {
		d := &drafts[i]
		d.Refusals = slices.Concat(general.refusals, d.Refusals)
		d.Bounds = slices.Concat(bounds, d.Bounds)
		d.Unseen = slices.Concat(general.doubts, d.Unseen)
	}
	return drafts
}

func objects(o *offer) bool { return o.objections() > 0 }

// checkLeastShare finds the quotas that would not let the job have its part of a host.
func (b book) checkLeastShare(o *offer, job *wish) {
	for _, p := range o.supplies {
		if least := p.need.onHost(job.layout); p.rule != nil && least > p.size {
			o.broken = append(o.broken, b.boundOf(p, least))
			o.offered = float64(p.size)
		}
	}
}

func (b book) draftsInQueue(job *wish, offers []*offer) []draft {
	if willing := slices.DeleteFunc(slices.Clone(offers), objects); len(willing) > 0 {
		return b.draftsOf(job, willing)
	}
	nearest := slices.MinFunc(offers, func(a, b *offer) int {
		return cmp.Or(a.objections()-b.objections(), cmp.Compare(b.offered, a.offered))
	})
	d := draft{distance: overALimit, offered: nearest.offered}
	d.Terms = rules.Terms{
		Queue: nearest.queue, Ask: job.asTaken(), Refusals: nearest.refusals, Bounds: nearest.broken, HostsUnseen: true,
	}
	if len(d.Refusals) > 0 && nearest.offered == 0 {
		d.distance = barred
	}
	if closure, closed := b.closureOf(offers); closed {
		d.Refusals = append(slices.Clone(d.Refusals), closure)
	}
	return []draft{d}
}

// draftsOf keeps the instances that there is a doubt about from casting it on a job that can do without them.
func (b book) draftsOf(job *wish, offers []*offer) []draft {
	var sure []*offer
	var doubts []rules.Unseen
	for _, o := range offers {
		if len(o.doubts) == 0 {
			sure = append(sure, o)
		}
		// One of each kind will do: the other hosts would only say the same.
		for _, doubt := range o.doubts {
			if !slices.ContainsFunc(doubts, func(known rules.Unseen) bool { return known.Untested == doubt.Untested }) {
				doubts = append(doubts, doubt)
			}
		}
	}
	all := b.draftOf(job, offers)
	all.Unseen = doubts
	if len(sure) == 0 || len(doubts) == 0 {
		return []draft{all}
	}
	return []draft{b.draftOf(job, sure), all}
}

// draftOf puts a rule that binds in all the instances as a limit, and takes any other off the size of its hosts.
func (b book) draftOf(job *wish, offers []*offer) draft {
	d := draft{Terms: rules.Terms{Ask: job.asTaken()}}
	limits := map[store]bool{}
	for _, p := range sharedBy(offers) {
		if p.isRule() {
			limits[p.store] = true
			d.Bounds = append(d.Bounds, b.boundOf(p, d.Ask.Total(p.need.resource)))
		}
	}
	d.Bounds = append(d.Bounds, b.reachedOnEveryHost(job, offers, limits)...)
	d.Ask.Unread = append(d.Ask.Unread, partialQuotas(job, d.Ask, offers, limits)...)

	resources := []model.Resource{model.CPUs, model.Memory}
	for _, n := range job.requests {
		if n.amount > 0 && n.resource != model.Memory {
			resources = append(resources, n.resource)
		}
	}
	byHost := map[string][]*offer{}
	instances := make([]*instance, len(offers))
	for i, o := range offers {
		byHost[o.host.name] = append(byHost[o.host.name], o)
		instances[i] = o.instance
	}
	d.Queue = queuesOf(instances)
	closure, closed := b.closureOf(offers)
	for _, name := range slices.Sorted(maps.Keys(byHost)) {
		host := b.hostOf(byHost[name], resources, limits)
		if closed {
			host.Service = rules.InService // the refusal says it all
		}
		d.Hosts = append(d.Hosts, host)
		d.offered = max(d.offered, float64(host.Size[model.CPUs]))
	}
	if closed {
		d.Refusals = []rules.Refusal{closure}
	}
	if slices.ContainsFunc(resources, func(r model.Resource) bool { return hasNone(d.Hosts, r) }) {
		d.distance = lacksAResource
	}
	return d
}

func hasNone(hosts []*rules.Host, resource model.Resource) bool {
	return !slices.ContainsFunc(hosts, func(host *rules.Host) bool { return host.Size[resource] > 0 })
}

// closureOf is the refusal of queues that an admin has disabled on all their hosts.
func (b book) closureOf(offers []*offer) (closure rules.Refusal, closed bool) {
	var instances []*instance
	for _, o := range offers {
		if !b.disabled[o.queue] {
			return closure, false
		}
		instances = append(instances, o.instance)
	}
	return rules.Closed(queuesOf(instances), "disabled"), true
}

// reachedOnEveryHost names one quota that is used up, where each instance has such a one of its own.
func (b book) reachedOnEveryHost(job *wish, offers []*offer, limits map[store]bool) []rules.Bound {
	var first supply
	for i, o := range offers {
		at := slices.IndexFunc(o.supplies, func(p supply) bool {
			least := p.need.onHost(job.layout)
			return p.rule != nil && !limits[p.store] && p.free() < least && least <= p.size
		})
		if at < 0 {
			return nil
		}
		if i == 0 {
			first = o.supplies[at]
		}
	}
	return []rules.Bound{b.boundOf(first, first.need.onHost(job.layout))}
}

// partialQuotas names those that some of the hosts share, and that the job could break by using several of them.
func partialQuotas(job *wish, ask rules.Ask, offers []*offer, limits map[store]bool) []string {
	if job.onOneHost() {
		return nil
	}
	var names []string
	firstHost := map[store]*execHost{}
	for _, o := range offers {
		for _, p := range o.supplies {
			if p.rule == nil || limits[p.store] || p.size >= ask.Total(p.need.resource) {
				continue
			}
			firstHost[p.store] = cmp.Or(firstHost[p.store], o.host)
			if firstHost[p.store] != o.host {
				names = append(names, "how it would spread under "+p.String())
			}
		}
	}
	return distinct(names)
}

// generalFindings is of the rules that are the same in every queue.
func (b book) generalFindings(job *wish) findings {
	var found findings
	if !b.hasSettings() {
		return found
	}
	for _, name := range job.unknown {
		found.refuse(rules.RequestGate, "the cluster", " has no resource "+name, "choose one that qconf -sc lists")
	}
	b.checkProject(job, &found)
	b.checkAccess("the cluster", b.hostSettings[globalHost], job, &found)
	owner := "parallel environment " + job.environment
	if environment, read := b.environments[job.environment]; read {
		b.checkAccess(owner, environment, job, &found)
	} else if job.environment != "" {
		found.doubt("the settings of "+owner, "run qconf -sp "+job.environment)
	}
	return found
}

func (b book) generalBounds(job *wish) []rules.Bound {
	var bounds []rules.Bound
	limit := func(of store, resource model.Resource, most, asked int) {
		p := supply{store: of, need: need{resource: resource}, size: int64(most), used: whole(b.usedOf(of))}
		bounds = append(bounds, b.boundOf(p, int64(asked)))
	}
	if most, known := text.Int(b.environments[job.environment][slotsName]).Get(); known {
		limit(seatStore(seat{environment: job.environment}, slotsName), model.CPUs, most, job.slots)
	}
	if most := text.Int(b.scheduling["maxujobs"]).Or(0); most > 0 {
		limit(seatStore(seat{user: job.user}, runningJobs), model.RunningJobs, most, 1)
	}
	return bounds
}
