package shell

import (
	"errors"
	"io"
	"sync/atomic"
	"time"
)

// While a command is slow, the session has the host echo a line again and again. An echo queues behind whatever is
// on its way, so a prompt one shows that the host is what is slow, and a late one that the link is.
const (
	pulseTick = 50 * time.Millisecond
	pulseRest = 250 * time.Millisecond // after an echo that showed the link to be free
	// An echo is late once it has taken this much longer than it does on the free link.
	echoSlack     = 100 * time.Millisecond
	longestEcho   = time.Second // that is taken for the free link's
	silenceLimit  = 45 * time.Second
	transferLimit = 30 * time.Minute // ends a command that prints for ever, faster than the link carries
)

var (
	errSilent = errors.New("the connection was lost: nothing came from the host for " + silenceLimit.String())
	errTooBig = &LinkError{Err: errors.New(
		"the answer was still arriving after half an hour; the link is too slow for it, so ask for less")}
)

// gauge is what a session sees of its link.
type gauge struct {
	stream    io.Reader
	isWaiting atomic.Bool  // for the stream, and not for a command's reader
	bytes     atomic.Int64 // of any kind
	payloads  atomic.Int64 // frames of output
	roundTrip atomic.Int64 // a time.Duration, on the free link
}

func (g *gauge) Read(p []byte) (int, error) {
	g.isWaiting.Store(true)
	defer g.isWaiting.Store(false)
	n, err := g.stream.Read(p)
	g.bytes.Add(int64(n))
	return n, err
}

func (g *gauge) freeRoundTrip() time.Duration { return time.Duration(g.roundTrip.Load()) }

// takePulse holds the stopwatches of the running commands for as long as the link is what they wait for.
func (s *session) takePulse() {
	s.link.roundTrip.Store(int64(longestEcho)) // until the first echo
	for {
		if s.linkIsBusy() {
			continue
		}
		s.holdStopwatches(false)
		if !s.awaitSlowCommand() {
			return
		}
	}
}

// awaitSlowCommand reports false once the session is lost.
func (s *session) awaitSlowCommand() bool {
	for {
		select {
		case <-s.lost:
			return false
		case <-time.After(pulseRest):
		}
		if s.isAwaited() {
			return true
		}
		select {
		case <-s.lost:
			return false
		case <-s.started:
		}
	}
}

// linkIsBusy waits for an echo, and reports whether that came late, behind output.
// Time is counted in ticks, so that none passes while hpcq is suspended.
func (s *session) linkIsBusy() bool {
	ticker := time.NewTicker(pulseTick)
	defer ticker.Stop()
	payloads, bytes := s.link.payloads.Load(), s.link.bytes.Load()
	var waited, silent time.Duration
	isLate := false
	go s.send("hpcq_echo")
	for {
		select {
		case <-s.lost:
			return false
		case <-s.echoed:
			hadOutput := s.link.payloads.Load() > payloads
			if !hadOutput || waited < s.link.freeRoundTrip() {
				s.link.roundTrip.Store(int64(min(waited, longestEcho)))
			}
			return isLate && hadOutput
		case <-ticker.C:
		}
		if !s.link.isWaiting.Load() {
			continue
		}
		waited += pulseTick
		silent += pulseTick
		if now := s.link.bytes.Load(); now > bytes {
			bytes, silent = now, 0
		}
		isLate = waited > s.link.freeRoundTrip()+echoSlack
		if isLate {
			s.holdStopwatches(true)
		}
		if silent >= silenceLimit {
			s.fellSilent.Store(true)
			_ = s.stream.Close()
		}
	}
}

// isAwaited reports whether anyone waits for a command.
func (s *session) isAwaited() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.stopwatches) > 0
}

func (s *session) holdStopwatches(hold bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if hold == s.isHolding {
		return
	}
	s.isHolding = hold
	for watch := range s.stopwatches {
		if hold {
			watch.hold()
		} else {
			watch.release()
		}
	}
}

// excuseLink keeps the link's time off a command's own stopwatch, until the function that it returns is called.
func (s *session) excuseLink(watch *Stopwatch) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopwatches[watch] = true
	if s.isHolding {
		watch.hold()
	}
	nudge(s.started)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.stopwatches, watch)
		if s.isHolding {
			watch.release()
		}
	}
}

// nudge takes a channel with room for one.
func nudge(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}
