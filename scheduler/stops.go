package scheduler

import (
	"context"
	"sync"
	"time"

	"hpcq/internal/pick"
	"hpcq/internal/sleep"
)

// A process that misses its beats for this long was stopped, as by Ctrl-Z, or its machine slept.
const stopBeat, shortestStop = 500 * time.Millisecond, 2 * time.Second

// stops knows when this process last stood still. What a command took across a stop says nothing of the scheduler.
// A nil one knows of none.
type stops struct {
	mu      sync.Mutex
	beat    time.Time // the latest that the process is known to have run
	resumed time.Time
}

func newStops() *stops { return &stops{beat: time.Now()} }

// stopsOnDemand watches from the first call of get, until that of end.
func stopsOnDemand() (get func() *stops, end context.CancelFunc) {
	ctx, end := context.WithCancel(context.Background())
	return sync.OnceValue(func() *stops {
		s := newStops()
		go s.watch(ctx)
		return s
	}), end
}

// watch beats until the context ends.
func (s *stops) watch(ctx context.Context) {
	for sleep.For(ctx, stopBeat) {
		s.lastResumed()
	}
}

// lastResumed is a beat too, since its caller may be the first to wake.
func (s *stops) lastResumed() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	// Only the wall clock runs on while the machine sleeps.
	if max(now.Sub(s.beat), now.Round(0).Sub(s.beat)) >= shortestStop {
		s.resumed = now
	}
	s.beat = now
	return s.resumed
}

func (s *stops) anySince(start time.Time) bool { return s != nil && s.lastResumed().After(start) }

// measureCost is MeasureCost, with a cost of zero where a stop has hidden it.
func (s *stops) measureCost(ctx context.Context) (timed context.Context, cost func() time.Duration) {
	start := time.Now()
	timed, measured := MeasureCost(ctx)
	return timed, func() time.Duration { return pick.If(s.anySince(start), 0, measured()) }
}
