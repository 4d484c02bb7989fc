package diagnose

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

// quoteLog quotes the end of the error output. Where a line gives away the cause, it quotes that too, and advises.
func (r *report) quoteLog() {
	lines := visibleLines(r.Stderr)
	tailStart := max(0, len(lines)-quotedLines)
	r.Log = lines[tailStart:]
	guess, at := guessCause(lines)
	if guess == "" {
		return
	}
	if at < tailStart {
		r.Log = append([]string{lines[at]}, lines[tailStart+1:]...)
	}
	r.adviseOnCluster("It looks as if %s.", guess)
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

// guessCause finds the first signature that any line has, and the last line that has it. guess is empty for none.
func guessCause(lines []string) (guess string, at int) {
	for _, known := range signatures() {
		for i, line := range slices.Backward(lines) {
			if match := known.pattern.FindStringSubmatchIndex(line); match != nil {
				return string(known.pattern.ExpandString(nil, known.guess, line, match)), i
			}
		}
	}
	return "", 0
}
