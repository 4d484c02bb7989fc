package listing

import "strings"

// NameMatches reports whether the pattern spells all of the name. A * stands for any text, and nothing else is special.
func NameMatches(name, pattern string) bool {
	start, pattern, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return name == start
	}
	name, starts := strings.CutPrefix(name, start)
	if !starts {
		return false
	}
	// Taking each piece at its first place leaves the most room for the rest, so there is no going back.
	for {
		piece, later, isInner := strings.Cut(pattern, "*")
		if !isInner {
			return strings.HasSuffix(name, piece)
		}
		_, after, found := strings.Cut(name, piece)
		if !found {
			return false
		}
		name, pattern = after, later
	}
}
