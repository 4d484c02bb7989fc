package listing

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hpcq/parse/model"
)

// word is text that a filter looks for in names and ids.
type word struct {
	typed, lower string
	mayBeInID    bool
	mayBeFuzzy   bool       // until some job is seen to hold it
	asID         *idPattern // set if it can be read as one
}

func newWord(typed string) word {
	lower := strings.ToLower(typed)
	w := word{typed: typed, lower: lower, mayBeInID: !unicode.IsLetter([]rune(lower)[0]), mayBeFuzzy: canBeFuzzy(lower)}
	if pattern, isID := parseID(typed); isID {
		w.asID = &pattern
	}
	return w
}

// isIn reports whether the job's name or id holds the word as it is, in any letter case.
func (w *word) isIn(job *model.Job) bool {
	return w.mayBeInID && idHolds(job.ID, w.lower) || nameHolds(job.Name, w.lower)
}

// holds reports whether the job has the word as it is. Only the screen looks in comments, since a command's ids may
// be fed to another, unseen.
func (f *Filter) holds(w *word, job *model.Job) bool {
	return w.isIn(job) || f.holdsInComment(w, job)
}

func (f *Filter) holdsInComment(w *word, job *model.Job) bool {
	return f.Fuzzy && job.Comment != "" && nameHolds(job.Comment, w.lower)
}

// idHolds passes over what lies wholly within a server's name, which every job of a cluster has.
func idHolds(id, lower string) bool {
	at := indexFoldingASCII(id, lower)
	return at >= 0 && !strings.ContainsFunc(id[:at], unicode.IsLetter)
}

func nameHolds(name, lower string) bool {
	if isASCII(lower) {
		return indexFoldingASCII(name, lower) >= 0
	}
	return strings.Contains(strings.ToLower(name), lower)
}

// indexFoldingASCII spares a lower-case copy of each of 100,000 names at every key.
func indexFoldingASCII(text, lower string) int {
	if lower == "" {
		return 0
	}
	for at := 0; at+len(lower) <= len(text); at++ {
		skip := indexLetter(text[at:len(text)-len(lower)+1], lower[0])
		if skip < 0 {
			break
		}
		at += skip
		same := 1
		for same < len(lower) && lowerASCII(text[at+same]) == lower[same] {
			same++
		}
		if same == len(lower) {
			return at
		}
	}
	return -1
}

// indexLetter finds a lower-case byte in either case. Two of the library's searches are faster than one loop.
func indexLetter(text string, lower byte) int {
	at := strings.IndexByte(text, lower)
	if lower < 'a' || lower > 'z' {
		return at
	}
	if at >= 0 {
		text = text[:at]
	}
	if capital := strings.IndexByte(text, lower-('a'-'A')); capital >= 0 {
		return capital
	}
	return at
}

func lowerASCII(c byte) byte {
	if c >= 'A' && c <= 'Z' {
		return c + ('a' - 'A')
	}
	return c
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// ExactFirst moves the jobs whose very id is a word of the filter before those that only hold it.
func (f *Filter) ExactFirst(jobs []*model.Job) {
	if f.hasWordThatIsID() {
		moveToFront(jobs, f.namesExactly)
	}
}

func (f *Filter) exactRowsFirst(rows []Row) {
	if !f.hasWordThatIsID() {
		return
	}
	moveToFront(rows, func(row Row) bool {
		if row.Fold == nil {
			return f.namesExactly(row.Job)
		}
		return row.Fold.OneJob && slices.ContainsFunc(row.Fold.Parts, f.namesExactly)
	})
}

func (f *Filter) hasWordThatIsID() bool {
	return slices.ContainsFunc(f.words, func(w word) bool { return w.asID != nil })
}

func (f *Filter) namesExactly(job *model.Job) bool {
	for i := range f.words {
		id := f.words[i].asID
		if id != nil && id.base == job.Base && pickNamed([]idPattern{*id}, job) != nil {
			return true
		}
	}
	return false
}

// moveToFront keeps the order among those that it moves, and among the others.
func moveToFront[T any](items []T, wanted func(T) bool) {
	var front []T
	firstOther := len(items)
	for _, item := range slices.Backward(items) {
		if wanted(item) {
			front = append(front, item)
		} else {
			firstOther--
			items[firstOther] = item
		}
	}
	slices.Reverse(front)
	copy(items, front)
}
