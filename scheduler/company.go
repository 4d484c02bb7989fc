package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/share"
)

// The windows on one cluster note their chores in a ledger. When one does a chore, the others that want the same
// join in, take its answers, and pay as if they had asked: so together they ask what one alone would.

const (
	// Windows that share a poll come to their chores at once, so one that found none to join looks again.
	secondLookAfter = 3 * time.Second
	// After this long a chore no longer waits for room in the common allowance.
	longestInCrowd = 30 * time.Minute
)

// mayPush reports whether a chore goes ahead though the common allowance is used up. What tells of a job always does,
// and what is overdue does if it serves the other windows too.
func (c *chore) mayPush(need urgency) bool {
	isOverdue := need == urgent && !c.waitingSince.IsZero()
	return c.urgency == urgent || isOverdue && (c.topic != nil || time.Since(c.waitingSince) >= longestInCrowd)
}

func (p *poller) ledgerBoard() share.Board { return p.tracker.cluster.board().For("ledger") }

// editLedger calls edit with an empty ledger if there is no cache.
func (p *poller) editLedger(ctx context.Context, edit func(*share.Ledger) (changed bool)) {
	share.Edit(ctx, p.ledgerBoard(), func(ledger *share.Ledger) bool {
		ledger.Tidy(time.Now())
		return edit(ledger)
	})
}

func (p *poller) newErrand(topic string, requests int) share.Errand {
	return share.Errand{Window: p.window, Topic: topic, At: time.Now(), Requests: requests, Idle: p.budget.binding}
}

func (p *poller) noteErrand(ctx context.Context, errand share.Errand) {
	p.editLedger(ctx, func(ledger *share.Ledger) bool {
		ledger.Note(errand)
		return true
	})
}

// noteRequests counts some that were no chore against the common allowance.
func (p *poller) noteRequests(ctx context.Context, requests int) {
	if requests > 0 && p.budget.binding {
		p.noteErrand(ctx, p.newErrand("", requests))
	}
}

// joinOrLead does a chore that is due, with another window or else if mayLead grants it. It reports whether it did.
func (p *poller) joinOrLead(ctx context.Context, c *chore, mayLead func(isCrowded bool) bool) bool {
	terms := share.Terms{Since: p.listed.Began, Patience: p.patience(), Tally: &share.Tally{}}
	if c.since != nil {
		terms.Since = c.since(time.Now())
	}
	errand := p.newErrand("", 1)
	if c.topic != nil {
		errand.Topic = c.topic()
	}
	var other share.Errand
	var joins, leads bool
	p.editLedger(ctx, func(ledger *share.Ledger) bool {
		other, joins = ledger.Like(errand, terms.Since)
		joins = joins && p.budget.mayJoin()
		leads = !joins && mayLead(p.budget.binding && ledger.IsCrowded(p.window, time.Now()))
		if leads {
			ledger.Note(errand)
		}
		return leads
	})
	noted := 0
	sharing := share.With(ctx, terms)
	switch {
	case leads:
		noted = errand.Requests
		c.run(sharing)
	case joins:
		p.join(sharing, c, other)
	default:
		return false
	}
	errand.Requests = terms.Tally.Requests()
	if errand.Requests != noted && p.budget.binding {
		p.noteErrand(ctx, errand)
	}
	return true
}

// join pays in full only if the other's answers turn out not to do.
func (p *poller) join(ctx context.Context, c *chore, other share.Errand) {
	before := p.budget
	p.budget.charge(1)
	if c.join != nil {
		c.join(ctx)
	} else {
		c.run(ctx)
	}
	terms, _ := share.TermsOf(ctx)
	if terms.Tally.Requests() == 0 {
		p.budget.settleShared(before, other.Idle)
	}
	if c.urgency == urgent {
		p.budget.owing = false
	}
}

// secondLookAlarm is nil, and so never rings, where the budget refuses nothing or there can be no company.
func (p *poller) secondLookAlarm() <-chan time.Time {
	if !p.budget.binding || p.tracker.cluster.cache == nil {
		return nil
	}
	return time.After(secondLookAfter)
}

// lookAgain joins what other windows have begun since the round's chores.
func (p *poller) lookAgain(ctx context.Context) {
	p.showOthersSamples(ctx)
	for _, c := range p.allChores {
		if c.topic != nil && c.due(time.Now(), p.round) && p.joinOrLead(ctx, c, func(bool) bool { return false }) {
			c.waitingSince = time.Time{}
		}
	}
}

// leaveSamples is for readings of jobs that the last listing has.
func (p *poller) leaveSamples(
	ctx context.Context, jobs []*model.Job, readings map[model.Key]model.Reading, at time.Time,
) {
	sinceListing := p.tracker.cluster.timeAt(at).Since(p.tracker.listedAt).Or(0)
	p.editLedger(ctx, func(ledger *share.Ledger) bool {
		for _, job := range jobs {
			ledger.Samples = append(ledger.Samples, share.Sample{
				Base: job.Base, Task: job.Task, Started: job.Started, At: at,
				Reading: readings[job.Key()], Ran: job.Elapsed.Or(0) + sinceListing,
			})
		}
		return true
	})
}

// showOthersSamples is for the time between two polls.
func (p *poller) showOthersSamples(ctx context.Context) {
	if p.takeSamples(ctx, time.Now()) {
		trends := p.trends()
		p.watch.change(func() { p.showUse(trends) })
	}
}

// takeSamples records what other windows found of the running jobs until a moment, as those jobs' turns.
func (p *poller) takeSamples(ctx context.Context, until time.Time) (hasNews bool) {
	c := p.tracker.cluster
	ledger, _, _ := cache.Read[share.Ledger](ctx, c.cache, p.ledgerBoard().Key)
	ledger.Tidy(time.Now())
	p.isCrowded = p.budget.binding && ledger.IsCrowded(p.window, time.Now())
	samples := ledger.Samples
	slices.SortStableFunc(samples, func(a, b share.Sample) int { return a.At.Compare(b.At) })
	for _, sample := range samples {
		job := p.tracker.index.find(model.Key{Cluster: c.Name, Base: sample.Base, Task: sample.Task})
		isOfThisRun := job != nil && job.IsOneRun() && job.Started == sample.Started && job.Elapsed.Known()
		if !isOfThisRun || sample.At.After(until) || !sample.At.After(p.turns.asked[job.Key()]) {
			continue
		}
		p.turns.asked[job.Key()] = sample.At
		if sample.At.After(p.turns.last) {
			p.turns.last = sample.At
		}
		if sample.Reading != (model.Reading{}) {
			c.meter.Record(job, sample.Reading, sample.Ran, c.timeAt(sample.At))
			hasNews = true
		}
	}
	return hasNews
}

// The topics of the chores that can be joined.

func (p *poller) scoped(topic string) func() string {
	return func() string { return digestOf(nil, topic, p.tracker.query.User, p.tracker.query.Queue) }
}

func (p *poller) ownOutcomesTopic() string {
	return digestOf(rowsOf(p.tracker.own.due(time.Now())), "own outcomes")
}

func (p *poller) othersOutcomesTopic() string {
	return digestOf(rowsOf(p.tracker.other.due(time.Now())), "others' outcomes")
}

func (p *poller) arrayEndsTopic() string { return digestOf(p.tracker.arraysToClose(), "array ends") }

// ruleTopic is nil where the scheduler's output is not kept.
func (p *poller) ruleTopic(topic string) func() string {
	if !kinds.Of(p.tracker.cluster.Scheduler).Keeping.CoversRules {
		return nil
	}
	return func() string { return digestOf(nil, topic, p.stuck.query.User, p.stuck.query.Queue) }
}

func always(topic string) func() string { return func() string { return topic } }

// Answers are this far from the window's own last, so that it never takes that for another's.
const afterOwn = time.Second

// nodesSince takes any list that leaves the nodes no older than they are meant to get.
func (p *poller) nodesSince(now time.Time) time.Time {
	if p.nodesAreStale.Load() || p.nodesAreWanted.Load() {
		return now
	}
	bounds := []time.Time{now.Add(-nodesPeriod(p.round)), p.lastNodes.began.Add(afterOwn), p.launched}
	return slices.MaxFunc(bounds, time.Time.Compare)
}

// sweepSince takes a sweep from before the listing only if no job's end is awaited. One that is older than the rows
// of ended jobs could pass a failed attempt off as the end of a job that has since run again.
func (p *poller) sweepSince(now time.Time) time.Time {
	t := p.tracker
	if len(t.unseen) > 0 || slices.ContainsFunc(t.own.all, (*departure).awaited) {
		return p.listed.Began
	}
	bounds := []time.Time{now.Add(-keepEnded), t.sweeps.last.Add(afterOwn)}
	return slices.MaxFunc(bounds, time.Time.Compare)
}
