package parse

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

var (
	markdownHeader = lazy.Compile(`(?i)\|[ *]*(?:job[ _-]?id|partition|queuename)[ *]*\|`)
	markdownRule   = lazy.Compile(`^(?:\| *:?-+:? *){2,}\|? *$`)
)

// findMarkdownTable takes output that was retyped between bars, to say why it is not read. Its rows would otherwise
// pass for those of a table with no header.
func findMarkdownTable(passage saved.Passage) (saved.Block, bool) {
	lines := passage.Lines
	isRow := func(at int) bool { return at < len(lines) && strings.HasPrefix(lines[at], "|") }
	if !isRow(0) || !isRow(1) || !markdownRule.MatchString(lines[1]) || !markdownHeader.MatchString(lines[0]) {
		return saved.Block{}, false
	}
	taken := 2
	for isRow(taken) {
		taken++
	}
	return saved.Block{
		Lines: taken, Name: "a Markdown table", Text: text.OfLines(lines[:taken]),
		Doubt: "Markdown tables are not read; give, or ask the sender for, the output as it was printed",
	}, true
}
