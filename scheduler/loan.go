package scheduler

import (
	"sync/atomic"
	"time"
)

// loan lets the screen make one look-up between two polls, which the poller's budget then pays for.
type loan struct {
	onOffer atomic.Bool
	owed    atomic.Int32 // requests
	lent    time.Time    // when one was last settled; only the poller's goroutine uses it
}

// settle charges what was borrowed since the last round, and gives the number of requests.
func (l *loan) settle(b *budget) int {
	owed := int(l.owed.Swap(0))
	if owed > 0 {
		b.charge(owed)
		l.lent = time.Now()
	}
	return owed
}

// offer comes before the poll, so that what the poll shows can be looked into at once.
func (l *loan) offer(b *budget, turnsAreBehind bool) {
	givesWay := turnsAreBehind && time.Since(l.lent) < longestGivingWay
	l.onOffer.Store(b.allows(immediate) && !givesWay)
}

// withdraw takes the offer back.
func (l *loan) withdraw() { l.onOffer.Store(false) }

// BorrowRequests reports whether so many requests may be made now, though nobody asked for them. If so, a Watch of
// the cluster makes that many fewer of its own while it is left alone. It says yes at most once for each poll.
func (c *Cluster) BorrowRequests(count int) bool {
	if !c.loan.onOffer.Swap(false) {
		return false
	}
	c.loan.owed.Add(int32(count))
	return true
}
