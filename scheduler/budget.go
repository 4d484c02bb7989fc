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
)

// budget holds the requests that one poller may make beside its polls. It binds only while the user is away.
type budget struct {
	earned  time.Duration // spareRequestEvery for each request in hand; below zero, a debt
	counted time.Time
	binding bool
}

// earn brings the budget up to date, at the start of a round.
func (b *budget) earn(now time.Time, leftAlone bool) {
	if b.binding {
		b.earned = min(b.earned+now.Sub(b.counted), maxSpareRequests*spareRequestEvery)
	} else {
		b.earned = spareRequestEvery
	}
	b.counted = now
	b.binding = leftAlone
}

// allows reports whether there is a request to spare.
func (b *budget) allows(need urgency) bool {
	switch {
	case !b.binding:
		return true
	case need == urgent:
		return b.earned >= spareRequestEvery
	}
	return b.earned >= maxSpareRequests*spareRequestEvery
}

// spend counts one request.
func (b *budget) spend() { b.earned -= spareRequestEvery }
