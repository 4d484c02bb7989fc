package judge

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Claims is what keeps the waiting jobs that could use a host from one resource that is idle on it.
// Each job stands for all of its kind.
type Claims struct {
	Fits       *model.Job // there is room for it
	PassedOver *model.Job // there is room for it, and the scheduler has chosen not to start it
	Large      *model.Job // it needs more at once than is free; of such jobs, the first in line
	// Gathers says that Large is at the head of its queue, and has room here while it waits for more nodes.
	Gathers bool
	Lacks   model.Resource     // what else a job would need here, which is in use
	ClearOf *rules.Reservation // a coming one that a job would run into
	AtLimit bool
	// OnlyLacks is Lacks, for a job that no coming reservation keeps off the host.
	OnlyLacks model.Resource
}

// Wanted is the claims on one host.
type Wanted struct {
	CPUs, GPUs Claims
	byType     map[model.Resource]*Claims // of GPU
}

const (
	// maxClaimEffort is how many idle hosts are looked at for all the waiting jobs together.
	maxClaimEffort = 150_000
	// glancesPerLook is how many busy hosts are passed over for the effort of one idle host.
	glancesPerLook = 10
)

// claiming is the claims while they are being gathered.
type claiming struct {
	byHost   map[string]*Wanted
	weighed  map[claimShape]bool
	effort   int
	reserved map[string]map[string]bool // the hosts of each coming reservation, by its name
}

func (c *claiming) hostsOf(reservation rules.Reservation) map[string]bool {
	hosts := c.reserved[reservation.Name]
	if hosts == nil {
		hosts = make(map[string]bool, len(reservation.Hosts))
		for _, name := range reservation.Hosts {
			hosts[name] = true
		}
		c.reserved[reservation.Name] = hosts
	}
	return hosts
}

// claimShape is all that a job's claims in one queue depend on.
type claimShape struct {
	hosts                                   *crowd
	request                                 string
	atLimit, passedOver, needsMore, isFirst bool
}

// ClaimsOn weighs the pending jobs against the hosts that are named. It is not whole if some job's hosts are not known,
// or there are too many kinds of job to weigh.
func (j *Judge) ClaimsOn(names []string) (byHost map[string]*Wanted, whole bool) {
	type likeness struct {
		ask   *rules.Ask
		cause model.Cause
	}
	all := &claiming{
		byHost:   make(map[string]*Wanted, len(names)),
		weighed:  map[claimShape]bool{},
		reserved: map[string]map[string]bool{},
	}
	for _, name := range names {
		all.byHost[name] = &Wanted{}
	}
	whole = true
	seen := map[likeness]bool{}
	for _, job := range j.inLine() {
		like := likeness{ask: j.AskOf(job), cause: job.Cause}
		if seen[like] {
			continue
		}
		if all.effort > maxClaimEffort {
			return all.byHost, false
		}
		seen[like] = true
		whole = j.claim(job, like.ask, all) && whole
	}
	return all.byHost, whole
}

// inLine has first the jobs at the heads of their queues, which room is kept for.
func (j *Judge) inLine() []*model.Job {
	var first, rest []*model.Job
	for _, job := range j.facts.Jobs {
		switch {
		case !j.isInLine(job):
		case job.Cause == model.NoRoom:
			first = append(first, job)
		default:
			rest = append(rest, job)
		}
	}
	return append(first, rest...)
}

// isInLine reports whether the job waits for the cluster, and not for a time, another job or its owner.
func (j *Judge) isInLine(job *model.Job) bool {
	waitsByChoice := job.Cause == model.WaitsForJob || job.Cause == model.StartsLater
	if job.State != model.Pending || waitsByChoice {
		return false
	}
	return job.Depends == "" || len(j.dependencies(job)) == 0
}

func (j *Judge) claim(job *model.Job, ask *rules.Ask, all *claiming) (hostsKnown bool) {
	if ask == nil {
		return false
	}
	rulings := []Ruling{j.rulingOn(ask)}
	if rulings[0].hasChoice {
		rulings = j.InEachQueue(*ask)
	}
	hostsKnown = true
	for _, ruling := range rulings {
		if !slices.ContainsFunc(ruling.Obstacles, rulesOut) {
			hostsKnown = hostsKnown && len(ruling.hosts) > 0
			j.claimInQueue(job, ruling, all)
		}
	}
	return hostsKnown
}

// rulesOut reports whether the job could not use a queue's hosts now, even if they were all idle and it had no rivals.
func rulesOut(obstacle Obstacle) bool {
	switch obstacle.(type) {
	case Refused, Later:
		return true
	case OverLimit, NoFit:
		return obstacle.Outlook() == model.Stuck
	}
	return false
}

func (j *Judge) claimInQueue(job *model.Job, ruling Ruling, all *claiming) {
	terms := rules.Terms{Queue: ruling.Queue, Ask: ruling.Ask, Hosts: ruling.hosts, Reservations: ruling.reservations}
	c := claimant{
		job:        job,
		atLimit:    isAtLimit(job, ruling),
		passedOver: hasRoomAndWaits(job, ruling),
		needsMore:  ruling.Ask.MostNodes() > 1 && slices.ContainsFunc(ruling.Obstacles, isWantOfHosts),
	}
	all.effort += termsEffort
	if j.bulk != nil {
		shape := claimShape{
			hosts: j.bulk.crowdOf(terms), request: j.shapeOf(terms),
			atLimit: c.atLimit, passedOver: c.passedOver, needsMore: c.needsMore, isFirst: job.Cause == model.NoRoom,
		}
		if all.weighed[shape] {
			return
		}
		all.weighed[shape] = true
	}
	byHost := all.byHost
	idle := placement{ask: ruling.Ask, hosts: ruling.hosts}
	idle.hosts = idle.suitable(func(host *rules.Host) bool { return byHost[host.Name] != nil })
	all.effort += len(idle.hosts) + len(ruling.hosts)/glancesPerLook
	var begun []rules.Reservation
	c.coming, begun = j.splitAtNow(j.inTheWay(terms, j.overlaps))
	c.now = idle.asItIsNow()
	for _, reservation := range c.coming {
		c.reserved = append(c.reserved, all.hostsOf(reservation))
	}
	for _, piece := range ruling.Ask.Pieces {
		c.shares = append(c.shares, idle.smallestShare(piece))
	}
	usesGPUs := ruling.Ask.Total(model.GPUs) > 0
	for _, host := range idle.apartFrom(begun).hosts {
		c.add(&byHost[host.Name].CPUs, host, model.CPUs)
		if usesGPUs {
			c.add(&byHost[host.Name].GPUs, host, model.GPUs)
			c.addByType(byHost[host.Name], host)
		}
	}
}

func (j *Judge) splitAtNow(reservations []rules.Reservation) (coming, begun []rules.Reservation) {
	for _, reservation := range reservations {
		if reservation.Start > model.TimeOf(j.facts.Now) {
			coming = append(coming, reservation)
		} else {
			begun = append(begun, reservation)
		}
	}
	slices.SortStableFunc(coming, compareStarts)
	return coming, begun
}

func isAtLimit(job *model.Job, ruling Ruling) bool {
	_, atLimit := Find[AtLimit](ruling)
	busy, _ := Find[Busy](ruling)
	return atLimit || busy.Cap != nil || job.Cause == model.UsageLimit || job.Cause == model.Throttled
}

func isWantOfHosts(obstacle Obstacle) bool {
	switch obstacle.(type) {
	case Busy, NodesOut, Clearing, Reserved:
		return true
	}
	return false
}

// claimant is a waiting job in one of its queues.
type claimant struct {
	job      *model.Job
	now      placement
	shares   []rules.Amounts     // the least that it needs on a host, for each of its pieces
	coming   []rules.Reservation // that it would run into
	reserved []map[string]bool   // the hosts of each of those

	atLimit, passedOver bool
	needsMore           bool // room on one host is not enough for it
}

func (c *claimant) add(claims *Claims, host *rules.Host, idle model.Resource) {
	if c.atLimit {
		claims.AtLimit = true
		return
	}
	missing := c.missingOn(host)
	switch barring := c.barring(host); {
	case slices.Contains(missing, idle), isTypedGPU(idle) && slices.Contains(missing, model.GPUs):
		claims.addLarge(c.job, false)
	case len(missing) > 0:
		claims.Lacks = cmp.Or(claims.Lacks, missing[0])
		if barring == nil {
			claims.OnlyLacks = cmp.Or(claims.OnlyLacks, missing[0])
		}
	case barring != nil:
		claims.ClearOf = cmp.Or(claims.ClearOf, barring)
	case c.needsMore:
		claims.addLarge(c.job, c.job.Cause == model.NoRoom)
	case c.passedOver:
		claims.PassedOver = cmp.Or(claims.PassedOver, c.job)
	default:
		claims.Fits = cmp.Or(claims.Fits, c.job)
	}
}

// missingOn is empty if some piece of the job has room on the host now.
func (c *claimant) missingOn(host *rules.Host) []model.Resource {
	var nearest rules.Amounts
	for i, piece := range c.now.ask.Pieces {
		switch {
		case !c.now.admits(host, piece):
		case c.now.has(host, c.shares[i]):
			return nil
		default:
			nearest = c.shares[i]
		}
	}
	isThere := func(resource model.Resource) bool { return c.now.roomOn(host, resource) >= nearest[resource] }
	return slices.DeleteFunc(byTelling(nearest), isThere)
}

// barring is the first coming reservation that leaves the job no room on the host.
func (c *claimant) barring(host *rules.Host) *rules.Reservation {
	for i := range c.coming {
		reservation := &c.coming[i]
		if !c.reserved[i][host.Name] {
			continue
		}
		share := reservation.Takes[host.Name]
		if share == nil || len(c.missingOn(lessShare(host, share))) > 0 {
			return reservation
		}
	}
	return nil
}

func (c *Claims) addLarge(job *model.Job, gathers bool) {
	if c.Large == nil || gathers && !c.Gathers || gathers == c.Gathers && isAhead(job, c.Large) {
		c.Large = job
		c.Gathers = gathers
	}
}

// isAhead goes by priority, unless only one of the jobs is at the head of its queue.
func isAhead(job, other *model.Job) bool {
	isFirst, otherIsFirst := job.Cause == model.NoRoom, other.Cause == model.NoRoom
	if isFirst != otherIsFirst {
		return isFirst
	}
	return job.Priority > other.Priority
}

// KeepsRoomFrom reports whether the scheduler can be keeping room for a large job that a small one would fit in.
func KeepsRoomFrom(large, small *model.Job) bool { return !isAhead(small, large) }

// SmallestTerms is those of the smallest job in each queue. They show the hosts, and what is closed or reserved.
func (j *Judge) SmallestTerms() []rules.Terms {
	if j.facts.Book == nil {
		return nil
	}
	var all []rules.Terms
	for _, queue := range j.facts.Book.Queues() {
		smallest := rules.AskFor(model.Request{})
		smallest.Queues = []string{queue}
		all = append(all, j.facts.Book.Terms(smallest)...)
	}
	return all
}
