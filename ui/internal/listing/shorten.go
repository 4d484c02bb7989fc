package listing

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	// A name is told from this many on either side, which is about what a screen shows with it.
	neighbourCount = 40
	// Around a place where names differ, up to this many characters of the word are kept each way.
	contextLength = 8
	// After those places, this much of the start comes first, and then the end.
	shortestStart = 3
)

// neighboursOf is the texts around one of them, itself included.
func neighboursOf(texts []string, at int) []string {
	return texts[max(0, at-neighbourCount):min(len(texts), at+neighbourCount+1)]
}

// shorten cuts a name to a width. It keeps the places where the name parts from each of its neighbours,
// and then as much of its start and end as there is room for.
func shorten(name string, neighbours []string, width int) string {
	e := newElision(name, width)
	places := e.departures(name, neighbours)
	for _, at := range places {
		e.keep(at)
	}
	// Numbers come first, since a part of one reads as another.
	for _, belongs := range []func(rune) bool{unicode.IsDigit, isWordCharacter} {
		for _, at := range places {
			e.keepRunAround(at, belongs)
		}
	}
	e.closeShortGaps()
	e.keepStart(shortestStart)
	e.keepEnd(width / 2)
	e.keepStart(width / 3)
	e.keepEnd(width)
	e.keepStart(width)
	return e.String()
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// character is what a terminal draws as one.
type character struct {
	text          string
	offset, width int
	kept          bool
}

// elision is a text of which some characters are kept, with "…" for each run of the others.
type elision struct {
	characters []character
	room       int
}

func newElision(text string, width int) *elision {
	e := &elision{characters: make([]character, 0, len(text)), room: width - 1} // at first it is all one "…"
	for offset := 0; offset < len(text); {
		cluster, cells := ansi.FirstGraphemeCluster(text[offset:], ansi.GraphemeWidth)
		e.characters = append(e.characters, character{text: cluster, offset: offset, width: cells})
		offset += len(cluster)
	}
	return e
}

// departures is the first character in which the name differs from each of the others, the latest first.
func (e *elision) departures(name string, others []string) []int {
	var places []int
	for _, other := range others {
		if other == name {
			continue
		}
		same := 0
		for same < min(len(name), len(other)) && name[same] == other[same] {
			same++
		}
		byOffset := func(c character, offset int) int { return c.offset - offset }
		after, _ := slices.BinarySearchFunc(e.characters, same+1, byOffset)
		places = append(places, after-1)
	}
	slices.Sort(places)
	slices.Reverse(places)
	return slices.Compact(places)
}

func (e *elision) isLeftOut(at int) bool {
	return at >= 0 && at < len(e.characters) && !e.characters[at].kept
}

// keep reports false if there is no room for the character.
func (e *elision) keep(at int) bool {
	if !e.isLeftOut(at) {
		return true
	}
	cost := e.characters[at].width - 1 // it takes the place of one "…", and may need one on either side
	for _, beside := range [...]int{at - 1, at + 1} {
		if e.isLeftOut(beside) {
			cost++
		}
	}
	if cost > e.room {
		return false
	}
	e.room -= cost
	e.characters[at].kept = true
	return true
}

func (e *elision) keepRunAround(at int, belongs func(rune) bool) {
	isInRun := func(i int) bool {
		if i < 0 || i >= len(e.characters) {
			return false
		}
		r, _ := utf8.DecodeRuneInString(e.characters[i].text)
		return belongs(r)
	}
	for _, direction := range [...]int{1, -1} {
		for distance := 1; distance <= contextLength; distance++ {
			next := at + direction*distance
			if !isInRun(next) || !e.keep(next) {
				break
			}
		}
	}
}

// closeShortGaps keeps what is hardly longer than the "…" that would stand for it.
func (e *elision) closeShortGaps() {
	for at := 1; at < len(e.characters); at++ {
		endsSoon := !e.isLeftOut(at+1) || !e.isLeftOut(at+2)
		if !e.isLeftOut(at-1) && endsSoon {
			e.keep(at)
		}
	}
}

func (e *elision) keepStart(most int) {
	for at := range min(most, len(e.characters)) {
		if !e.keep(at) {
			return
		}
	}
}

func (e *elision) keepEnd(most int) {
	for fromEnd := range min(most, len(e.characters)) {
		if !e.keep(len(e.characters) - 1 - fromEnd) {
			return
		}
	}
}

func (e *elision) String() string {
	var text strings.Builder
	for at, c := range e.characters {
		switch {
		case c.kept:
			text.WriteString(c.text)
		case !e.isLeftOut(at - 1):
			text.WriteString("…")
		}
	}
	return text.String()
}
