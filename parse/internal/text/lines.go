// Package text holds what the scheduler parsers share: bounded line and XML readers, and scalar values.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

// MaxLine is the most that hpcq reads as one line or field.
const MaxLine = 1 << 20

// ErrCutOff means that the input ends in the middle of a record.
var ErrCutOff = errors.New("the output is cut off in the middle of a record")

// ErrTooLong means that a line or field is longer than MaxLine.
var ErrTooLong error = &model.LimitError{What: "the output has a line or field of over 1 MiB"}

// NewScanner returns a scanner whose tokens may be as long as MaxLine.
func NewScanner(r io.Reader, split bufio.SplitFunc) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	size := 64 << 10
	if block, isHeld := r.(*strings.Reader); isHeld { // a message may have thousands of short ones
		size = min(size, block.Len()+1)
	}
	scanner.Buffer(make([]byte, size), MaxLine+2)
	scanner.Split(split)
	return scanner
}

// ScanError is the scanner's error in hpcq's terms.
func ScanError(scanner *bufio.Scanner) error {
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return ErrTooLong
	}
	return scanner.Err()
}

// Lines reads lines without their LF or CRLF.
type Lines struct {
	scanner *bufio.Scanner
	Text    string
	// Unterminated is set on a last line with no newline, which may have been cut short.
	Unterminated bool
	again        bool // Next is to give the current line once more
}

// NewLines starts reading r.
func NewLines(r io.Reader) *Lines {
	lines := &Lines{}
	lines.scanner = NewScanner(r, func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if advance > 0 {
			lines.Unterminated = data[advance-1] != '\n'
		}
		return advance, bytes.TrimRight(line, "\r"), err
	})
	return lines
}

// Next moves to the next line and reports whether there is one.
func (l *Lines) Next() bool {
	if l.again {
		l.again = false
		return true
	}
	more := l.scanner.Scan()
	l.Text = l.scanner.Text()
	if IsPrompt(l.Text) {
		l.Unterminated = false
	}
	return more
}

// NextContent is Next, passing over blank lines and shell prompts.
func (l *Lines) NextContent() bool {
	for l.Next() {
		if !Blank(l.Text) && !IsPrompt(l.Text) {
			return true
		}
	}
	return false
}

// TakeRuler returns the next line if it is a ruler, and otherwise leaves it to be read.
func (l *Lines) TakeRuler() string {
	if l.NextContent() && !IsRuler(l.Text) {
		l.again = true
		return ""
	}
	return l.Text
}

// Err is the error that ended the reading, if any.
func (l *Lines) Err() error { return ScanError(l.scanner) }

// Reject counts the current line as unreadable. If the input stops within it, that is an error.
func (l *Lines) Reject(out *model.Listing) error {
	if l.Unterminated {
		return ErrCutOff
	}
	return out.Skip(Collapsed(l.Text))
}

// Blank reports whether the line holds only white space.
func Blank(line string) bool { return strings.TrimSpace(line) == "" }

// Indent is the number of spaces that the line starts with.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// HasPrefixFold is strings.HasPrefix in any letter case.
func HasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

const (
	codeFence      = "```"
	promptEnv      = `\([^)]*\) ?`                 // "(base) "
	bracketedLogin = `\[[^\]]*@[^\]]*\] ?`         // "[alice@login1 ~]"
	bareLogin      = `[\w.-]+@[\w.-]+([: ]\S* ?)?` // "alice@login1:~"
	shellVersion   = `-?[a-z]*sh-[\d.]+`           // "-bash-4.2"
	shellPrompt    = `(` + promptEnv + `)?(` + bracketedLogin + `|` + bareLogin + `|` + shellVersion + `)?[$#%>]( |$)`
)

var prompt = lazy.Compile(`^(` + codeFence + `|` + shellPrompt + `)`)

// IsPrompt reports whether the line is a shell prompt or a code fence, as left around pasted output.
func IsPrompt(line string) bool {
	// Nearly every line is ruled out before the pattern is tried.
	if line == "" || line[0] == ' ' || IsDigit(line[0]) {
		return false
	}
	return strings.ContainsAny(line, "$#%>`") && prompt.MatchString(line)
}
