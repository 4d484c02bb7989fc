package gridengine

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Finders declares the blocks of Grid Engine that package parse looks for in a message.
func Finders() []saved.Finder {
	var finders []saved.Finder
	for _, each := range []find{
		findXML, mindingCuts(findQueue), mindingCuts(findHosts), findSummary, findOverview, mindingCuts(findDetails),
		findTrial, findAccounting, findMail,
	} {
		finders = append(finders, saved.Finder{Scheduler: model.GridEngine, Find: each})
	}
	return finders
}

type find func(saved.Passage) (saved.Block, bool)

// cutMark is the line that stands for those which a sender left out.
const cutMark = "..."

// mindingCuts looks again at a block that has lines left out, with a cutMark in their place.
func mindingCuts(plain find) find {
	return func(passage saved.Passage) (saved.Block, bool) {
		block, ok := plain(passage)
		if !ok || passage.FollowsCut == nil {
			return block, ok
		}
		var marked []string
		var marks []int // their places in marked
		for i, line := range passage.Lines[:block.Lines] {
			if i > 0 && passage.FollowsCut(i) {
				marks = append(marks, len(marked))
				marked = append(marked, cutMark)
			}
			marked = append(marked, line)
		}
		if len(marks) == 0 {
			return block, true
		}
		passage.Lines = marked
		block, ok = plain(passage)
		marksTaken, _ := slices.BinarySearch(marks, block.Lines)
		block.Lines -= marksTaken
		return block, ok
	}
}

// How far a finder looks for the rest of a line that was wrapped, and for the next line past blanks and rules.
const (
	mostWraps = 5
	widestGap = 8
)

// pasted is the lines of a passage.
type pasted []string

// at is a line without the space around it. Past the end it is empty.
func (p pasted) at(i int) string {
	if i >= len(p) {
		return ""
	}
	return withAtSign(strings.TrimSpace(p[i]))
}

// joined is the lines from one up to another, as one.
func (p pasted) joined(from, to int) string {
	parts := make([]string, 0, to-from)
	for i := from; i < to; i++ {
		parts = append(parts, p.at(i))
	}
	return strings.Join(parts, " ")
}

// mended is like joined, but leaves a line that was not wrapped as it came, which is how clean output is known.
func (p pasted) mended(from, to int) string {
	if to == from+1 {
		return withAtSign(p[from])
	}
	return p.joined(from, to)
}

// under is mended, for a line that must be indented.
func (p pasted) under(from, to int) string {
	line := p.mended(from, to)
	if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") {
		return line
	}
	return " " + line
}

// while is the first line, from one on, that fails the test.
func (p pasted) while(from int, test func(line string) bool) int {
	for from < len(p) && test(p.at(from)) {
		from++
	}
	return from
}

// within is while, for no more than a number of lines.
func (p pasted) within(from, most int, test func(line string) bool) int {
	return p[:min(len(p), from+most)].while(from, test)
}

// pastGap passes over blank lines, rules, and the marks by which a sender shows that lines were left out.
func (p pasted) pastGap(from int) (next int, elided bool) {
	next = p.within(from, widestGap, func(line string) bool {
		elided = elided || isElision(line)
		return line == "" || isRule(line) || isElision(line)
	})
	return next, elided
}

func isElision(line string) bool { return line == cutMark }

// isRule leaves out the two dashes above a signature.
func isRule(line string) bool {
	return len(line) > len("--") && (text.IsRuler(line) || strings.Trim(line, "=") == "")
}

// wordSet is the words that some output is made of.
type wordSet text.WordSet

func setOfWords(words string) wordSet { return wordSet(text.SetOfWords(words)) }

// makeUp reports whether the line has words, and only those of the set.
func (s wordSet) makeUp(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if !s[strings.ToLower(word)] {
			return false
		}
	}
	return line != ""
}

// The commands that print the excerpts of one job.
var (
	detailCommand     = lazy.Compile(`^\S*qstat\s[^|;]*-j\s+(\d+)(?:\.\d+)?\s*(?:$|[|;>]|-[a-z])`)
	trialCommand      = lazy.Compile(`^\S*qalter\s+-w\s+[pv]\s+(\d+)(?:\.\d+)?\s*(?:$|[|;>])`)
	accountingCommand = lazy.Compile(`^\S*qacct\s[^|;]*?-j\s+(\d+)\s*(?:$|[|;>]|-[a-z])`)
)

// numberIn is the one job that a command of some kind names, or else model.UnknownID.
func numberIn(command string, kinds ...*lazy.Regexp) string {
	for _, kind := range kinds {
		if parts := kind.FindStringSubmatch(command); parts != nil {
			return parts[1]
		}
	}
	return model.UnknownID
}
