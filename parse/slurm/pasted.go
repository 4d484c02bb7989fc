package slurm

import (
	"strings"

	"hpcq/internal/lazy"
)

// A mail program wraps at 72 to 80 columns, some of which quoting and a lost indent may have taken.
const (
	narrowestWrap = 52
	widestWrap    = 80
)

// maxGap is how many lines with nothing to read may part two lines of one block.
const maxGap = 3

var elision = lazy.Compile(`(?i)^[\[<(]?(\.{2,}|…|⋮|:|(\.\.\. ?)?snip(ped)?( ?\.\.\.)?|\. \. \.)[\]>)]?$`)

// pastGap is the first line from a given one on that is neither blank nor a mark of something left out.
// It is false if there is none nearby.
func pastGap(lines []string, from int) (int, bool) {
	for at := from; at < min(len(lines), from+maxGap+1); at++ {
		if line := strings.TrimSpace(lines[at]); line != "" && !elision.MatchString(line) {
			return at, true
		}
	}
	return from, false
}

// mayBeWrapped reports whether a mail program may have broken one line into these two.
func mayBeWrapped(line, next string) bool {
	line = strings.TrimRight(line, " ")
	word, _, _ := strings.Cut(strings.TrimSpace(next), " ")
	return word != "" && (len(line) <= widestWrap || isOneWord(line)) && len(line)+1+len(word) > narrowestWrap
}

func isOneWord(line string) bool { return !strings.Contains(strings.TrimSpace(line), " ") }

func rejoin(line, next string) string {
	return strings.TrimRight(line, " ") + " " + strings.TrimSpace(next)
}

func hasOpenBracket(line string) bool { return strings.Count(line, "(") > strings.Count(line, ")") }

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }
