// Package spell finds the name that was meant by one that was mistyped.
package spell

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// A name may be cut short to this many letters and still be known.
const minPrefix = 3

// Nearest is the name that was most likely meant: one that a slip or two of the fingers would turn into what was typed,
// or else one that starts with it. Of equals it takes the first.
func Nearest(typed string, names []string) (nearest string, found bool) {
	typed = strings.ToLower(typed)
	allowed := slipsAllowed(typed)
	fewest := allowed + 1
	for _, name := range names {
		lower := strings.ToLower(name)
		if gap := len(lower) - len(typed); gap > allowed || -gap > allowed {
			continue
		}
		if slips := edlib.OSADamerauLevenshteinDistance(typed, lower); slips < fewest {
			nearest, fewest = name, slips
		}
	}
	if nearest != "" || len(typed) < minPrefix {
		return nearest, nearest != ""
	}
	for _, name := range names {
		if strings.HasPrefix(strings.ToLower(name), typed) {
			return name, true
		}
	}
	return "", false
}

// slipsAllowed grows with the word, since one slip turns a short word into many others.
func slipsAllowed(typed string) int {
	switch {
	case len(typed) < 2:
		return 0
	case len(typed) < 6:
		return 1
	}
	return 2
}
