package text

import (
	"strings"

	"hpcq/internal/lazy"
)

// Collapsed is the words of a line, one space apart.
func Collapsed(line string) string { return strings.Join(strings.Fields(line), " ") }

// OfLines is the lines as one text, each with its end.
func OfLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// StartsWithDigit passes over the line's indent.
func StartsWithDigit(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && IsDigit(line[0])
}

// WordSet is a set of words, in lower case.
type WordSet map[string]bool

// SetOfWords takes words with white space between them.
func SetOfWords(words string) WordSet {
	set := WordSet{}
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		set[word] = true
	}
	return set
}

// everydayWords are those that a sentence can hardly do without, and that a scheduler's output seldom has.
var everydayWords = SetOfWords(`the an is are was were has have had i my we our you your it its this that these they
	and but of to with when why what how any can does did still since please thank thanks regards cheers`)

var sentenceEnd = lazy.Compile(`(?i)^[a-z]{2}[.?!:,]$`)

// ReadsAsProse reports whether a line has an everyday word, or ends as a sentence does.
func ReadsAsProse(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if strings.IndexByte(",!.", word[len(word)-1]) >= 0 {
			word = word[:len(word)-1]
		}
		if everydayWords[strings.ToLower(word)] {
			return true
		}
	}
	const endLength = 3
	line = strings.TrimSpace(line)
	endsInMark := line != "" && strings.IndexByte(".?!:,", line[len(line)-1]) >= 0
	return endsInMark && sentenceEnd.MatchString(line[max(0, len(line)-endLength):])
}

// maxDamagedRows is how many may follow each other within one table.
const maxDamagedRows = 4

var (
	// strayText starts flush with a letter, since a table may have indented lines of its own under a row.
	strayText       = lazy.Compile(`^[A-Za-z]`)
	commandWithFlag = lazy.Compile(`^\S+ --?[A-Za-z]`)
)

// DamagedRows counts the lines, from the first on, that are no rows and are yet a part of the table right
// above them: its rows go on below, or they start with a number and end the text. Its reader must be given them, to
// count them as unreadable.
func DamagedRows(lines []string, isRow func(at int) bool) int {
	for at, line := range lines[:min(len(lines), maxDamagedRows)] {
		isNumbered := StartsWithDigit(line)
		isStray := at == 0 && strayText.MatchString(line) && !commandWithFlag.MatchString(line)
		switch {
		case !isNumbered && !isStray || ReadsAsProse(line):
			return 0
		case at+1 == len(lines) && isNumbered, at+1 < len(lines) && isRow(at+1):
			return at + 1
		}
	}
	return 0
}
