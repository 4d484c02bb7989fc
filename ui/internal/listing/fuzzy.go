package listing

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"hpcq/parse/model"
)

// canBeFuzzy keeps ids exact, since 123 would find 1020304, and leaves other alphabets to proper case folding.
func canBeFuzzy(word string) bool {
	for i := range len(word) {
		if word[i] > '~' {
			return false
		}
	}
	startsWithDigit := word[0] >= '0' && word[0] <= '9'
	return !startsWithDigit
}

// holdsInOrder reports whether the name has the letters of a lower-case ASCII word, in that order.
func holdsInOrder(name, word string) bool {
	found := 0
	for i := 0; i < len(name) && found < len(word); i++ {
		if lowerASCII(name[i]) == word[found] {
			found++
		}
	}
	return found == len(word)
}

func lowerASCII(c byte) byte {
	if c >= 'A' && c <= 'Z' {
		return c + ('a' - 'A')
	}
	return c
}

// Scoring costs too much for more rows than this, and nobody reads that far.
const maxRanked = 2000

// rankByMatch puts the best fuzzy matches first.
func rankByMatch(rows []Row, filter Filter) {
	isOneFuzzyWord := filter.Fuzzy && len(filter.words) == 1 && canBeFuzzy(filter.words[0])
	if !isOneFuzzyWord || len(rows) > maxRanked {
		return
	}
	word := filter.words[0]
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = strings.ReplaceAll(row.Job.Name, "\x00", " ") // the library takes a NUL for the end of the name
	}
	scores := map[*model.Job]int{}
	for _, match := range fuzzy.FindNoSort(word, names) {
		score := match.Score
		// Names that hold the word itself come first, and keep their order by state.
		if strings.Contains(strings.ToLower(match.Str), word) {
			score = math.MaxInt
		}
		scores[rows[match.Index].Job] = score
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(scores[b.Job], scores[a.Job]) })
}
