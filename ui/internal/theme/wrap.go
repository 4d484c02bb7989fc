package theme

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const maxWrapped = 20_000

// Wrap breaks text into lines of a width, indenting those after the first. A width of 0 leaves it whole.
// Only a word that is longer than a line is broken, so that paths and flags can be copied.
func Wrap(text string, width int, indent string) []string {
	if width <= len(indent)+2 || ansi.StringWidth(text) <= width {
		return []string{text}
	}
	var lines []string
	line := ""
	for i, word := range strings.Split(ansi.Truncate(text, maxWrapped, "…"), " ") {
		fitsHere := ansi.StringWidth(line)+1+ansi.StringWidth(word) <= width
		fitsNowhere := ansi.StringWidth(word) > width-len(indent)
		switch {
		case i == 0:
			line = word
		case fitsHere || fitsNowhere:
			line += " " + word
		default:
			lines = append(lines, line)
			line = indent + word
		}
		for ansi.StringWidth(line) > width {
			head := ansi.Truncate(line, width, "")
			lines = append(lines, head)
			line = indent + ansi.TruncateLeft(line, ansi.StringWidth(head), "")
		}
	}
	return append(lines, line)
}
