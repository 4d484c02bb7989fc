package logtail

import (
	"time"

	"hpcq/scheduler"
)

// Each read starts processes, so a log is read less often when nobody is at the keys, and as it stays quiet.
const (
	attendedPause, longestAttendedPause = time.Second, 5 * time.Second
	idlePause, longestIdlePause         = 20 * time.Second, time.Minute
	// The pause reaches idlePause over this time, since someone may well watch for a while without a key.
	easing = 90 * time.Second

	// The pause doubles with each failure, since every try on a hung mount leaves a process stuck there.
	pauseAfterFailure = 15 * time.Second
	maxDoublings      = 10

	// The last of a job's output may arrive after its end, as when it is copied back from the node.
	lateOutput = 2 * time.Minute
)

// pace says when a log is next looked at. The zero pace is due at once.
type pace struct {
	tried    time.Time
	grew     time.Time
	ended    time.Time           // of the job; zero while it lives
	failures int                 // in a row
	link     scheduler.LinkState // by the last of them
}

func (p *pace) hurry() { *p = pace{ended: p.ended} }

func (p *pace) end(now time.Time) { *p = pace{ended: now} }

func (p *pace) fail(now time.Time, link scheduler.LinkState) {
	if link != p.link {
		p.failures = 0
	}
	p.tried, p.link = now, link
	p.failures++
}

func (p *pace) succeed(now time.Time, grew bool) {
	p.tried, p.failures = now, 0
	if grew || p.grew.IsZero() {
		p.grew = now
	}
}

// next is when the log is due, if ever. After a failure other than a drop of the link, it waits for a good poll.
// idleSince is zero while someone is at the keys.
func (p *pace) next(idleSince, polled time.Time) (due time.Time, isWanted bool) {
	switch {
	case p.tried.IsZero():
		return time.Time{}, true
	case p.failures > 0 && p.link == scheduler.LinkDropped:
		return p.tried.Add(scheduler.ReconnectPause(p.failures)), true
	case p.failures > 0 && p.link == scheduler.LinkRefused:
		return p.tried, polled.After(p.tried)
	case p.failures > 0:
		return p.tried.Add(pauseAfterFailure << min(p.failures-1, maxDoublings)), polled.After(p.tried)
	case !p.ended.IsZero() && p.tried.Sub(p.ended) > lateOutput:
		return time.Time{}, false
	}
	shortest, longest := attendedPause, longestAttendedPause
	if !idleSince.IsZero() {
		eased := min(p.tried.Sub(idleSince).Seconds()/easing.Seconds(), 1)
		shortest = max(time.Duration(eased*float64(idlePause)), longestAttendedPause)
		longest = longestIdlePause
	}
	quiet := p.tried.Sub(p.grew)
	return p.tried.Add(min(max(quiet/4, shortest), longest)), true
}
