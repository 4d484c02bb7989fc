package theme

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Some terminals are set to draw lines and blocks two cells wide.
var linesAreNarrow = ansi.StringWidth("─") == 1

// widthOf is ansi.StringWidth, with a short way for the ASCII, styles and glyphs that make up most of a screen.
// Without it, finding the graphemes in frames and bars takes three quarters of the time to draw.
func widthOf(line string) int {
	width := 0
	for rest := line; rest != ""; {
		letter, size := utf8.DecodeRuneInString(rest)
		switch {
		case ' ' <= letter && letter <= '~' || linesAreNarrow && isNarrowGlyph(letter):
			width++
		case letter == ansi.ESC && styleLength(rest) > 0:
			size = styleLength(rest)
		default:
			return ansi.StringWidth(line)
		}
		rest = rest[size:]
	}
	return width
}

func isNarrowGlyph(letter rune) bool {
	isLineBlockOrShape := '─' <= letter && letter <= '◐'
	return isLineBlockOrShape || strings.ContainsRune("·…✗✓⊘→", letter)
}

// styleLength is that of the sequence for a style that a text starts with, or 0.
func styleLength(text string) int {
	if !strings.HasPrefix(text, "\x1b[") {
		return 0
	}
	end := len("\x1b[")
	for end < len(text) && '0' <= text[end] && text[end] <= ';' {
		end++
	}
	if end == len(text) || text[end] != 'm' {
		return 0
	}
	return end + 1
}
