package listing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"hpcq/parse/model"
)

// canBeFuzzy keeps ids exact, since 123 would find 1020304, and so too what may be a mistyped qualifier.
// It leaves other alphabets to proper case folding.
func canBeFuzzy(lower string) bool {
	startsWithLetter := lower[0] >= 'a' && lower[0] <= 'z'
	return startsWithLetter && isASCII(lower) && !strings.Contains(lower, ":")
}

// holdsInOrder reports whether the name has the letters of a lower-case ASCII word, in that order.
func holdsInOrder(name, lower string) bool {
	for i := range len(lower) {
		at := indexLetter(name, lower[i])
		if at < 0 {
			return false
		}
		name = name[at+1:]
	}
	return true
}

// showsInOrder is holdsInOrder for the name that is shown, which it works out only if the letters may be there.
func showsInOrder(job *model.Job, lower string) bool {
	if job.Comment == "" {
		return holdsInOrder(job.Name, lower)
	}
	mayHold := holdsInOrder(job.Name, lower) || holdsInOrder(job.Comment, lower)
	return mayHold && holdsInOrder(ShownName(job), lower)
}

// settledOn makes literal each word that one of the jobs holds, even a job that the rest of the filter hides:
// such a word is a name, and no abbreviation of another.
func (f Filter) settledOn(jobs []*model.Job) Filter {
	if !f.Fuzzy {
		return f
	}
	f.words = slices.Clone(f.words)
	for i := range f.words {
		w := &f.words[i]
		holdsIt := func(job *model.Job) bool { return f.holds(w, job) }
		w.mayBeFuzzy = w.mayBeFuzzy && !slices.ContainsFunc(jobs, holdsIt)
	}
	return f
}

// FuzzyWords lists the words that match by their letters alone, in the filter of a Layout.
func (f *Filter) FuzzyWords() []string {
	var words []string
	for _, w := range f.words {
		if f.Fuzzy && w.mayBeFuzzy {
			words = append(words, w.typed)
		}
	}
	return words
}

// Scoring costs too much for more rows than this, and nobody reads that far.
const maxRanked = 2000

// rankByMatch puts the best fuzzy matches first.
func rankByMatch(rows []Row, filter *Filter) {
	words := filter.FuzzyWords()
	if len(words) != 1 || len(rows) > maxRanked {
		return
	}
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = strings.ReplaceAll(ShownName(row.Job), "\x00", " ") // the library ends a name at a NUL
	}
	scores := map[*model.Job]int{}
	for _, match := range fuzzy.FindNoSort(strings.ToLower(words[0]), names) {
		scores[rows[match.Index].Job] = match.Score
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(scores[b.Job], scores[a.Job]) })
}
