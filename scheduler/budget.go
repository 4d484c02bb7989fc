package scheduler

import "time"

// Left alone, hpcq makes at most 1.5 requests a minute of a cluster. The poll is one, and all else shares the half.
const (
	spareRequestEvery = 2 * time.Minute
	maxSpareRequests  = 2
)

// urgency is how much of the budget a chore may use.
type urgency uint8

const (
	// canWait leaves a request in hand for what is urgent.
	canWait urgency = iota
	// urgent tells the user of a job, and may take the last request.
	urgent
	// immediate belongs to the poll that is being shown. It may borrow one request, unless something urgent waits.
	immediate
)

// budget holds the requests that one poller may make beside its polls. It binds only while the user is away,
// and the zero budget never does.
type budget struct {
	earned  time.Duration // spareRequestEvery for each request in hand; below zero, a debt
	saved   time.Duration // what was earned beyond the most that may be in hand, for a chore of many requests
	counted time.Time
	binding bool
	owing   bool // something urgent was refused, and has not had its turn
}

// earn brings the budget up to date, at the start of a round.
func (b *budget) earn(now time.Time, leftAlone bool) {
	if b.binding {
		total := b.earned + now.Sub(b.counted)
		b.earned = min(total, maxSpareRequests*spareRequestEvery)
		b.saved = min(b.saved+total-b.earned, rulesRequests*spareRequestEvery)
	} else {
		b.saved = 0
		b.earned = spareRequestEvery
	}
	b.counted = now
	b.binding = leftAlone
	b.owing = b.owing && b.earned < maxSpareRequests*spareRequestEvery // what waited may be needed no more
}

// take spends a request, if there is one to spare.
func (b *budget) take(need urgency) bool {
	allowed := b.allows(need)
	if allowed {
		b.earned -= spareRequestEvery
	}
	if need == urgent {
		b.owing = !allowed
	}
	return allowed
}

// charge pays for the further requests that a chore turned out to need. Later chores wait the longer.
func (b *budget) charge(requests int) { b.earned -= time.Duration(requests) * spareRequestEvery }

// mayJoin allows for the one request that a poll may borrow. Joining seldom costs a request, but it can.
func (b *budget) mayJoin() bool { return !b.binding || b.earned >= -spareRequestEvery }

// settleShared corrects what has been spent since before, on answers that another window had asked for. They are free
// if that one's user was there. Otherwise they cost what they cost it, short of a debt.
func (b *budget) settleShared(before budget, wasPaidFor bool) {
	if !wasPaidFor {
		b.earned, b.saved = before.earned, before.saved
	}
	b.earned, b.saved = max(min(0, before.earned), b.earned), max(0, b.saved)
}

// hasSaved reports whether so many further requests can be made with no debt, which would hold up what is urgent.
func (b *budget) hasSaved(requests int) bool {
	return !b.binding || b.saved >= time.Duration(requests)*spareRequestEvery
}

func (b *budget) spendSaved(requests int) { b.saved -= time.Duration(requests) * spareRequestEvery }

func (b *budget) allows(need urgency) bool {
	switch {
	case !b.binding:
		return true
	case need == immediate:
		return b.earned >= 0 && !b.owing
	case need == urgent:
		return b.earned >= spareRequestEvery
	}
	return b.earned >= maxSpareRequests*spareRequestEvery
}
