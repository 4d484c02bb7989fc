package meter

import (
	"slices"
	"time"

	"hpcq/parse/model"
)

const (
	// A load is given only if the doubt about when it was counted could not put it out by more than this share.
	mostError = 0.15
	// Whatever that doubt, a load that stays under this share of one CPU is right enough.
	idleShare = 0.02
	// Schedulers count in whole seconds.
	rounding = time.Second
	// Over a shorter time than this, a steady job would seem to flicker.
	shortestSpan = 15 * time.Second
	maxCounts    = 64
	// A mean since the start needs a run of this many times the doubt.
	firstReportDoubts = 4
)

// count is a job's CPU time when it had run for so long, give or take a doubt.
type count struct{ used, ran, doubt time.Duration }

// counter follows the CPU time of a job's running steps.
type counter struct {
	steps  string
	ended  model.Opt[time.Duration]
	counts []count       // oldest first
	looked time.Duration // how long the job had run at the last reading
	// hasLost says that the time of some processes has dropped out of the count.
	hasLost bool
}

// add reports whether the reading has a count that is news.
func (c *counter) add(reading model.Reading, ran time.Duration) bool {
	used, isCounted := reading.CPUTime.Get()
	if !isCounted {
		return false
	}
	sinceLook := ran - c.looked
	c.looked = ran
	stepsChanged := reading.Steps != c.steps || reading.EndedCPUTime != c.ended
	c.ended = reading.EndedCPUTime
	next := count{used: used, ran: reading.Ran.Or(ran - reading.Lag/2), doubt: max(rounding, reading.Lag/2)}
	if len(c.counts) == 0 || stepsChanged {
		c.steps = reading.Steps
		c.counts = []count{next}
		return true
	}
	last := c.counts[len(c.counts)-1]
	hasMoved := (used - last.used).Abs() > time.Millisecond
	switch {
	case hasMoved && sinceLook < reading.Lag:
		// The report came after the look before this one.
		next.ran = ran - sinceLook/2
		next.doubt = max(rounding, sinceLook/2)
	case !hasMoved && next.ran-last.ran < max(rounding, reading.Lag):
		return false
	}
	if used < last.used-rounding {
		c.counts = nil
		c.hasLost = true
	}
	c.counts = append(c.counts[max(0, len(c.counts)+1-maxCounts):], next)
	return true
}

// withLoad gives the sample the mean load over the shortest time that tells it well, if there is one.
func (c *counter) withLoad(sample model.Use, cpus model.Opt[int]) model.Use {
	last := c.counts[len(c.counts)-1]
	sample.Ran = model.Some(max(0, last.ran))
	for _, earlier := range slices.Backward(c.counts) {
		span := last.since(earlier)
		if span.ran >= shortestSpan && span.tells() {
			return sample.WithLoad(span.used, span.ran, cpus)
		}
	}
	ended, reachesStart := c.ended.Get()
	whole := count{used: last.used + ended, ran: last.ran, doubt: last.doubt}
	// A node's first report may be of the moment when the job started, and the second may be late.
	mayBeFirstReport := whole.ran < firstReportDoubts*whole.doubt
	if !reachesStart || c.hasLost || mayBeFirstReport || !whole.tells() {
		return sample
	}
	sample.CPUIsAverage = true
	return sample.WithLoad(whole.used, whole.ran, cpus)
}

// since is the span between two counts.
func (c count) since(earlier count) count {
	return count{used: max(0, c.used-earlier.used), ran: c.ran - earlier.ran, doubt: c.doubt + earlier.doubt}
}

// tells reports whether a span's load is within the error that is allowed.
func (c count) tells() bool {
	surelyRan := c.ran - c.doubt
	isIdle := surelyRan >= shortestSpan && c.used.Seconds() < idleShare*surelyRan.Seconds()
	return isIdle || c.doubt.Seconds() <= mostError*c.ran.Seconds()
}
