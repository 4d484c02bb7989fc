package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/scheduler/internal/share"
	"hpcq/scheduler/internal/warn"
)

// chore is one request that a poller makes beside the poll, when it is due and the budget allows.
type chore struct {
	urgency urgency
	due     func(now time.Time, current pace) bool
	run     func(context.Context)
	// givesWay makes it wait longer while samples are behind.
	givesWay bool
	// isAffordable, unless it is nil, must hold for it to wait for the budget at all.
	isAffordable func() bool

	// topic names what it would ask, for other windows to join in. It is nil if its answers are not shared.
	topic func() string
	// since is the earliest that a shared answer may be from. Nil stands for the start of the last listing.
	since func(now time.Time) time.Time
	// join stands in for run beside another window, unless it is nil.
	join func(context.Context)

	waitingSince time.Time // when the budget first refused it
}

// A chore that has waited this long is urgent and goes first, so that a busy queue starves none.
const longestWait, longestGivingWay = 5 * time.Minute, 20 * time.Minute

func (c *chore) overdue(now time.Time, turnsAreBehind bool) bool {
	longest := pick.If(c.givesWay && turnsAreBehind, longestGivingWay, longestWait)
	return !c.waitingSince.IsZero() && now.Sub(c.waitingSince) >= longest
}

// chores lists them with the most important first.
func (p *poller) chores() []*chore {
	p.listReservations = p.reservationChore()
	p.listNodes = &chore{
		urgency: canWait, due: p.wantsNodes, run: p.fetchNodes, givesWay: true,
		topic: always("nodes"), since: p.nodesSince,
	}
	nodesAreStale := func(time.Time, pace) bool { return p.nodesAreStale.Load() }
	sample := func(due func(time.Time, pace) bool) *chore {
		return &chore{
			urgency: canWait, due: due, run: p.sampleInTurn, topic: p.scoped("sample"), join: p.showOthersSamples,
		}
	}
	return []*chore{
		{urgency: urgent, due: p.tracker.wantsOwnOutcomes, run: p.fetchOwnOutcomes, topic: p.ownOutcomesTopic},
		{urgency: urgent, due: p.tracker.wantsArrayEnds, run: p.fetchArrayEnds, topic: p.arrayEndsTopic},
		{urgency: urgent, due: nodesAreStale, run: p.fetchNodes, since: p.nodesSince},
		{
			urgency: canWait, due: p.tracker.wantsSweep, run: p.fetchOwnOutcomes,
			topic: always("sweep"), since: p.sweepSince,
		},
		{urgency: canWait, due: p.wantsIdlersDetail, run: p.fetchDetail},
		sample(p.wantsLateSample),
		p.listReservations, // before the nodes, so that a reserved one is never shown as free
		p.listNodes,
		{urgency: canWait, due: p.wantsDetail, run: p.fetchDetail, givesWay: true},
		{
			urgency: canWait, due: p.wantsRules, run: p.fetchRules, isAffordable: p.hasSavedForRules,
			topic: p.ruleTopic("rules"),
		},
		{urgency: canWait, due: p.wantsAsks, run: p.fetchAsks, givesWay: true, topic: p.ruleTopic("asks")},
		{
			urgency: canWait, due: p.tracker.wantsOthersOutcomes, run: p.fetchOthersOutcomes, givesWay: true,
			topic: p.othersOutcomesTopic,
		},
		sample(p.wantsTimelySample),
	}
}

// lastFetch is the last run of a chore that may be asked for before its time.
type lastFetch struct {
	began      time.Time
	took, cost time.Duration
}

func (c *Cluster) fetchSince(began time.Time, cost time.Duration) lastFetch {
	return lastFetch{began, pick.If(c.stops.anySince(began), 0, time.Since(began)), cost}
}

// hasRested reports whether the site's floor, and the cost of that run, allow another.
func (l lastFetch) hasRested(now time.Time, current pace) bool {
	current.took = l.cost
	return now.Sub(l.began.Add(l.took)) >= current.shortest()
}

func (p *poller) doChores(ctx context.Context, current pace) {
	p.showOthersSamples(ctx)
	var overdue, others []*chore
	for _, next := range p.allChores {
		if next.overdue(time.Now(), p.turns.areBehind) {
			overdue = append(overdue, next)
		} else {
			others = append(others, next)
		}
	}
	slices.SortStableFunc(overdue, func(a, b *chore) int { return a.waitingSince.Compare(b.waitingSince) })
	for _, next := range overdue {
		p.doChore(ctx, next, urgent, current)
	}
	for _, next := range others {
		p.doChore(ctx, next, next.urgency, current)
	}
}

func (p *poller) doChore(ctx context.Context, c *chore, need urgency, current pace) {
	isAffordable := c.isAffordable == nil || c.isAffordable()
	mayPush := c.mayPush(need)
	mayLead := func(isCrowded bool) bool { return isAffordable && (mayPush || !isCrowded) && p.budget.take(need) }
	switch {
	case !c.due(time.Now(), current), p.joinOrLead(ctx, c, mayLead), !isAffordable:
		c.waitingSince = time.Time{}
	case c.waitingSince.IsZero():
		c.waitingSince = time.Now()
	}
}

func (p *poller) fetchOwnOutcomes(ctx context.Context) {
	requests := p.tracker.fetchOwnOutcomes(ctx, p.round)
	p.budget.charge(requests - 1)
	// A sweep may be from before the listing, and what tells how far an array goes may not.
	terms, _ := share.TermsOf(ctx)
	p.tracker.fetchExtents(p.besidePoll(ctx, terms.Tally), &p.budget)
	p.watch.change(p.publish)
}

func (p *poller) fetchArrayEnds(ctx context.Context) {
	p.tracker.fetchArrayEnds(ctx)
	p.tracker.fetchExtents(ctx, &p.budget)
	p.watch.change(p.publish)
}

func (p *poller) fetchOthersOutcomes(ctx context.Context) {
	p.tracker.fetchOthersOutcomes(ctx)
	p.watch.change(p.publish)
}

const nodesEvery, nodesLeftAloneEvery = time.Minute, 5 * time.Minute

func nodesPeriod(current pace) time.Duration {
	return pick.If(current.leftAlone(), nodesLeftAloneEvery, nodesEvery)
}

func (p *poller) wantsNodes(now time.Time, current pace) bool {
	isOld := now.Sub(p.lastNodes.began) >= nodesPeriod(current)
	return isOld || p.nodesAreWanted.Load() && p.lastNodes.hasRested(now, current)
}

func (p *poller) fetchNodes(ctx context.Context) {
	c := p.tracker.cluster
	p.nodesAreStale.Store(false)
	p.nodesAreWanted.Store(false)
	ctx, cost := c.stops.measureCost(ctx)
	began := time.Now()
	nodes, err := c.Nodes(ctx)
	p.lastNodes = c.fetchSince(began, cost())
	p.lastNodes.began = share.AsOf(ctx, began)
	p.watch.change(func() {
		p.snapshot.NodesErr = err
		if unlessIncomplete(err) == nil {
			markSuspended(nodes, p.rows)
			p.snapshot.Nodes = nodes
			p.showReservations()
			p.warner.lost = warn.LostAmong(c.Scheduler, nodes)
			p.warner.lostAt = c.timeAt(p.lastNodes.began)
			p.snapshot.NodesPolled = p.lastNodes.began.Add(p.lastNodes.took)
		}
		p.warn()
		p.snapshot.Version++
	})
}

func (p *poller) wantsRules(now time.Time, _ pace) bool { return p.stuck.wantsRules(now) }

func (p *poller) hasSavedForRules() bool { return p.budget.hasSaved(rulesRequests - 1) }

func (p *poller) fetchRules(ctx context.Context) {
	p.budget.spendSaved(rulesRequests - 1)
	p.stuck.fetchRules(ctx, p.snapshot.Nodes) // only this goroutine writes them
	if p.stuck.wantsAsks(time.Now()) {
		p.fetchAsks(ctx)
	}
}

func (p *poller) wantsAsks(now time.Time, _ pace) bool { return p.stuck.wantsAsks(now) }

func (p *poller) fetchAsks(ctx context.Context) {
	requests := p.stuck.fetchAsks(ctx)
	p.budget.charge(requests - 1)
	p.watch.change(p.publish)
}
