package logcause

import (
	"slices"
	"strings"
)

// hit is a signature found in a log.
type hit struct {
	*signature
	precedence int      // its place among the signatures
	at         int      // the index of its first line
	lines      []line   // those that the match covers
	names      []string // what the pattern's groups matched
	start, end int      // of the match, in the text of those lines
	warns      bool     // the program only warns of it
}

func (h *hit) isConsequence() bool { return h.Role == relay || h.Role == fallout }

// isDeath reports whether a program died of it.
func (h *hit) isDeath() bool { return !h.warns && (h.Role == fatal || h.Role == vague) }

// candidate is a pattern whose clues the log has.
type candidate struct {
	pattern
	*signature
	precedence int
}

// markHits gives each line the first signature that matches from it. A message of several lines has it on its first.
func markHits(lines []line) {
	candidates := candidatesFor(lines)
	for i := 0; i < len(lines); i++ {
		if lines[i].isCode || lines[i].isIgnored {
			continue
		}
		found := firstHit(candidates, lines, i)
		if found == nil {
			continue
		}
		if found.Role == vague && len(found.lines) > 1 {
			// The message under a heading such as "terminate called" may be known for itself.
			if message := firstHit(candidates, lines, i+1); message != nil && message.Role != hint {
				found = message
				i++
			}
		}
		found.warns = found.Role == hint || found.Role != verdict && onlyWarns(lines, i)
		lines[i].hit = found
		for range found.lines[1:] {
			i++
			lines[i].isCode = true
		}
	}
}

func candidatesFor(lines []line) []candidate {
	var whole strings.Builder
	for i := range lines {
		whole.WriteString(lines[i].lower)
		whole.WriteByte('\n')
	}
	log := whole.String()
	seen := triplesOf(log)
	isInLog := func(clue string) bool { return seen.mayHold(clue) && strings.Contains(log, clue) }
	var candidates []candidate
	for precedence, known := range signatures() {
		for _, p := range known.Match {
			if p.clues == nil || slices.ContainsFunc(p.clues, isInLog) {
				candidates = append(candidates, candidate{p, known, precedence})
			}
		}
	}
	return candidates
}

func firstHit(candidates []candidate, lines []line, at int) *hit {
	for _, c := range candidates {
		if c.AfterTraceback && !lines[at].endsTraceback {
			continue
		}
		window := lines[at:min(len(lines), at+1+c.Span)]
		if !slices.ContainsFunc(window, func(l line) bool { return c.mayMatch(l.lower) }) {
			continue
		}
		text := joined(window)
		match := c.FindStringSubmatchIndex(text)
		if match == nil || match[0] >= len(window[0].text) {
			continue
		}
		covered := 1 + strings.Count(text[:match[1]], "\n")
		return &hit{
			signature: c.signature, precedence: c.precedence, at: at,
			lines: window[:covered], names: groups(text, match), start: match[0], end: match[1],
		}
	}
	return nil
}

func joined(window []line) string {
	text := window[0].text
	for _, l := range window[1:] {
		text += "\n" + l.text
	}
	return text
}

// groups leaves out those that took no part in the match, so that each choice of a pattern can have its own.
func groups(text string, match []int) []string {
	var names []string
	for bounds := range slices.Chunk(match[2:], 2) {
		if bounds[0] >= 0 {
			names = append(names, text[bounds[0]:bounds[1]])
		}
	}
	return names
}

var (
	startsWarningOfR = anyOf(`^(?:\d+: )?In .*:$|^Warning(?: in .*)? ?:$`)
	isWarningOfR     = anyOf(`^In .* : `)
)

func onlyWarns(lines []line, at int) bool {
	l := &lines[at]
	if l.endsTraceback {
		return false
	}
	continuesWarning := l.indented && at > 0 && startsWarningOfR(&lines[at-1])
	return continuesWarning || isWarningOfR(l) || isWarning(l)
}
