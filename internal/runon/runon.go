// Package runon tells where a sender's own words go on after an error that a sentence quotes without marks.
package runon

import "hpcq/internal/lazy"

// start is a clause in which the sender asks, or speaks of themselves.
var start = lazy.Compile(`[.,;] +(?:[^.,;:]*\?(?:\s|$)|(?:[A-Za-z']+ ){0,4}(?:I(?:['’][a-z]+)?|[Mm]y) [a-z])`)

// Cut takes such words off the end of a quotation.
func Cut(quoted string) (said string, found bool) {
	at := start.FindStringIndex(quoted)
	if at == nil {
		return quoted, false
	}
	return quoted[:at[0]], true
}
