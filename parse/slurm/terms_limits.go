package slurm

import (
	"cmp"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// boundByPartition adds the partition's own limits. They bind whatever a QOS or an account allows,
// unless the job's QOS has a flag that lifts them.
func (h *hearing) boundByPartition() {
	p, ask := h.partition, &h.Ask
	add := func(limit model.Limit, asked int64, liftedBy string) {
		if limit.Value == 0 || h.traits.flagged(liftedBy) {
			return
		}
		limit.Owner = h.queue()
		limit.Queue = p.Name
		bound := rules.Bound{Limit: limit, Asked: asked}
		if liftedBy != "" {
			bound.Doubt = h.doubtOfFlags()
		}
		h.Bounds = append(h.Bounds, bound)
	}
	longest := model.Limit{Resource: model.WallTime, Per: model.PerJob, Value: seconds(p.maxTime)}
	add(longest, secondsOrEndless(ask.ShortestTime()), "PartitionTimeLimit")
	// A range of nodes must lie wholly within the partition's.
	mostNodes := model.Limit{Resource: model.Nodes, Per: model.PerJob, Value: int64(p.maxNodes)}
	add(mostNodes, int64(max(h.need.nodes, ask.MaxNodes)), "PartitionMaxNodes")
	fewestNodes := model.Limit{Resource: model.Nodes, Per: model.PerJob, Value: int64(p.minNodes), Minimum: true}
	add(fewestNodes, int64(ask.FewestNodes()), "PartitionMinNodes")
	h.boundByCPUsPerNode()
	add(model.Limit{Resource: model.Memory, Per: model.PerNode, Value: h.mostMemory().perNode}, 0, "")
}

// boundByCPUsPerNode adds MaxCPUsPerNode, as _allocate_sc of select/cons_tres applies it.
func (h *hearing) boundByCPUsPerNode() {
	most := h.partition.mostCPUs
	if most == 0 {
		return
	}
	limit := model.Limit{Owner: h.queue(), Queue: h.Queue, Resource: model.CPUs, Per: model.PerNode, Value: most}
	h.Bounds = append(h.Bounds, rules.Bound{Limit: limit, Pooled: true})
	if !h.Ask.Exclusive || h.site.config.wholeNodes {
		return
	}
	var tooLarge []string
	for _, n := range h.nodes {
		if n.Size[model.CPUs] > most {
			tooLarge = append(tooLarge, n.Name)
		}
	}
	if len(tooLarge) > 0 && len(tooLarge) == len(h.nodes) {
		h.refuse(rules.RequestGate, h.queue(), limit.String()+", and this job needs whole nodes, which have more")
		return
	}
	h.Ask.NotOn = append(h.Ask.NotOn, tooLarge...)
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

// secondsOrEndless takes no time as no limit.
func secondsOrEndless(limit time.Duration) int64 { return cmp.Or(seconds(limit), rules.Endless) }

// doubtOfFlags is nil if the flags of the job's QOS are known, or it has none.
func (h *hearing) doubtOfFlags() *rules.Unseen {
	hasNoQOS := h.Ask.QOS == "" && (h.submitted || !h.site.config.hasDatabase)
	if h.site.read[QOSFlagSource] || hasNoQOS {
		return nil
	}
	return new(h.site.unseen(QOSFlagSource, "the flags of QOS "+cmp.Or(h.Ask.QOS, "normal")))
}

// ranked is a limit of a QOS or an association, in force for the job.
type ranked struct {
	limit
	scope   model.Limit
	counts  rules.Scope
	renewal rules.Renewal // of a budget
	doubt   *rules.Unseen
}

// rankedLimits is the winningLimits, where the site enforces them.
func (h *hearing) rankedLimits() []ranked {
	if !h.site.enforcesLimits() || !h.site.read[UsageSource] {
		return nil
	}
	return h.winningLimits()
}

// winningLimits is those that win: the partition's QOS hides the job's, unless that has OverPartQOS,
// and both hide the associations. Among those, a limit on a group binds at every level.
func (h *hearing) winningLimits() []ranked {
	order := slices.Compact([]string{h.partition.QOS, h.Ask.QOS})
	if h.traits.flagged("OverPartQOS") {
		slices.Reverse(order)
	}
	var winners []ranked
	for _, name := range order {
		for _, candidate := range h.limitsOfQOS(name) {
			at := slices.IndexFunc(winners, candidate.isHiddenBy)
			if doubt := h.doubtOfFlags(); at >= 0 && doubt != nil {
				winners[at].doubt = doubt
				candidate.doubt = doubt
			}
			if at < 0 || candidate.doubt != nil {
				winners = append(winners, candidate)
			}
		}
	}
	ofQOS := slices.Clone(winners)
	for _, candidate := range h.limitsOfAssociations(order) {
		if !slices.ContainsFunc(ofQOS, candidate.isHiddenBy) {
			winners = append(winners, candidate)
		}
	}
	return winners
}

// enforcesLimits takes a site whose configuration is not known to do so. Its limits are then in doubt.
func (s *Site) enforcesLimits() bool { return s.config.enforcesLimits || !s.read[ConfigSource] }

func (r ranked) isHiddenBy(winner ranked) bool {
	countsJobs := r.resource == model.RunningJobs || r.resource == model.QueuedJobs
	ofAssociation := r.scope.QOS == ""
	if countsJobs && ofAssociation && r.per == model.PerUser && winner.per == model.PerAccount {
		return r.resource == winner.resource
	}
	return r.limitKind == winner.limitKind
}

func (h *hearing) limitsOfQOS(name string) []ranked {
	record := h.site.accounting.qos[name]
	if record == nil {
		return nil
	}
	var uid string
	if h.association != nil {
		uid = h.association.uid
	}
	counts := rules.Scope{QOS: []string{name}}
	if name == h.partition.QOS {
		counts = rules.Scope{Queues: h.site.partitionsWithQOS(name)}
	}
	renewal := h.site.config.budgetRenewal
	if h.site.traitsOf(name).flagged("NoDecay") {
		renewal = rules.ByAnAdmin
	}
	limits := record.limitsFor(h.Ask.Account, h.Ask.User, uid)
	for _, stored := range h.site.traitsOf(name).forEach {
		if !slices.ContainsFunc(limits, func(l limit) bool { return l.limitKind == stored.limitKind }) {
			limits = append(limits, stored)
		}
	}
	var found []ranked
	for _, l := range limits {
		entry := ranked{limit: l, scope: record.scope(), counts: counts, renewal: renewal}
		switch l.per {
		case model.PerUser:
			entry.counts.Users = []string{h.Ask.User}
		case model.PerAccount:
			entry.counts.Accounts = []string{h.Ask.Account}
		}
		found = append(found, entry)
	}
	return found
}

func (s *Site) partitionsWithQOS(name string) []string {
	var names []string
	for _, p := range s.partitions {
		if p.QOS == name {
			names = append(names, p.Name)
		}
	}
	return names
}

// limitsOfAssociations is the user's own, and then those of each account up to the top.
func (h *hearing) limitsOfAssociations(qosOrder []string) []ranked {
	if h.association == nil {
		return nil
	}
	var factor float64
	for _, name := range qosOrder {
		factor = cmp.Or(factor, h.site.traitsOf(name).limitFactor)
	}
	var found []ranked
	for _, a := range append([]*association{h.association}, h.site.accounting.ancestry(h.Ask.Account)...) {
		for _, l := range a.binding() {
			if factor > 0 && l.countsTRES() && l.per != model.PerNode {
				l.value = int64(float64(l.value) * factor)
			}
			found = append(found, ranked{
				limit: l, scope: a.scope(), counts: h.site.accounting.jobsOf(a), renewal: h.site.config.budgetRenewal,
			})
		}
	}
	return found
}

func (k limitKind) countsTRES() bool {
	others := []model.Resource{model.WallTime, model.RunningJobs, model.QueuedJobs}
	return k.measure == atOnce && !slices.Contains(others, k.resource)
}

func (a *accounting) jobsOf(owner *association) rules.Scope {
	if owner.user == "" {
		return rules.Scope{Accounts: a.family(owner.account)}
	}
	return rules.Scope{
		Users: []string{owner.user}, Accounts: []string{owner.account}, Queues: commaList(owner.partition),
	}
}

// longestAllowed is zero if nothing limits the job's time.
func (h *hearing) longestAllowed() time.Duration {
	longest := h.partition.maxTime
	for _, r := range h.rankedLimits() {
		if most := time.Duration(r.value) * time.Second; r.resource == model.WallTime && r.per == model.PerJob {
			longest = min(cmp.Or(longest, most), most)
		}
	}
	return longest
}

// boundByAccounting adds the limits of the QOS and associations.
func (h *hearing) boundByAccounting() {
	for _, r := range h.rankedLimits() {
		if !h.site.read[ConfigSource] {
			r.doubt = new(h.site.unseen(ConfigSource, "whether the site enforces limits"))
		}
		if r.minimum && slices.Contains(h.Ask.Unread, unlistedGPUs) {
			r.doubt = &rules.Unseen{What: "the job's GPUs"}
		}
		// Only a job that is yet to be submitted can be one too many.
		if r.resource != model.QueuedJobs || !h.submitted {
			h.addBound(r)
		}
	}
	if _, whole := h.site.accounting.lineage(h.Ask.Account); h.association != nil && h.site.enforcesLimits() && !whole {
		h.Unseen = append(h.Unseen, rules.Unseen{
			What:   "the limits on account " + h.Ask.Account + " as a whole, which the site keeps private",
			Limits: &rules.PrivateLimits{Account: h.Ask.Account, LimitedBy: limitedByAccount},
		})
	}
}

func (h *hearing) addBound(r ranked) {
	bound := rules.Bound{Limit: r.in(r.scope), Asked: h.asked(r.limitKind), Counts: r.counts, Doubt: r.doubt}
	switch {
	case r.measure == minutesSpent && bound.Asked == 0:
		return
	case r.measure == minutesSpent:
		h.makeBudget(&bound, r)
	case r.minimum && h.mayGrowTo(bound):
		bound.Doubt = cmp.Or(bound.Doubt, &rules.Unseen{What: "how many nodes of its range are free when it is tried"})
	case r.per == model.PerNode && h.need.amounts[r.resource]/int64(h.need.nodes) > r.value:
		// Slurm picks the nodes first, as few as will do, and does not spread a job to meet this limit.
		h.Ask.MaxNodes = h.need.nodes
		if h.Ask.Exclusive || r.resource == billingUnits {
			bound.Per = model.PerJob
			bound.Value *= int64(h.need.nodes)
			bound.Owner += ", on " + model.Plural(h.need.nodes, "node") + ","
		}
	case r.per == model.PerNode:
		return
	}
	h.Bounds = append(h.Bounds, bound)
}

// mayGrowTo reports whether a job with a range of nodes could meet a minimum on the most of them.
// Slurm gives it as many as are free, and checks the minimum only then.
func (h *hearing) mayGrowTo(least rules.Bound) bool {
	hasRange := h.Ask.MaxNodes > h.need.nodes
	return hasRange && least.Asked*int64(h.Ask.MaxNodes) >= least.Value*int64(h.need.nodes)
}

// makeBudget says how a budget binds. Unless the site has it cover a job's whole time, any rest of it will do.
func (h *hearing) makeBudget(bound *rules.Bound, r ranked) {
	spent := r.used.Or(0)
	if h.traits.usageFactor == 0 {
		spent = 0
		r.promised = 0
	}
	bound.Renewal = r.renewal
	bound.Used = model.Some(spent)
	if h.site.read[ConfigSource] {
		bound.Pace = h.site.renewalWords(r.scope.QOS)
	}
	bound.MayOverdraw = !h.site.config.safe
	waitsForRunning := spent+bound.Asked <= r.value && spent+r.promised+bound.Asked > r.value
	if h.site.config.safe && waitsForRunning {
		// How much they leave is known only once they have ended.
		bound.Renewal = rules.WithTime
		bound.Pace = "running jobs may leave some of their share"
		bound.Used = model.Some(spent + r.promised)
	}
}

// asked is the job's side of a limit.
func (h *hearing) asked(kind limitKind) int64 {
	scaled := func(limit time.Duration) time.Duration {
		if h.traits.flagged("UsageFactorSafe") && limit > 0 {
			return max(time.Second, time.Duration(float64(limit)*h.traits.usageFactor))
		}
		return limit
	}
	switch {
	case kind.resource == model.WallTime && kind.measure == atOnce:
		// Slurm checks this before it thinks of cutting the job down to its --time-min.
		return secondsOrEndless(scaled(h.Ask.Time))
	case kind.measure == atOnce:
		return h.need.amounts[kind.resource]
	}
	amount := h.need.amounts[kind.resource] / unitOf(kind.resource)
	if kind.resource == model.WallTime {
		amount = 1
	}
	limit := scaled(h.Ask.ShortestTime())
	if limit == 0 && amount > 0 {
		return rules.Endless
	}
	return amount * int64(limit/time.Minute)
}
