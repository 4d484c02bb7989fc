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

// settle charges what was borrowed since the last round.
func (l *loan) settle(b *budget) {
	if owed := l.owed.Swap(0); owed > 0 {
		b.charge(int(owed))
		l.lent = time.Now()
	}
}

// offer comes before the poll, so that what the poll shows can be looked into at once.
func (l *loan) offer(b *budget, turnsAreBehind bool) {
	givesWay := turnsAreBehind && time.Since(l.lent) < longestGivingWay
	l.onOffer.Store(b.allows(immediate) && !givesWay)
}

// BorrowRequests reports whether so many requests may be made now, though nobody asked for them. If so, a Watch of
// the cluster makes that many fewer of its own while it is left alone. It says yes at most once for each poll.
func (c *Cluster) BorrowRequests(count int) bool {
	if !c.loan.onOffer.Swap(false) {
		return false
	}
	c.loan.owed.Add(int32(count))
	return true
}
