package logcause

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// pattern is a regular expression that is only run on text with one of its clues, since a search for
// plain text is many times faster.
type pattern struct {
	*regexp.Regexp
	clues []string // in lower case; every match holds one of them
}

// shorthands are what many signatures share.
var shorthands = strings.NewReplacer(
	"<q>", "['\"`‘’“”]",
	"<quoted>", "['\"`‘“]([^'\"‘’“”\\n]+)['\"’”]",
	"<shell>", `^\S+(?:: line |: |:)\d+: `,
)

func mustCompile(expression string) pattern {
	var p pattern
	if err := p.UnmarshalText([]byte(expression)); err != nil {
		panic(err)
	}
	return p
}

// UnmarshalText compiles the pattern.
func (p *pattern) UnmarshalText(text []byte) error {
	expression := "(?m)" + shorthands.Replace(string(text))
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return err
	}
	p.clues = cluesOf(parsed)
	p.Regexp, err = regexp.Compile(expression)
	return err
}

// mayMatch takes text in lower case.
func (p pattern) mayMatch(lower string) bool {
	isThere := func(clue string) bool { return strings.Contains(lower, clue) }
	return p.clues == nil || slices.ContainsFunc(p.clues, isThere)
}

// cluesOf is nil if a match need hold no particular text.
func cluesOf(expression *syntax.Regexp) []string {
	var clues []string
	switch expression.Op {
	case syntax.OpLiteral:
		// Clues are looked for a line at a time.
		parts := strings.Split(strings.ToLower(string(expression.Rune)), "\n")
		return []string{slices.MaxFunc(parts, byLength)}
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(expression.Sub[0])
	case syntax.OpConcat:
		for _, part := range expression.Sub {
			if its := cluesOf(part); shortest(its) > shortest(clues) {
				clues = its
			}
		}
	case syntax.OpAlternate:
		for _, choice := range expression.Sub {
			its := cluesOf(choice)
			if its == nil {
				return nil
			}
			clues = append(clues, its...)
		}
	}
	return clues
}

func shortest(clues []string) int {
	if len(clues) == 0 {
		return 0
	}
	return len(slices.MinFunc(clues, byLength))
}

func byLength(a, b string) int { return len(a) - len(b) }

// triples tells which runs of three bytes a text may have. That rules out most clues without a search of the text.
type triples [1 << 16]bool

func triplesOf(text string) *triples {
	var seen triples
	for i := range len(text) - 2 {
		seen[tripleAt(text, i)] = true
	}
	return &seen
}

func (seen *triples) mayHold(clue string) bool {
	for i := range len(clue) - 2 {
		if !seen[tripleAt(clue, i)] {
			return false
		}
	}
	return true
}

func tripleAt(text string, i int) uint16 {
	return uint16(text[i])<<10 ^ uint16(text[i+1])<<5 ^ uint16(text[i+2])
}
