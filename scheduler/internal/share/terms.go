// Package share lets a user's hpcq processes on one machine take each other's answers, through the cache.
// It knows no scheduler. With no cache, or no Terms, every question is simply asked.
package share

import (
	"context"
	"sync"
	"time"
)

// Terms say which of the others' answers will do. They travel in the context of a question.
type Terms struct {
	// Since is the earliest that an answer may have been asked for.
	Since time.Time
	// Patience is the longest wait for a running process that is putting the same question.
	Patience time.Duration
	// FailuresSince, unless it is zero, lets a failure since then stand for an answer.
	FailuresSince time.Time
	// SlowFrom, unless it is zero, lets an answer that took so long count from when it came. It might else be too old
	// before anyone could take it.
	SlowFrom time.Duration
	// Deputy, unless it is nil, asks in the caller's place wherever the cache works.
	Deputy *Deputy
	// Tally may be nil.
	Tally *Tally
}

type termsKey struct{}

// With gives the questions of a context their terms.
func With(ctx context.Context, terms Terms) context.Context {
	return context.WithValue(ctx, termsKey{}, terms)
}

// TermsOf gives those of a context. Without any, nothing is taken from the cache or left in it.
func TermsOf(ctx context.Context) (terms Terms, given bool) {
	terms, _ = ctx.Value(termsKey{}).(Terms)
	return terms, !terms.Since.IsZero()
}

// Alone is for commands that must really run. They are still counted.
func Alone(ctx context.Context) context.Context {
	terms, _ := TermsOf(ctx)
	return With(ctx, Terms{Tally: terms.Tally})
}

// TakesFailures is true of a status bar, which would otherwise ask a dead scheduler every few seconds.
func (t Terms) TakesFailures() bool { return !t.FailuresSince.IsZero() }

// Tally tells what some questions cost, and how old their answers are. A nil Tally counts nothing.
type Tally struct {
	mu       sync.Mutex
	requests int
	oldest   time.Time
}

func (t *Tally) addRequest() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests++
}

func (t *Tally) addTaken(began time.Time) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.oldest.IsZero() || began.Before(t.oldest) {
		t.oldest = began
	}
}

// Requests counts the scheduler commands that really ran.
func (t *Tally) Requests() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.requests
}

// AsOf is when the oldest answer that has been taken under a context was asked for, or else the given moment.
func AsOf(ctx context.Context, moment time.Time) time.Time {
	terms, _ := TermsOf(ctx)
	t := terms.Tally
	if t == nil {
		return moment
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.oldest.IsZero() || moment.Before(t.oldest) {
		return moment
	}
	return t.oldest
}
