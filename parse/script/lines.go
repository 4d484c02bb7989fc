package script

import (
	"errors"
	"strings"

	"hpcq/internal/lazy"
)

// Line is a line of a script, or the part of one that follows a directive's prefix.
type Line struct {
	Number int
	Text   string
	// Quoted says that it is in a here-document or a string, and so is meant for some other script.
	Quoted bool
}

const byteOrderMark = "\ufeff"

// linesOf reads a script as if its line ends were clean, and it had no byte-order mark.
func linesOf(text string) []Line {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, byteOrderMark))
	var lines []Line
	var state quoting
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, Line{Number: len(lines) + 1, Text: line, Quoted: state.isOpen()})
		state.pass(line)
	}
	return lines
}

func (l Line) isCommand() bool {
	text := strings.TrimLeft(l.Text, spaces)
	return text != "" && text[0] != '#'
}

// quoting follows a shell script's strings and here-documents from line to line.
type quoting struct {
	quote byte
	ends  []string // of the here-documents that have been opened
}

var hereDocument = lazy.Compile(`^<<-?[ \t]*(?:'([^']{1,80})'|"([^"]{1,80})"|\\?([A-Za-z_!][\w.!-]*))`)

func (q *quoting) isOpen() bool { return q.quote != 0 || len(q.ends) > 0 }

func (q *quoting) pass(line string) {
	if len(q.ends) > 0 {
		if strings.TrimSpace(line) == q.ends[0] {
			q.ends = q.ends[1:]
		}
		return
	}
	for i := 0; i < len(line); i++ {
		char := line[i]
		switch {
		case char == '\\' && q.quote != '\'':
			i++
		case char == q.quote:
			q.quote = 0
		case q.quote != 0:
		case char == '"' || char == '\'':
			q.quote = char
		case char == '#' && (i == 0 || isSpace(line[i-1])):
			return
		case strings.HasPrefix(line[i:], "<<<"):
			i += 2
		case strings.HasPrefix(line[i:], "<<"):
			if match := hereDocument.FindStringSubmatch(line[i:]); match != nil {
				q.ends = append(q.ends, match[1]+match[2]+match[3])
				i += len(match[0]) - 1
			}
		}
	}
}

const spaces = " \t\v\f"

func isSpace(char byte) bool { return strings.IndexByte(spaces, char) >= 0 }

// Word is one argument of a directive, without its quotes.
type Word struct {
	Text string
	Line int
}

// Words splits a directive as the submit command does.
func (d Dialect) Words(line Line, findings *Findings) []Word {
	var words []Word
	var word []byte
	var quote byte
	endWord := func() {
		if len(word) > 0 {
			words = append(words, Word{Text: string(word), Line: line.Number})
		}
		word = word[:0]
	}
	for i := 0; i < len(line.Text); i++ {
		char := line.Text[i]
		switch {
		case char == '\\' && d.escapes:
			i++
			word = append(word, line.Text[i:min(i+1, len(line.Text))]...)
		case quote != 0 && char == quote:
			quote = 0
		case quote != 0:
			word = append(word, char)
		case char == '"' || char == '\'':
			quote = char
		case char == '#' && d.comments:
			i = len(line.Text)
		case isSpace(char):
			endWord()
		default:
			word = append(word, char)
		}
	}
	endWord()
	if quote != 0 && !d.closesQuotes {
		findings.unclosed(line, quote)
	}
	return words
}

var typedWord = lazy.Compile(`(?s)^(?:'[^']*'|"[^"]*"|[^\s'"])+`)
var quotedPart = lazy.Compile(`(?s)'([^']*)'|"([^"]*)"`)

// SplitWords splits what a user has typed at the spaces outside quotes. Nothing else in it has a meaning.
func SplitWords(typed string) ([]string, error) {
	var words []string
	for rest := strings.TrimSpace(typed); rest != ""; {
		word := typedWord.FindString(rest)
		if word == "" {
			return nil, errors.New("a quote is not closed")
		}
		words = append(words, quotedPart.ReplaceAllString(word, "$1$2"))
		rest = strings.TrimSpace(rest[len(word):])
	}
	return words, nil
}
