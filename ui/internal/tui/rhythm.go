package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	// Keys that are closer than this are a burst: a paste, a key held down, or keys that waited somewhere.
	burstGap = 40 * time.Millisecond
	// The terminal's reader keeps esc back for 50 ms, in case it starts a sequence, so the next key seems closer.
	gapAfterEscape = 10 * time.Millisecond
	// A long paste comes in pieces, so after one no key counts as alone for this long.
	settlingTime = 200 * time.Millisecond
	// What comes straight after the screen was busy this long has been waiting for it.
	stall = 250 * time.Millisecond
)

// rhythm tells a person's keys from pasted text, by when they come.
type rhythm struct {
	burstEnds time.Time // input before this belongs to the burst
	settles   time.Time
	last      time.Time
	away      bool // another program has the terminal

	// These are of the latest input, and of the burst that it is in.
	pause     time.Duration // since the input before it
	follows   bool          // it is not the first
	spoilt    bool          // a key was ignored, so the rest cannot mean what they were meant to
	lineEnded bool          // an entry was closed, so any more text is the next line of a paste
}

// hear notes a key or a paste.
func (r *rhythm) hear(input tea.Msg, now time.Time) {
	r.pause, r.last = now.Sub(r.last), now
	r.follows = now.Before(r.burstEnds)
	if !r.follows {
		r.spoilt, r.lineEnded = false, false
	}
	r.prolong(now)
	if key, isKey := input.(tea.KeyPressMsg); isKey && key.Code == tea.KeyEscape {
		r.burstEnds = now.Add(gapAfterEscape)
	}
}

// prolong makes any input that comes at once part of a burst.
func (r *rhythm) prolong(now time.Time) { r.burstEnds = now.Add(burstGap) }

// wasBusy keeps the time in which no key could be read from counting as a pause between keys.
func (r *rhythm) wasBusy(from, to time.Time) {
	if to.Sub(from) >= stall {
		r.prolong(to)
	} else if from.Before(r.burstEnds) {
		r.burstEnds = r.burstEnds.Add(to.Sub(from))
	}
}

// comeBack is for when the screen has the terminal again. What was typed in the meantime is not meant for it.
func (r *rhythm) comeBack(now time.Time) {
	r.away = false
	r.settles = now.Add(settlingTime)
}

// spoil gives up the rest of the burst, if the latest input is in one.
func (r *rhythm) spoil(now time.Time) {
	if r.follows {
		r.spoilt = true
		r.settles = now.Add(settlingTime)
	}
}

// endLine notes that the latest input closed a dialog.
func (r *rhythm) endLine(now time.Time) {
	if r.follows {
		r.lineEnded = true
		r.settles = now.Add(settlingTime)
	}
}

// quietBefore reports whether nothing came shortly before the latest input.
func (r *rhythm) quietBefore(now time.Time) bool {
	return !r.follows && !r.away && !now.Before(r.settles)
}
