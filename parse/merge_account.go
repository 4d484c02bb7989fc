package parse

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hpcq/parse/internal/message"
	"hpcq/parse/model"
)

// How many of each thing an account names before it counts the rest.
const (
	maxKindsNamed = 8
	maxSpansNamed = 8
	maxFaultsTold = 3
)

// Reading is some lines of a message, and what they were taken for.
type Reading struct {
	Name        string
	First, Last int
}

// Account says in a few short lines what was read and what was not. It is empty for clean output.
// Lines that the caller has read for itself, such as a job's log, are given as also.
func (p *Picture) Account(also ...Reading) []string {
	if p.isPlain() || len(p.Message.Parts)+len(also) == 0 {
		return nil
	}
	read := slices.Clone(also)
	var faults []string
	var reports []Reading
	for _, part := range p.Message.Parts {
		if part.Name == reportName { // the search saw blank lines in its place
			reports = append(reports, Reading{part.Name, part.First, part.Last})
		}
		switch fault := faultOf(part); {
		case fault == nil && !holdsAny(part) && part.Listing.Unreadable > 0:
			faults = append(faults, fmt.Sprintf("not read: the rows of %s (%s)", part.Name, lineNumbers(part.Span)))
		case fault == nil:
			read = append(read, Reading{part.Name, part.First, part.Last})
		case holdsAny(part):
			const format = "read only some of %s (%s): %v"
			faults = append(faults, fmt.Sprintf(format, part.Name, lineNumbers(part.Span), fault))
		default:
			faults = append(faults, fmt.Sprintf("not read: %s (%s): %v", part.Name, lineNumbers(part.Span), fault))
		}
	}
	var rules []Reading
	for _, span := range p.ruleLines.spans {
		rules = append(rules, Reading{"the site's rules", span.First, span.Last})
	}
	unread := p.unreadApartFrom(slices.Concat(also, rules, reports))
	if p.Rules.Book != nil {
		read = append(read, rules...)
	} else {
		unread = append(unread, p.ruleLines.spans...)
	}
	for _, span := range p.Message.Repeats {
		read = append(read, Reading{"the same again", span.First, span.Last})
	}
	return slices.Concat(
		readLines(read, p.Message.IsMail),
		firstAndCount(faults, "block"),
		p.gapLines(unread),
		firstAndCount(p.merged.Differences, "difference"),
	)
}

func (p *Picture) unreadApartFrom(also []Reading) []message.Span {
	also = slices.SortedFunc(slices.Values(also), func(a, b Reading) int { return a.First - b.First })
	var spans []message.Span
	for _, run := range p.Message.Unread {
		rest := run.Span
		for len(also) > 0 && also[0].Last < rest.First {
			also = also[1:]
		}
		for _, read := range also {
			if read.First > rest.Last {
				break
			}
			if read.Last < rest.First {
				continue
			}
			if read.First > rest.First {
				spans = append(spans, message.Span{First: rest.First, Last: read.First - 1})
			}
			rest.First = read.Last + 1
		}
		if rest.First <= rest.Last {
			spans = append(spans, rest)
		}
	}
	return spans
}

// readLines names each kind once, in the order of the message.
func readLines(read []Reading, isMail bool) []string {
	if len(read) == 0 {
		return nil
	}
	slices.SortStableFunc(read, func(a, b Reading) int { return a.First - b.First })
	var kinds []string
	spans := map[string][]message.Span{}
	for _, reading := range read {
		if spans[reading.Name] == nil {
			kinds = append(kinds, reading.Name)
		}
		spans[reading.Name] = append(spans[reading.Name], message.Span{First: reading.First, Last: reading.Last})
	}
	for i, kind := range kinds {
		kinds[i] = kind + " (" + lineNumbers(spans[kind]...) + ")"
	}
	line := "read " + model.Abridge(kinds, maxKindsNamed)
	if isMail {
		line += "; lines are counted in the mail's text"
	}
	return []string{line}
}

func (p *Picture) gapLines(unread []message.Span) []string {
	var lines []string
	slices.SortFunc(unread, func(a, b message.Span) int { return a.First - b.First })
	if len(unread) > 0 {
		lines = append(lines, "not read: "+lineNumbers(joinAdjacent(unread)...))
	}
	if stop := p.Message.StoppedAt; stop > 0 {
		lines = append(lines, fmt.Sprintf("not read: all from line %d on, after a long stretch with no output", stop))
	}
	if remarks := p.Message.Remarks; len(remarks) > 0 {
		lines = append(lines, "not read: the sender's remark at the end of "+lineNumbers(spansOf(remarks)...))
	}
	if cuts := p.Message.Cuts; len(cuts) > 0 {
		lines = append(lines, "the sender left something out at "+lineNumbers(spansOf(cuts)...))
	}
	return lines
}

// joinAdjacent takes spans in the order of their first lines.
func joinAdjacent(spans []message.Span) []message.Span {
	var joined []message.Span
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.First <= joined[last].Last+1 {
			joined[last].Last = max(joined[last].Last, span.Last)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// HasUnreadBlock reports whether some output was found that could not be read, or not to its end.
func (p *Picture) HasUnreadBlock() bool {
	return slices.ContainsFunc(p.Message.Parts, func(part message.Part) bool {
		return faultOf(part) != nil || part.Listing.Unreadable > 0
	})
}

func spansOf(lines []int) []message.Span {
	var spans []message.Span
	for _, line := range lines {
		spans = append(spans, message.Span{First: line, Last: line})
	}
	return spans
}

func firstAndCount(lines []string, noun string) []string {
	if len(lines) <= maxFaultsTold {
		return lines
	}
	return append(slices.Clone(lines[:maxFaultsTold]), "and "+model.Plural(len(lines)-maxFaultsTold, "more such "+noun))
}

// lineNumbers reads "line 3", or "lines 1, 5-9".
func lineNumbers(spans ...message.Span) string {
	var numbers []string
	for _, span := range spans {
		number := strconv.Itoa(span.First)
		if span.Last > span.First {
			number += "-" + strconv.Itoa(span.Last)
		}
		numbers = append(numbers, number)
	}
	numbers = slices.Compact(numbers) // HTML may have several on one line
	if len(numbers) == 1 && !strings.Contains(numbers[0], "-") {
		return "line " + numbers[0]
	}
	return "lines " + model.Abridge(numbers, maxSpansNamed)
}
