package gridengine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// findings is what some rules make of a job.
type findings struct {
	refusals []rules.Refusal
	broken   []rules.Bound // limits that the job breaks all by itself
	doubts   []rules.Unseen
	offered  float64 // what was offered in place of a request, by which near misses are ranked
}

// refuse takes the rest of a sentence that begins with the owner.
func (f *findings) refuse(gate rules.Gate, owner, rest, remedy string) {
	f.refusals = append(f.refusals, rules.Refusal{Gate: gate, Owner: owner, Words: owner + rest, Remedy: remedy})
}

func (f *findings) doubt(what, ask string) {
	f.doubts = append(f.doubts, rules.Unseen{What: what, Ask: ask})
}

func (f *findings) objections() int { return len(f.refusals) + len(f.broken) }

// offer is what one queue instance makes of a job.
type offer struct {
	findings
	*instance
	supplies []supply
	paused   bool // it takes no job now, whatever is free, and will again by itself

	limitsExceeded int // how many of its objections are to the queue's own limits, such as h_rt
}

// offerOf checks a job at each level, as Grid Engine does: the cell, the host and the queue must all agree.
func (s *Site) offerOf(in *instance, job *wish) *offer {
	o := &offer{instance: in}
	slots := seatStore(seat{queue: in.queue, host: in.host.name}, slotsName)
	o.supply(slots, slotNeed, float64(in.slots), float64(in.used))
	s.checkState(o)
	if !s.hasSettings() {
		return o
	}
	if len(in.settings) == 0 || !in.settled {
		o.doubt("the settings of queue "+in.name(), "run qconf -sq "+in.name())
		return o
	}
	s.checkKind(o, job)
	s.checkAccess("queue "+in.queue, in.settings, job, &o.findings)
	s.checkHostAccess(o, job)
	s.checkForced(o, job)
	s.checkRequest(o, job, slotNeed)
	for _, n := range job.requests {
		s.checkRequest(o, job, n)
	}
	s.checkQuotas(o, job)
	return o
}

func (s *Site) checkState(o *offer) {
	untested := func(what, ask string) {
		o.doubts = append(o.doubts, rules.Unseen{What: what, Ask: ask, Untested: true})
	}
	o.paused = o.is(passing)
	switch {
	case o.outage() != "":
	case o.is("DC"):
		calendar := o.settings["calendar"]
		untested("when calendar "+calendar+" opens queue "+o.queue+" again", "run qconf -scal "+calendar)
	case o.is("aA") && o.host.slots == 0:
		untested("when "+o.name()+", which runs no job, will be below its load threshold", "run qstat -f -explain aA")
	}
}

func (s *Site) checkKind(o *offer, job *wish) {
	owner := "queue " + o.queue
	if job.environment == "" && !slices.Contains(o.settings.list("qtype"), "BATCH") {
		o.refuse(rules.RequestGate, owner, " takes no batch job that is not parallel", "")
	}
	if name := job.ask.Own[ownCheckpoint]; name != "" && !slices.Contains(o.settings.list("ckpt_list"), name) {
		o.refuse(rules.RequestGate, owner, " does not offer checkpointing environment "+name, "leave out -ckpt")
	}
}

func (s *Site) checkHostAccess(o *offer, job *wish) {
	name := o.host.name
	if object, read := s.hostSettings[name]; read {
		s.checkAccess("host "+name, object, job, &o.findings)
	} else if s.mayBeGated(name) {
		o.doubt("who may use host "+name, "run qconf -se "+name)
	}
}

// checkForced refuses a job that does not ask for a resource which keeps other jobs off the place that has it.
func (s *Site) checkForced(o *offer, job *wish) {
	for _, a := range s.forced {
		var owner string
		switch _, asked := job.asksFor(a.name); {
		case asked:
			continue
		case o.values[a.name] != "":
			owner = "queue " + o.queue
		case o.host.values[a.name].isConfigured():
			owner = "host " + o.host.name
		case s.stock[a.name] != "":
			owner = "the cluster"
		default:
			continue
		}
		flag := "-l " + a.name
		if a.kind != "BOOL" {
			flag += "=VALUE"
		}
		o.refuse(rules.RequestGate, owner, " takes only jobs that ask for the forced resource "+a.name, "add "+flag)
	}
}

// queueAttribute matches the resources that every queue has a setting for.
var queueAttribute = lazy.Compile(`^([hs]_(rt|cpu|fsize|data|stack|core|rss|vmem)|calendar|tmpdir|seq_no|rerun)$`)

// checkRequest compares a request with each level that has the resource. A default binds only where some level has.
func (s *Site) checkRequest(o *offer, job *wish, n need) {
	if n.name == "hostname" || n.name == "qname" {
		return // these chose the instances
	}
	queue := "queue " + o.queue
	own, inQueue := o.values[n.name]
	inCell := s.stock[n.name] != ""
	switch {
	case n.isExclusive():
		o.paused = o.paused || isTrue(n) && !inQueue && o.host.slots > 0
	case inQueue && n.resource != "":
		at := seatStore(seat{queue: o.queue, host: o.host.name}, n.name)
		s.supplyFrom(o, at, n, own)
	case inQueue:
		o.compare(n, queue, own)
	case queueAttribute.MatchString(n.name):
		inQueue = true
		before := o.objections()
		o.compareWithLimit(n, queue, o.settings[n.name], model.Limit{Queue: o.queue})
		o.limitsExceeded += o.objections() - before
	}
	if inCell && n.resource != "" {
		s.supplyFrom(o, cellStore(n.name), n, s.stock[n.name])
	} else if inCell && !n.isExclusive() {
		o.compare(n, "the cluster", s.stock[n.name])
	}
	onHost := s.checkHostValue(o, job, n, o.host)
	measuredInCell := !inCell && s.checkHostValue(o, job, n, s.hosts[globalHost])
	switch {
	case inQueue || inCell || onHost || measuredInCell || n.isDefault:
	case n.amount > 0:
		o.supply(store{}, n, 0, 0)
	default:
		o.refuse(rules.RequestGate, queue, " does not offer "+n.name+", which this job asks for",
			"leave out -l "+n.name)
	}
}

// checkHostValue reports whether the host has a value for the request.
func (s *Site) checkHostValue(o *offer, job *wish, n need, host *execHost) bool {
	if host == nil || host.values[n.name].source == 0 {
		return false
	}
	value := host.values[n.name]
	switch {
	case n.isExclusive():
	case n.resource != "" && (value.source == 'c' || value.isFixed(n.name) || totals[n.name] != ""):
		s.supplyFromHost(o, job, n, host)
	case value.isFixed(n.name):
		o.compare(n, "host "+host.name, value.text)
	case n.allows(n.value, value.text) != yes:
		o.paused = true
		o.doubt("whether "+n.name+", which is now "+shown(value.text)+" on "+host.name+", will come to meet "+n.value,
			"run qhost -F "+n.name)
	}
	return true
}

// compare holds a request to a value that jobs do not use up.
func (o *offer) compare(n need, owner, offered string) {
	switch n.allows(n.value, offered) {
	case maybe:
		o.doubt("whether "+n.name+"="+offered+" of "+owner+" meets "+n.value, "")
	case no:
		asks := " asks for "
		if n.isDefault {
			asks = " by default" + asks
		}
		remedy := "change or leave out -l " + n.name
		if n.relation == "<=" && n.kind != "BOOL" {
			remedy = "ask for at most -l " + n.name + "=" + shown(offered)
			o.offered, _ = n.number(offered)
		}
		words := " offers " + n.name + "=" + n.shown(offered) + ", and this job" + asks + n.shown(n.value)
		o.refuse(rules.RequestGate, owner, words, remedy)
	}
}

// compareWithLimit is compare for a queue's or a quota's limit, where that on time is one that the judge knows.
func (o *offer) compareWithLimit(n need, owner, offered string, limit model.Limit) {
	most, isNumber := n.number(offered)
	if n.name != "h_rt" || !isNumber || n.allows(n.value, offered) != no {
		o.compare(n, owner, offered)
		return
	}
	asked, _ := n.number(n.value)
	limit.Owner = owner
	limit.Resource = model.WallTime
	limit.Per = model.PerJob
	limit.Value = int64(most)
	o.broken = append(o.broken, rules.Bound{Limit: limit, Asked: whole(asked)})
	o.offered = most
}

// shown drops the zeros with which qhost pads a number.
func shown(value string) string {
	return strings.Replace(strings.TrimSuffix(value, ".000000"), ".000", "", 1)
}

func (a *attribute) shown(value string) string {
	n, isNumber := a.number(value)
	switch {
	case a.isText() || !isNumber || whole(n) == rules.Endless:
		return value
	case a.kind == "BOOL" && n > 0:
		return "true"
	case a.kind == "BOOL":
		return "false"
	case a.kind == "TIME":
		return model.WallTime.Amount(int64(n))
	}
	return shown(value)
}

func (s *Site) checkQuotas(o *offer, job *wish) {
	at := seat{user: job.user, project: job.project, environment: job.environment, queue: o.queue, host: o.host.name}
	for _, set := range s.quotas {
		found, binds := s.counterOf(set, at)
		if binds == maybe {
			o.doubt("whether quota "+found.rule.name+" binds "+job.user, "run qconf -srqs "+set.name)
		}
		if binds != yes {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(found.rule.limits)) {
			s.checkQuota(o, job, found, name)
		}
	}
}

func (s *Site) checkQuota(o *offer, job *wish, quota counter, limited string) {
	formula := quota.rule.limits[limited]
	name := cmp.Or(s.attributes[limited], &attribute{}).name
	needs := append([]need{slotNeed}, job.requests...)
	at := slices.IndexFunc(needs, func(n need) bool { return n.name == name })
	if at < 0 {
		return
	}
	n := needs[at]
	if n.charge == notConsumed || n.isExclusive() {
		o.compareWithLimit(n, quota.String(), formula, model.Limit{})
		return
	}
	most, known := s.limitOn(o.host, n.attribute, formula)
	if !known {
		o.doubt("what the limit "+formula+" of "+quota.String()+" comes to", "run qquota")
		return
	}
	of := store{quota, n.name}
	o.supply(of, n, most, s.usedOf(of))
}
