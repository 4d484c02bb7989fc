package share

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"hpcq/internal/grace"
)

// ErrStillAsking ends the wait of a process that has a Deputy.
var ErrStillAsking = errors.New("no answer yet; hpcq goes on asking in the background, so run this again in a moment")

// Deputy is another process that puts this one's questions, and leaves the answers in the cache. So this one can give
// up without ending a request, which a slow scheduler would then never get to answer.
type Deputy struct {
	start  func() (ended <-chan struct{})
	began  time.Time
	gaveUp atomic.Bool
}

// NewDeputy has run called when the first answer is missing. It is to return when that process has ended.
func NewDeputy(run func()) *Deputy {
	start := func() <-chan struct{} {
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			run()
		}()
		return ended
	}
	return &Deputy{start: sync.OnceValue(start), began: time.Now()}
}

// GaveUp reports whether any question has ended with ErrStillAsking.
func (d *Deputy) GaveUp() bool { return d.gaveUp.Load() }

// takesOver starts it if need be. Once it has ended, what it has not left is the caller's to ask.
// None is started by a process that has given up: it would only queue behind the same request.
func (d *Deputy) takesOver() bool {
	if d.GaveUp() {
		return true
	}
	select {
	case <-d.start():
		return false
	default:
		return true
	}
}

// givesUpOn counts from when the question was put, by whomever, so that one request delays only one prompt.
func (d *Deputy) givesUpOn(asked time.Time) bool {
	if max(time.Since(d.began), time.Since(asked)) >= grace.Prompt {
		d.gaveUp.Store(true)
	}
	return d.GaveUp()
}
