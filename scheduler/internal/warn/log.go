package warn

import (
	"fmt"
	"time"

	"hpcq/parse/model"
)

const (
	// No shorter silence is warned of.
	quietAfter = 30 * time.Minute
	// What a job writes this soon is its greeting. Many then work for days without a word.
	greeting = 5 * time.Minute
	// A silence stands out once it is this many times as long as any that was seen before.
	timesTheUsual = 3
	// It takes this many pauses to know what is usual.
	leastPauses = 3
)

// Log is what has been seen of when a job writes its output. The zero Log is one that was never looked at.
type Log struct {
	Looked  model.Time // last, on the cluster's clock
	Written model.Time // last, to either stream

	pauses       int
	longestPause time.Duration
}

// With is the Log after another look. Writes between two looks go unseen, which only makes pauses seem longer.
func (l Log) With(written, now model.Time) Log {
	if l.Written.Known() && written > l.Written {
		l.pauses++
		l.longestPause = max(l.longestPause, between(l.Written, written))
	}
	l.Written = written
	l.Looked = now
	return l
}

// wroteWithin does not count the job's greeting.
func (f *Facts) wroteWithin(span time.Duration) bool {
	written := f.Log.Written
	return written.Known() && between(f.Job.Started, written) >= greeting && between(written, f.Now) < span
}

func quietLog(f *Facts) model.JobWarning {
	log := f.Log
	if !f.mayNotIdle() || !f.Job.Started.Known() || !log.Written.Known() || !f.isFresh(log.Looked) {
		return model.JobWarning{}
	}
	wroteFor := between(f.Job.Started, log.Written)
	silence := between(log.Written, log.Looked)
	// Until its habit is known, the job may write just once in all that time.
	unusual := wroteFor + wroteFor/2
	if log.pauses >= leastPauses {
		unusual = timesTheUsual * log.longestPause
	}
	if wroteFor < greeting || silence < max(quietAfter, unusual) {
		return model.JobWarning{}
	}
	return model.JobWarning{
		Brief: "log quiet for " + minutes(silence),
		Fact:  fmt.Sprintf("Its log has gone quiet: nothing has been written for %s.", minutes(silence)),
		Advice: "It may be stuck, in a long step, or holding its output back (for Python, set PYTHONUNBUFFERED=1). " +
			"Look at the last lines, and cancel it if it is stuck.",
	}
}
