// Package ticket writes a job's report as plain text, and reads it back out of a message.
//
// A report is a run of words, in which line ends and indentation mean nothing, so that a mail may quote and wrap it.
// The word "==" stands around a heading, and "|" after a label. In anyone's text a backslash disarms them.
package ticket

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"
	"unicode/utf8"

	"hpcq/parse/model"
)

const (
	headingMark = "=="
	labelMark   = "|"
	escape      = `\`

	// lineWidth leaves room for two levels of quoting in a mail of 72 columns.
	lineWidth = 68
	// A longer word is broken by the writer, with an escape at the break, since a mail would break it without one.
	longestWord = 48
	// A longer label pushes its value to the right.
	widestLabel = 16
)

// entry is one labelled value.
type entry struct{ label, value string }

// plain has no controls, and one kind of space.
func plain(text string) string {
	toSpace := func(r rune) rune {
		if unicode.IsSpace(r) && r > ' ' || r == '\t' {
			return ' '
		}
		return r
	}
	return model.Printable(strings.Map(toSpace, text))
}

// escaped is a word as no reader takes it for a mark, for the quoting of a mail, or for a code fence.
func escaped(word string) string {
	word = strings.ReplaceAll(word, escape, escape+escape)
	word = strings.ReplaceAll(word, "```", "\\`\\`\\`")
	if word == labelMark || strings.HasPrefix(word, headingMark) || strings.HasPrefix(word, ">") {
		return escape + word
	}
	return word
}

// pieces breaks a word that is too long. Each piece but the last ends in a lone escape.
func pieces(word string) []string {
	var all []string
	for rest := []rune(word); ; {
		size := min(len(rest), longestWord)
		for utf8.RuneCountInString(escaped(string(rest[:size]))) > longestWord {
			size--
		}
		piece := escaped(string(rest[:size]))
		rest = rest[size:]
		if len(rest) == 0 {
			return append(all, piece)
		}
		all = append(all, piece+escape)
	}
}

// lines hangs the value from a label of that width.
func (e entry) lines(labelWidth int) []string {
	var lines []string
	line := fmt.Sprintf("%-*s %s", labelWidth, e.label, labelMark)
	for word := range strings.SplitSeq(strings.TrimRight(plain(e.value), " "), " ") {
		for i, piece := range pieces(word) {
			overflows := utf8.RuneCountInString(line+" "+piece) > lineWidth
			if piece != "" && (overflows || i > 0) {
				lines = append(lines, strings.TrimRight(line, " "))
				line = strings.Repeat(" ", labelWidth+len(" "+labelMark))
			}
			line += " " + piece
		}
	}
	return append(lines, strings.TrimRight(line, " "))
}

// valueOf undoes what lines did to a value. An empty word is one more space.
func valueOf(words []string) string {
	var value strings.Builder
	isEscaped := false
	for _, word := range words {
		if isEscaped && word == "" {
			continue
		}
		isEscaped = false
		for _, r := range word {
			isEscaped = r == '\\' && !isEscaped
			if !isEscaped {
				value.WriteRune(r)
			}
		}
		if !isEscaped {
			value.WriteByte(' ')
		}
	}
	return strings.TrimRight(value.String(), " ")
}

// checkOf changes with any word of the text, and not with the space between them.
func checkOf(text string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(text), " "))))
}
