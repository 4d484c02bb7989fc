package judge

import (
	"cmp"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// room says what keeps a request from a queue's hosts, by taking away more of them at each step:
// what the rules deny it, what is out of service, what is reserved for good, and then what is in use.
func (j *Judge) room(terms rules.Terms) []Obstacle {
	whole := placement{ask: terms.Ask, hosts: terms.Hosts, pool: j.poolOf(terms)}
	if short := whole.shortfall(); short != nil {
		if whole.mayFitAnotherWay(*short) {
			return []Obstacle{Unseen{wayToPack}}
		}
		return []Obstacle{NoFit{Queue: placeOf(terms), Shortfall: *short}}
	}
	allowed := whole
	for _, bound := range terms.Bounds {
		if bound.Per != model.PerNode || bound.Minimum {
			continue
		}
		allowed = allowed.cappedBy(bound)
		if short := allowed.shortfall(); short != nil {
			return []Obstacle{NoFit{Queue: placeOf(terms), Shortfall: *short, Cap: &bound}}
		}
	}
	working := allowed.inService()
	if !working.fits() {
		return []Obstacle{NodesOut{Hosts: allowed.suitable(isOutOfService)}}
	}
	lasting := working.apartFrom(j.inTheWay(terms, j.forGood))
	if lasting.fits() && terms.InOrder && len(terms.Ask.Pieces) > 1 && !lasting.packInOrder().complete {
		return []Obstacle{Unseen{orderOfNodes}}
	}
	if lasting.fits() {
		// Their share is off the hosts already.
		isForGood := func(r rules.Reservation) bool { return j.forGood(terms.Ask, r) }
		terms.Reservations = slices.DeleteFunc(slices.Clone(terms.Reservations), isForGood)
		return j.beforeTooLate(terms, lasting, j.roomNow(terms, lasting))
	}
	reserved := j.reserved(working, j.inTheWay(terms, j.forGood), model.Stuck)
	if reserved.Hidden {
		what := "the reservation that has " + string(model.JoinHosts(reserved.Hosts)) + ", and when it ends"
		return []Obstacle{Unseen{rules.Unseen{What: what}}}
	}
	return []Obstacle{reserved}
}

var wayToPack = rules.Unseen{
	What: "a way to share its unlike parts out over the nodes, which have enough for them in all",
	Ask:  "make the parts smaller, or alike",
}

var orderOfNodes = rules.Unseen{
	What: "the order in which the scheduler tries the nodes; as they are listed, " +
		"the first parts of the request take the nodes that the later ones need",
	Ask: "put the most demanding part first",
}

// placeOf is the queue's name, and the part of it that the job is kept to.
func placeOf(terms rules.Terms) string {
	if terms.Where != "" {
		return terms.Queue + " (within " + terms.Where + ")"
	}
	return terms.Queue
}

func isOutOfService(host *rules.Host) bool {
	return host.Service == rules.OutOfService || len(host.Lost) > 0
}

// roomNow is for a request that fits once the hosts are idle and the reservations are over.
func (j *Judge) roomNow(terms rules.Terms, idle placement) []Obstacle {
	reservations := j.inTheWay(terms, j.overlaps)
	free := idle.asItIsNow()
	if unreserved := free.apartFrom(reservations); unreserved.fits() {
		awake := unreserved.on(func(host *rules.Host) bool { return host.Service == rules.InService })
		if awake.fits() {
			return j.clearing(awake)
		}
		isAsleep := func(host *rules.Host) bool { return host.Service == rules.Returning }
		return []Obstacle{Waking{Hosts: unreserved.suitable(isAsleep)}}
	}
	// A job that can do without the reserved nodes does not wait for them.
	if unreserved := idle.apartFrom(reservations); unreserved.fits() {
		busy := j.busy(terms, unreserved)
		if !j.facts.InBulk && free.fits() {
			busy.Bypass = new(j.reserved(free, reservations, model.Starts))
		}
		return []Obstacle{busy}
	}
	if free.fits() {
		return []Obstacle{j.reserved(free, reservations, model.Starts)}
	}
	return []Obstacle{j.reserved(idle, reservations, model.Starts), j.busy(terms, idle)}
}

// beforeTooLate adds a doubt for a job that has to wait, and whose hosts a reservation will shut it out of for good.
func (j *Judge) beforeTooLate(terms rules.Terms, idle placement, waits []Obstacle) []Obstacle {
	closing := j.inTheWay(terms, leavesNoGap)
	if len(waits) == 0 || idle.apartFrom(closing).fits() {
		return waits
	}
	last := j.reserved(idle, closing, model.UnknownOutlook)
	what := "whether there will be room for it before reservation " + last.BareName() +
		", after which there will be none"
	return append(waits, Unseen{rules.Unseen{What: what}})
}

// inTheWay lists the reservations of others that clash with the job.
func (j *Judge) inTheWay(terms rules.Terms, clashes func(rules.Ask, rules.Reservation) bool) []rules.Reservation {
	harmless := func(r rules.Reservation) bool { return !clashes(terms.Ask, r) }
	return slices.DeleteFunc(slices.Clone(terms.Reservations), harmless)
}

// overlaps reports whether the job, started as soon as it may, would run into the reservation.
func (j *Judge) overlaps(ask rules.Ask, r rules.Reservation) bool {
	isOver := r.End.Known() && r.End <= j.earliestStart(ask)
	return !isOver && !j.endsBefore(ask, r)
}

// forGood reports whether the job could never run beside the reservation: not before it, and not after.
func (j *Judge) forGood(ask rules.Ask, r rules.Reservation) bool {
	return leavesNoGap(ask, r) && !j.endsBefore(ask, r)
}

func (j *Judge) earliestStart(ask rules.Ask) model.Time {
	return max(model.TimeOf(j.facts.Now), ask.Begin)
}

func (j *Judge) endsBefore(ask rules.Ask, r rules.Reservation) bool {
	return !isEndless(ask) && j.earliestStart(ask)+model.Time(ask.ShortestTime().Seconds()) < r.Start
}

// leavesNoGap reports whether the reservation, once it has begun, has no end or no break long enough for the job.
func leavesNoGap(ask rules.Ask, r rules.Reservation) bool {
	if !r.End.Known() {
		return true
	}
	gap := r.Every - time.Duration(r.End-r.Start)*time.Second
	return r.Every > 0 && (isEndless(ask) || ask.ShortestTime() > gap)
}

func isEndless(ask rules.Ask) bool { return ask.Unlimited && ask.MinTime == 0 }

// reserved names the reservation that costs the job its place: of those that together do, the last to begin.
func (j *Judge) reserved(p placement, reservations []rules.Reservation, outlook model.Outlook) Reserved {
	slices.SortStableFunc(reservations, compareStarts)
	taken := 1
	for taken < len(reservations) && p.apartFrom(reservations[:taken]).fits() {
		taken++
	}
	obstacle := Reserved{Reservation: reservations[taken-1], Means: outlook}
	isTaken := func(host *rules.Host) bool { return slices.Contains(obstacle.Hosts, host.Name) }
	obstacle.Hosts = namesOf(p.suitable(isTaken))
	// It takes the scheduler a moment to start a job, and the user another to change it.
	const margin = 5 * time.Minute
	ahead := time.Duration(obstacle.Start-model.TimeOf(j.facts.Now)) * time.Second
	if outlook == model.Starts {
		obstacle.Within = max(0, ahead-margin).Truncate(margin)
	}
	return obstacle
}

// compareStarts puts hidden reservations last, so that one is named only if the others do not account for the wait.
func compareStarts(a, b rules.Reservation) int {
	return cmp.Compare(pick.If(a.Hidden, never, a.Start), pick.If(b.Hidden, never, b.Start))
}

// busy says what is short now, for a request that fits these hosts when they are idle, and who has it.
func (j *Judge) busy(terms rules.Terms, idle placement) Busy {
	now := idle.asItIsNow()
	obstacle := Busy{Queue: placeOf(terms), Where: terms.Where, Shortfall: *now.shortfall(), Cap: idle.bindingCap()}
	obstacle.Lacks = now.lacking(obstacle.Shortfall)
	if j.facts.InBulk {
		return obstacle
	}
	suitable := map[string]bool{}
	for _, name := range namesOf(idle.suitable(func(*rules.Host) bool { return true })) {
		suitable[name] = true
	}
	runsThere := func(job *model.Job) bool {
		return slices.ContainsFunc(job.Places(), func(name string) bool { return suitable[name] })
	}
	scarcest := cmp.Or(obstacle.Lacks, obstacle.Shortfall.Scarcest())
	obstacle.Holders = holdersOf(j.rivalsFor(terms, scarcest), scarcest, runsThere)
	return obstacle
}

func namesOf(hosts []*rules.Host) []string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = host.Name
	}
	return names
}
