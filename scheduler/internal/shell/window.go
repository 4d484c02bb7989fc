package shell

import (
	"slices"
	"time"
)

// SSH lets megabytes be on their way at once, and on a slow link a cancel's answer would queue behind them all.
// So session.sh takes a token for each slice that it sends, and there are only as many as the link soon delivers.
const (
	sliceSize    = 16_000 // as in session.sh
	fewestTokens = 2
	mostTokens   = 2 << 20 / sliceSize // SSH's own window
	// The queue is kept about this long, beyond the round trip.
	queueLasts = 400 * time.Millisecond
)

// window counts the tokens. The zero window has given out none.
type window struct {
	tokens  int         // on the host, or on their way in either direction
	arrived []time.Time // the latest slices
}

// sliceArrived returns how many tokens to send for the one that the host asks for.
func (w *window) sliceArrived(now time.Time, roundTrip time.Duration) int {
	isOld := func(at time.Time) bool { return now.Sub(at) > roundTrip+queueLasts }
	w.arrived = append(slices.DeleteFunc(w.arrived, isOld), now)
	w.tokens--
	return w.topUp()
}

func (w *window) topUp() int {
	wanted := min(max(len(w.arrived), fewestTokens), mostTokens)
	more := max(0, wanted-w.tokens)
	w.tokens += more
	return more
}
