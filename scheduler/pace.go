package scheduler

import (
	"context"
	"time"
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
		eased := max(0, min(p.idle, idleAfter)-activeInterval).Seconds() / (idleAfter - activeInterval).Seconds()
		interval = activeInterval + time.Duration(eased*float64(idleInterval-activeInterval))
	}
	if p.failures > 1 {
		interval = max(interval, min(min(interval, activeInterval)<<min(p.failures-1, 12), maxBackOff))
	}
	return max(interval, p.floor, restFactor*p.took)
}

func (p pace) nodesInterval() time.Duration {
	if p.idle >= idleAfter {
		return 5 * time.Minute
	}
	return time.Minute
}

// sleep reports false if the context ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
