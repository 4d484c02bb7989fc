package share

import (
	"slices"
	"time"

	"hpcq/parse/model"
)

// Ledger is what the windows on one cluster have lately asked beside their polls.
type Ledger struct {
	Errands []Errand
	Samples []Sample
}

// Errand is one window's run of a chore.
type Errand struct {
	Window   uint64
	Topic    string // equal for errands that put the same questions; empty if no other window can use the answers
	At       time.Time
	Requests int
	Idle     bool // the user was away, so a budget paid for it
}

// Sample is a reading of what one run of a job uses.
type Sample struct {
	Base, Task string
	Started    model.Time
	Reading    model.Reading
	Ran        time.Duration
	At         time.Time
}

const (
	// Idle windows together make no more requests than this, in that time, for what can wait.
	idleRequests, idleSpan = 4, 6 * time.Minute

	ledgerSpan = 10 * time.Minute
	maxLines   = 200
)

// Tidy drops what is old, and what a clock that was set back has left in the future.
func (l *Ledger) Tidy(now time.Time) {
	isOut := func(at time.Time) bool { return at.After(now) || now.Sub(at) > ledgerSpan }
	l.Errands = slices.DeleteFunc(l.Errands, func(e Errand) bool { return isOut(e.At) })
	l.Samples = slices.DeleteFunc(l.Samples, func(s Sample) bool { return isOut(s.At) })
	l.Errands = l.Errands[max(0, len(l.Errands)-maxLines):]
	l.Samples = l.Samples[max(0, len(l.Samples)-maxLines):]
}

// Like finds another window's latest errand on the topic of this one, since a moment.
func (l *Ledger) Like(own Errand, since time.Time) (Errand, bool) {
	for _, other := range slices.Backward(l.Errands) {
		if own.Topic != "" && other.Topic == own.Topic && other.Window != own.Window && !other.At.Before(since) {
			return other, true
		}
	}
	return Errand{}, false
}

// IsCrowded reports whether idle windows have used up their common allowance. One alone has only its own budget.
func (l *Ledger) IsCrowded(window uint64, now time.Time) bool {
	var all, others int
	for _, errand := range l.Errands {
		if !errand.Idle || now.Sub(errand.At) >= idleSpan {
			continue
		}
		all += errand.Requests
		if errand.Window != window {
			others += errand.Requests
		}
	}
	return others > 0 && all >= idleRequests
}

// Note adds an errand, or corrects what was noted of it when it began.
func (l *Ledger) Note(errand Errand) {
	isSame := func(e Errand) bool {
		return e.Window == errand.Window && e.Topic == errand.Topic && e.At.Equal(errand.At)
	}
	l.Errands = append(slices.DeleteFunc(l.Errands, isSame), errand)
}
