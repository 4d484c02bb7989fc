package shell

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Stopwatch tells a host's time from its link's. It stands still while a command that runs under its context waits
// for a login, or for bytes that are on their way.
type Stopwatch struct {
	outer *Stopwatch
	start time.Time

	mu        sync.Mutex
	holds     int
	heldSince time.Time
	held      time.Duration // in all, before heldSince
	limit     time.Duration
	alarm     *time.Timer // nil without a limit
}

type stopwatchKey struct{}

// StartStopwatch times the commands that run under the context it returns.
func StartStopwatch(ctx context.Context) (context.Context, *Stopwatch) {
	watch := &Stopwatch{outer: stopwatchOf(ctx), start: time.Now()}
	return context.WithValue(ctx, stopwatchKey{}, watch), watch
}

func stopwatchOf(ctx context.Context) *Stopwatch {
	watch, _ := ctx.Value(stopwatchKey{}).(*Stopwatch)
	return watch
}

// Split is the time since the start, as the host's share and the link's.
func (w *Stopwatch) Split() (host, link time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	link = w.held
	if w.holds > 0 {
		link += time.Since(w.heldSince)
	}
	return time.Since(w.start) - link, link
}

// hold stops this stopwatch and those around it, until as many calls of release.
func (w *Stopwatch) hold() {
	for ; w != nil; w = w.outer {
		w.mu.Lock()
		w.holds++
		if w.holds == 1 {
			w.heldSince = time.Now()
			if w.alarm != nil {
				w.alarm.Stop()
			}
		}
		w.mu.Unlock()
	}
}

func (w *Stopwatch) release() {
	for ; w != nil; w = w.outer {
		w.mu.Lock()
		w.holds--
		if w.holds == 0 {
			w.held += time.Since(w.heldSince)
			if w.alarm != nil {
				w.alarm.Reset(w.limit + w.held - time.Since(w.start))
			}
		}
		w.mu.Unlock()
	}
}

// lateError is the cause with which a context of WithTimeout ends.
type lateError time.Duration

func (e lateError) Error() string {
	return fmt.Sprintf("no answer in %s", time.Duration(e))
}

func (lateError) Unwrap() error { return context.DeadlineExceeded }

// timedContext ends with DeadlineExceeded, where the context within it would say Canceled.
type timedContext struct{ context.Context }

func (c timedContext) Err() error {
	if errors.Is(context.Cause(c.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return c.Context.Err()
}

// WithTimeout is context.WithTimeout by a Stopwatch, so that a slow link does not use up the time.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	ctx, watch := StartStopwatch(ctx)
	watch.limit = limit
	watch.alarm = time.AfterFunc(limit, func() { cancel(lateError(limit)) })
	return timedContext{ctx}, func() {
		watch.alarm.Stop()
		cancel(nil)
	}
}
