package logcause

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// longestLine bounds the work on a line. A message that matters is shorter.
const longestLine = 2000

// line is a line of a log that is not blank.
type line struct {
	shown    string // as a terminal would leave it
	text     string // without its indent, or the label of its rank
	lower    string // text in lower case
	indented bool

	isCode        bool // a traceback or set -x quotes it, so it is no message
	isIgnored     bool // an exception that Python says it ignored
	isBoxed       bool // between the rules that Open MPI draws around a message
	endsTraceback bool
	isUncaught    bool // it ends a traceback that starts in Python itself, so no program printed it
	hit           *hit
}

// A carriage return before a colon or a quote is part of a name in a message, and redraws nothing.
var returnsInNames = strings.NewReplacer("\r:", "^M:", "\r'", "^M'")

// rankLabel is what srun, mpirun, PyTorch or a group of exceptions puts before a line.
var rankLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?: *\d+: |\[(?:rank|default)\d+\]: ?|\[[\w@,.-]+\]<std(?:err|out)>: ?| +[|+] )+`)
})

func readLines(log string) []line {
	lines := make([]line, 0, strings.Count(log, "\n")+1)
	for raw := range strings.Lines(log) {
		if l, ok := readLine(raw); ok {
			lines = append(lines, l)
		}
	}
	markCode(lines)
	markBoxes(lines)
	return lines
}

// readLine reports whether the line is more than blank.
func readLine(raw string) (line, bool) {
	shown := visible(raw)
	unlabelled := shown[len(rankLabel().FindString(shown)):]
	text := strings.TrimLeft(unlabelled, " \t")
	indented := len(text) < len(unlabelled)
	return line{shown: shown, text: text, lower: strings.ToLower(text), indented: indented}, text != ""
}

func visible(raw string) string {
	if strings.Contains(raw, "\x1b") {
		raw = ansi.Strip(raw)
	}
	raw = strings.Trim(strings.TrimRight(raw, " \t\r\n"), "\x00")
	if strings.Contains(raw, "\r") {
		raw = returnsInNames.Replace(raw)
		raw = raw[strings.LastIndexByte(raw, '\r')+1:]
	}
	return strings.ToValidUTF8(raw[:min(len(raw), longestLine)], "\uFFFD")
}

// markCode finds the lines that quote a program, and the exception that each Python traceback ends in.
func markCode(lines []line) {
	var inTraceback, isIgnored, isUncaught, followsWarning bool
	for i := range lines {
		l := &lines[i]
		switch {
		case strings.HasPrefix(l.text, "Exception ignored "), strings.HasPrefix(l.text, "Error in atexit."):
			l.isCode = true
			isIgnored = true
		case strings.HasSuffix(l.text, "Traceback (most recent call last):"), strings.HasPrefix(l.text, `File "`):
			l.isCode = true
			inTraceback = true
			isUncaught = isUncaught || strings.HasSuffix(l.text, "in _run_module_as_main")
		case l.indented && (inTraceback || followsWarning), isTraced(l.text), isPerlFrame(l.text):
			l.isCode = true
		default:
			l.endsTraceback = inTraceback
			l.isIgnored = isIgnored
			l.isUncaught = isUncaught
			inTraceback, isIgnored, isUncaught = false, false, false
		}
		followsWarning = strings.Contains(l.text, "Warning: ") && strings.Contains(l.text, ".py:")
	}
}

// isTraced reports whether set -x, or R's echo, printed the line.
func isTraced(text string) bool {
	return strings.HasPrefix(text, "+ ") || strings.HasPrefix(text, "++ ") || strings.HasPrefix(text, "> ")
}

// isPerlFrame reports whether the line only says what Perl was loading when it met the error above.
func isPerlFrame(text string) bool {
	return strings.HasPrefix(text, "BEGIN failed--") || strings.HasPrefix(text, "Compilation failed in require")
}

// markBoxes pairs the rules from the end, since the start of the log may be cut off.
func markBoxes(lines []line) {
	const tallestBox = 40
	rule := strings.Repeat("-", 74)
	bottom := -1
	for i := range slices.Backward(lines) {
		if lines[i].text != rule {
			continue
		}
		if bottom < 0 || bottom-i > tallestBox {
			bottom = i
			continue
		}
		for inside := i; inside <= bottom; inside++ {
			lines[inside].isBoxed = true
		}
		bottom = -1
	}
}
