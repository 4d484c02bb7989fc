package joblist

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// findMisses says what left a list empty, from the last poll alone.
func findMisses(s part.State, filter *listing.Filter, jobs []*model.Job) []listing.Miss {
	source := polledSource(s)
	var misses []listing.Miss
	if len(jobs) == 0 {
		misses = listing.MissedQueues(s.Scope, source)
	}
	return append(misses, filter.MissesOfNone(jobs, source)...)
}

func polledSource(s part.State) listing.NameSource {
	return func(qualifier listing.Qualifier, _ string) listing.Names {
		return listing.Names{Known: polledNames(s, qualifier)}
	}
}

func polledNames(s part.State, qualifier listing.Qualifier) []string {
	var names []string
	switch qualifier {
	case listing.QueueQualifier:
		for _, node := range s.Poll.Nodes {
			names = append(names, node.Queues...)
		}
	case listing.HostQualifier:
		for _, node := range s.Poll.Nodes {
			names = append(names, node.Name)
		}
	case listing.ClusterQualifier:
		for _, snapshot := range s.Snapshots {
			names = append(names, snapshot.Name)
		}
		names = listing.ClusterValues(names)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// emptyLines says why there are no rows. noJobs is the text for a list that has no jobs to filter.
func (l *List) emptyLines(f part.Frame, noJobs string) []string {
	wayOut := f.Keys.Phrase(" Press %s to "+pick.If(l.visit == nil, "see them all.", "go back."), keys.Back)
	noMatch := "No job matches." + wayOut
	hasJobs := l.index != nil && len(l.index.Jobs) > 0
	paragraphs := []string{noJobs}
	if hasJobs && (l.query.within == nil || l.Narrowed()) {
		paragraphs = []string{noMatch}
	}
	filter := l.query.parsedFilter()
	switch {
	case filter.Err() != nil:
		paragraphs = []string{"The filter cannot be read: " + filter.Err().Error() + ".", noMatch}
	case hasJobs && !l.hadJobs: // a long list is still being laid out
		paragraphs = nil
	case l.isPartial():
		paragraphs = []string{"No job matches so far."}
	case l.refusal != nil && hasJobs:
		for line := range strings.SplitSeq(l.refusal.Error(), "\n") {
			paragraphs = append(paragraphs, sentence(line))
		}
	case noJobs != Asking && noJobs != Unanswered: // or what seems to be missing may be yet to come
		misses := l.missSentences(f.State)
		saysNoMatch := func(miss string) bool { return strings.HasPrefix(miss, "No job ") }
		if paragraphs[0] == noMatch && slices.ContainsFunc(misses, saysNoMatch) {
			paragraphs = nil
			misses[len(misses)-1] += wayOut
		}
		paragraphs = append(paragraphs, misses...)
	}
	var lines []string
	for _, paragraph := range paragraphs {
		lines = append(lines, theme.Wrap(gutter+model.Printable(paragraph), f.Width-1, gutter)...)
	}
	return lines
}

func (l *List) missSentences(s part.State) []string {
	if guess := l.commandGuess(s); guess != "" {
		return []string{guess}
	}
	scope := s.Scope
	scope.All = scope.All || s.Saved
	var sentences []string
	for _, miss := range l.misses {
		othersNotListed := miss.Qualifier == listing.UserQualifier && !scope.All
		if !othersNotListed {
			sentences = append(sentences, sentence(miss.Phrase(scope)))
		}
	}
	return sentences
}

func sentence(phrase string) string {
	if !strings.HasSuffix(phrase, "?") {
		phrase += "."
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

// commandGuess is empty unless the filter came from the command line, and starts with what is nearly a command
// and is in no job's name.
func (l *List) commandGuess(s part.State) string {
	if s.Typo.Meant == "" || s.Typo.Filter != l.query.filter || l.applied == nil {
		return ""
	}
	word, _, _ := strings.Cut(s.Typo.Filter, " ")
	if !listing.MissesWord(l.misses, word) && !slices.Contains(l.applied.FuzzyWords(), word) {
		return ""
	}
	return fmt.Sprintf("%q was taken as a filter. If you meant the command, run %s", word, s.Typo.Meant)
}

// fuzzyCaveat is empty unless the rows match only fuzzily.
func (l *List) fuzzyCaveat() string {
	if l.applied == nil || len(l.applied.FuzzyWords()) == 0 {
		return ""
	}
	return fmt.Sprintf(`Fuzzy matches only: no name holds "%s".`, strings.Join(l.applied.FuzzyWords(), `" or "`))
}

// caveatLines stands between the summary and the table.
func (l *List) caveatLines(f part.Frame) []string {
	caveat := l.fuzzyCaveat()
	if caveat == "" {
		return nil
	}
	var lines []string
	for _, line := range theme.Wrap(model.Printable(widget.Join(" ", caveat, l.commandGuess(f.State))), f.Width-2, "") {
		lines = append(lines, " "+f.Theme.Paint(model.Pending, line))
	}
	return lines
}
