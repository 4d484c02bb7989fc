package listing

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
)

// SafeLog keeps a log's text, line ends, tabs, carriage returns and colours, and drops every other escape and control.
func SafeLog(text string) string {
	var safe strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(text, "\ufffd")) {
		// Each line starts afresh, so that an escape that is never closed cannot swallow the rest.
		for rest := strings.TrimSuffix(line, "\n"); rest != ""; {
			piece, width, n, _ := ansi.DecodeSequence(rest, ansi.NormalState, nil)
			rest = rest[max(1, n):]
			if parameters, isCSI := strings.CutPrefix(piece, "\x1b["); width > 0 {
				safe.WriteString(model.Printable(piece))
			} else if piece == "\r" || piece == "\t" || isCSI && strings.TrimLeft(parameters, "0123456789;:") == "m" {
				safe.WriteString(piece)
			}
		}
		if strings.HasSuffix(line, "\n") {
			safe.WriteByte('\n')
		}
	}
	return safe.String()
}

// LogLines is what a terminal would be left showing: of a progress bar, only its last state.
func LogLines(text string, width int) []string {
	var lines []string
	for line := range strings.Lines(SafeLog(text)) {
		line = strings.TrimRight(line, "\r\n")
		var expanded strings.Builder
		column := 0
		for i, part := range strings.Split(line[strings.LastIndexByte(line, '\r')+1:], "\t") {
			if i > 0 {
				part = strings.Repeat(" ", 8-column%8) + part
			}
			column += ansi.StringWidth(part)
			expanded.WriteString(part)
		}
		for piece := range strings.SplitSeq(ansi.Hardwrap(expanded.String(), max(width, 10), true), "\n") {
			if strings.Contains(piece, "\x1b") {
				piece += ansi.ResetStyle
			}
			lines = append(lines, piece)
		}
	}
	return lines
}
