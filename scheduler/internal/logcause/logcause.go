// Package logcause finds why a job failed in the end of its output. It does no I/O.
package logcause

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	quotedLines = 3
	quotedWidth = 300
)

// Finding is what a log gives as the cause of a failure.
type Finding struct {
	// Cause is a few words that are the same for runs that failed alike: "no module named x", "no file y".
	Cause string
	// Lines are those to quote. They are the log's own text, and have yet to be made printable.
	Lines []string

	advice string
}

// Flags are the words of one scheduler for what a next step may ask for. Those left empty are left out.
type Flags struct {
	MoreMemory string // "--mem=8G"
}

// Advice says what seems to have happened, and the next step.
func (f Finding) Advice(Flags) string { return "It looks as if " + f.advice + "." }

// Find reads the ends of a failed job's two outputs, either of which may be empty. Where it knows no cause,
// the finding has only Lines, which are the last ones.
func Find(stderr, stdout string) (Finding, bool) {
	lines := append(visibleLines(stdout), visibleLines(stderr)...)
	tailStart := max(0, len(lines)-quotedLines)
	found := Finding{Lines: lines[tailStart:]}
	for _, known := range signatures() {
		for i, line := range slices.Backward(lines) {
			match := known.pattern.FindStringSubmatchIndex(line)
			if match == nil {
				continue
			}
			found.Cause = string(known.pattern.ExpandString(nil, known.cause, line, match))
			found.advice = string(known.pattern.ExpandString(nil, known.guess, line, match))
			if i < tailStart {
				found.Lines = append([]string{line}, lines[tailStart+1:]...)
			}
			return found, true
		}
	}
	return found, false
}

// visibleLines is the lines of a log that are not blank, as a terminal would leave them.
func visibleLines(log string) []string {
	var lines []string
	for line := range strings.Lines(log) {
		line = strings.TrimRight(ansi.Strip(line), " \t\r\n")
		lastRedraw := line[strings.LastIndexByte(line, '\r')+1:]
		if lastRedraw != "" {
			lines = append(lines, fmt.Sprintf("%.*s", quotedWidth, lastRedraw))
		}
	}
	return lines
}
