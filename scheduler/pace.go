package scheduler

import (
	"context"
	"time"

	"hpcq/scheduler/internal/shell"
)

const (
	activeInterval = 10 * time.Second
	idleInterval   = time.Minute
	idleAfter      = 2 * time.Minute
	maxBackOff     = 2 * time.Minute
	// hpcq takes at most a tenth of the scheduler's time.
	restFactor = 10
)

// pace is what decides the time between the end of one poll and the start of the next.
type pace struct {
	fixed, floor time.Duration // --interval, and the site's min_interval
	idle         time.Duration // how long the user has left hpcq alone
	took         time.Duration // how long the last good poll ran
	failures     int
}

func (p pace) interval() time.Duration {
	interval := p.fixed
	if interval == 0 {
		interval = p.eased()
	}
	if p.failures > 1 {
		doublings := min(p.failures-1, 12)
		backOff := min(interval, activeInterval) << doublings
		interval = max(interval, min(backOff, maxBackOff))
	}
	return max(interval, p.shortest())
}

// eased grows evenly from the active interval to the idle one, as the user stays away.
func (p pace) eased() time.Duration {
	away := max(0, min(p.idle, idleAfter)-activeInterval)
	share := away.Seconds() / (idleAfter - activeInterval).Seconds()
	return activeInterval + time.Duration(share*float64(idleInterval-activeInterval))
}

// shortest is the least rest that the site, and the cost of the last poll, allow.
func (p pace) shortest() time.Duration { return max(p.floor, restFactor*p.took) }

// MeasureCost times the commands that run under the context it returns, for a rest of ten times their cost. The
// link's time is no load on the scheduler, so it earns a rest only as long as itself, which leaves the link free half
// the time.
func MeasureCost(ctx context.Context) (timed context.Context, cost func() time.Duration) {
	timed, stopwatch := shell.StartStopwatch(ctx)
	return timed, func() time.Duration {
		host, link := stopwatch.Split()
		return host + link/restFactor
	}
}

func (p pace) leftAlone() bool { return p.idle >= idleAfter }
