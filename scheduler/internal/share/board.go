package share

import (
	"context"
	"errors"
	"time"

	"hpcq/internal/grace"
	"hpcq/internal/sleep"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/shell"
)

// Board is the place of one answer in the cache, or that from which those of a cluster's are named.
type Board struct {
	Store *cache.Store // nil if there is no cache
	Key   cache.Key
}

// For is the place of something that depends on more.
func (b Board) For(parts ...string) Board { return Board{b.Store, b.Key.With(parts...)} }

// While another process asks, the cache is looked at after pauses that grow from the one to the other.
const shortestPause, longestPause = 5 * time.Millisecond, 200 * time.Millisecond

// Turn is the caller's to put a question. It ends with Fail, or when its Claim is released.
type Turn struct {
	Claim *cache.Claim // nil if the caller goes ahead beside another, or without a cache
	board Board
}

// TakeOrAsk calls take while a fresh entry is there, until it reports true. Otherwise it gives the caller the turn to
// ask: once nobody else has it, or patience is at an end. The error is a failure that the terms let stand,
// or ErrStillAsking.
func (b Board) TakeOrAsk(ctx context.Context, take func() bool) (turn *Turn, err error) {
	terms, _ := TermsOf(ctx)
	settle := func() (settled bool, err error) {
		header, found := b.Store.Header(ctx, b.Key)
		if found && terms.Admit(header) && take() {
			terms.Tally.addTaken(header.Began)
			return true, nil
		}
		err = b.standingFailure(ctx, terms)
		return err != nil, err
	}
	deadline := time.Now().Add(terms.Patience)
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		if settled, err := settle(); settled {
			return nil, err
		}
		claim, granted := b.Store.Claim(ctx, b.Key)
		if claim != nil {
			// The last holder may have answered between the look and the claim.
			if settled, err := settle(); settled {
				claim.Release()
				return nil, err
			}
		}
		if claim != nil && terms.Deputy != nil && terms.Deputy.takesOver() {
			claim.Release()
			granted = false
		}
		if !granted && terms.Deputy != nil && terms.Deputy.givesUpOn(b.Store.ClaimedAt(ctx, b.Key)) {
			return nil, ErrStillAsking
		}
		if granted || terms.Deputy == nil && !time.Now().Before(deadline) {
			return &Turn{claim, b}, nil
		}
		if !sleep.For(ctx, pause) {
			return nil, ctx.Err()
		}
	}
}

// Admit reports whether an entry is fresh enough.
func (t Terms) Admit(header cache.Header) bool {
	// One that took longer than anyone waits is from a process that was stopped.
	isSlow := t.SlowFrom > 0 && header.Took >= t.SlowFrom && header.Took <= t.Patience
	if isSlow {
		return !header.Began.Add(header.Took).Before(t.Since)
	}
	return !header.Began.Before(t.Since)
}

func (b Board) failureKey() cache.Key { return b.Key.With("failure") }

func (b Board) standingFailure(ctx context.Context, terms Terms) error {
	if !terms.TakesFailures() {
		return nil
	}
	words, header, found := cache.Read[string](ctx, b.Store, b.failureKey())
	if !found || header.Began.Before(terms.FailuresSince) {
		return nil
	}
	return errors.New(words)
}

// Fail ends a turn that brought no answer. The failure is kept apart from the last answer, for status bars.
// A window's lost link or time-out says too little of what they would meet: it may only have been stopped.
func (t *Turn) Fail(ctx context.Context, failure error) {
	defer t.Claim.Release()
	terms, _ := TermsOf(ctx)
	_, isOfLink := errors.AsType[*shell.LinkError](failure)
	isOwnTrouble := isOfLink || errors.Is(failure, shell.ErrInterrupted)
	if ctx.Err() == nil && (terms.TakesFailures() || !isOwnTrouble) {
		now := cache.NewHeader(time.Now(), 0)
		_ = cache.Write(ctx, t.board.Store, t.board.failureKey(), now, failure.Error())
	}
}

// Answer takes another's answer if the terms admit it and it suits, and otherwise asks and leaves its own.
// suits may be nil. Only the exported fields of T are kept.
func Answer[T any](ctx context.Context, b Board, suits func(T) bool, ask func(context.Context) (T, error)) (T, error) {
	terms, shares := TermsOf(ctx)
	if !shares || b.Store == nil {
		return ask(ctx)
	}
	var answer T
	turn, err := b.TakeOrAsk(ctx, func() bool {
		left, header, found := cache.Read[T](ctx, b.Store, b.Key)
		willDo := found && terms.Admit(header) && (suits == nil || suits(left))
		if willDo {
			answer = left
		}
		return willDo
	})
	if turn == nil {
		return answer, err
	}
	began := time.Now()
	answer, err = ask(Alone(ctx))
	if err != nil {
		turn.Fail(ctx, err)
		return answer, err
	}
	defer turn.Claim.Release()
	_ = cache.Write(ctx, b.Store, b.Key, cache.NewHeader(began, time.Since(began)), answer)
	return answer, nil
}

// Edit lets one process at a time read a small value, and store it if edit reports a change.
// Where there is none, or no cache, edit is given the zero value.
func Edit[T any](ctx context.Context, b Board, edit func(*T) (changed bool)) {
	patience := 2 * grace.Claim
	turn, _ := b.TakeOrAsk(With(ctx, Terms{Patience: patience}), func() bool { return false })
	if turn != nil {
		defer turn.Claim.Release()
	}
	value, _, _ := cache.Read[T](ctx, b.Store, b.Key)
	if edit(&value) {
		_ = cache.Write(ctx, b.Store, b.Key, cache.NewHeader(time.Now(), 0), value)
	}
}
