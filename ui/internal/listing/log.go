package listing

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
)

const (
	tabWidth    = 8
	minLogWidth = 10
)

// SafeLog keeps a log's text, line ends, tabs, carriage returns and colours, and drops every other escape and control.
func SafeLog(text string) string {
	var safe strings.Builder
	// Each line starts afresh, so that an escape that is never closed cannot swallow the rest.
	for line := range strings.Lines(strings.ToValidUTF8(text, "\ufffd")) {
		rest, hasEnd := strings.CutSuffix(line, "\n")
		for rest != "" {
			piece, width, size, _ := ansi.DecodeSequence(rest, ansi.NormalState, nil)
			rest = rest[max(1, size):]
			if width > 0 {
				safe.WriteString(model.Printable(piece))
			} else if piece == "\r" || piece == "\t" || isStyle(piece) {
				safe.WriteString(piece)
			}
		}
		if hasEnd {
			safe.WriteByte('\n')
		}
	}
	return safe.String()
}

// isStyle reports whether an escape does no more than set colours and the like.
func isStyle(escape string) bool {
	parameters, isCSI := strings.CutPrefix(escape, "\x1b[")
	return isCSI && strings.TrimLeft(parameters, "0123456789;:") == "m"
}

// LogLines is what a terminal would be left showing: of a progress bar, only its last state.
func LogLines(text string, width int) []string {
	var lines []string
	for line := range strings.Lines(SafeLog(text)) {
		line = strings.TrimRight(line, "\r\n")
		lastState := line[strings.LastIndexByte(line, '\r')+1:]
		wrapped := ansi.Hardwrap(expandTabs(lastState), max(width, minLogWidth), true)
		for piece := range strings.SplitSeq(wrapped, "\n") {
			if strings.Contains(piece, "\x1b") {
				piece += ansi.ResetStyle
			}
			lines = append(lines, piece)
		}
	}
	return lines
}

func expandTabs(line string) string {
	var expanded strings.Builder
	column := 0
	for i, part := range strings.Split(line, "\t") {
		if i > 0 {
			part = strings.Repeat(" ", tabWidth-column%tabWidth) + part
		}
		column += ansi.StringWidth(part)
		expanded.WriteString(part)
	}
	return expanded.String()
}
