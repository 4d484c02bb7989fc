package scheduler

import "sync/atomic"

// loan lets the screen make one look-up between two polls, which the poller's budget then pays for.
type loan struct {
	onOffer atomic.Bool
	owed    atomic.Int32 // requests
}

// settle charges what was borrowed since the last round.
func (l *loan) settle(b *budget) { b.charge(int(l.owed.Swap(0))) }

// offer comes before the poll, so that what the poll shows can be looked into at once.
func (l *loan) offer(b *budget) { l.onOffer.Store(b.allows(immediate)) }

// BorrowRequests reports whether so many requests may be made now, though nobody asked for them. If so, a Watch of
// the cluster makes that many fewer of its own while it is left alone. It says yes at most once for each poll.
func (c *Cluster) BorrowRequests(count int) bool {
	if !c.loan.onOffer.Swap(false) {
		return false
	}
	c.loan.owed.Add(int32(count))
	return true
}
