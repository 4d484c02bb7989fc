package message

import (
	"slices"
	"strings"

	"hpcq/parse/internal/text"
)

const (
	// lookahead is how much of the message a Finder is shown at least. A longer block is streamed.
	lookahead = 256 << 10
	// lineWeight is added to a line's length, so that a window of blank lines is bounded too.
	lineWeight = 16
)

// window holds the next lines of the message, in the two forms that a Finder may be shown.
type window struct {
	source          *source
	lines           []line
	literals, texts []string
	at              int // the current line
	ahead           int // the weight of the lines from it on
	isAll           bool
	// literalEnd and textEnd are where the current passage of each form stops, once that has been looked for.
	literalEnd, textEnd int
	dedented            map[string]dedented

	kept    strings.Builder
	mayKeep int
}

// fill reports whether there is a current line. It makes earlier passages and indexes stale.
func (w *window) fill() bool {
	if w.ahead < lookahead && !w.isAll {
		w.lines = slices.Delete(w.lines, 0, w.at)
		w.literals = slices.Delete(w.literals, 0, w.at)
		w.texts = slices.Delete(w.texts, 0, w.at)
		w.at, w.literalEnd, w.textEnd, w.dedented = 0, 0, 0, nil
		for w.ahead < 2*lookahead && !w.isAll {
			w.readLine()
		}
	}
	return w.at < len(w.lines)
}

func (w *window) readLine() {
	next, ok := w.source.next()
	if !ok {
		w.isAll = true
		return
	}
	w.lines = append(w.lines, next)
	w.literals = append(w.literals, next.literal)
	w.texts = append(w.texts, next.text)
	w.ahead += len(next.literal) + lineWeight
	w.keep(&next)
}

func (w *window) keep(l *line) {
	w.mayKeep -= len(l.text) + 1
	if w.mayKeep < 0 {
		w.kept.Reset()
		return
	}
	switch l.role {
	case prompt:
		w.kept.WriteString("$ ")
	case markup:
		w.kept.WriteString("```")
	case content:
	}
	w.kept.WriteString(l.text)
	if !l.goesOn && !l.unterminated {
		w.kept.WriteByte('\n')
	}
}

func (w *window) current() *line { return &w.lines[w.at] }

func (w *window) advance(lines int) {
	for _, passed := range w.literals[w.at : w.at+lines] {
		w.ahead -= len(passed) + lineWeight
	}
	w.at += lines
}

// passage is the lines from the current one to the next prompt, fence or change of quoting.
// That of a plain line goes on, as they came, into lines that only look quoted or fenced: they may be a job's text.
func (w *window) passage(isLiteral bool) []string {
	if isLiteral {
		if w.literalEnd <= w.at {
			w.literalEnd = w.endOf(w.continuesLiteral)
		}
		return w.literals[w.at:w.literalEnd:w.literalEnd]
	}
	if w.textEnd <= w.at {
		w.textEnd = w.endOf(w.continuesText)
	}
	return w.texts[w.at:w.textEnd:w.textEnd]
}

func (w *window) endOf(continues func(int) bool) int {
	end := w.at + 1
	for end < len(w.lines) && w.lines[end].role == content && continues(end) {
		end++
	}
	return end
}

func (w *window) continuesLiteral(i int) bool {
	return w.lines[i].isPlain() || !text.Blank(w.literals[i-1])
}

func (w *window) continuesText(i int) bool {
	first, next := w.current(), &w.lines[i]
	if next.stretch != first.stretch {
		return false
	}
	if next.depth == first.depth || text.Blank(next.text) {
		return true
	}
	// A mail program that wraps a quoted line often leaves the marks off its second half.
	isBetween := i+1 < len(w.lines) && w.lines[i+1].depth == first.depth && !text.Blank(w.texts[i-1])
	return next.depth < first.depth && isBetween
}

// dedented is a run of lines that share a margin, without it.
type dedented struct {
	from  int
	lines []string
}

// withoutMargin is the start of the current passage for as long as its lines have the margin.
func (w *window) withoutMargin(passage []string, margin string) []string {
	known, ok := w.dedented[margin]
	if ok && w.at < known.from+len(known.lines) {
		rest := known.lines[w.at-known.from:]
		return rest[:min(len(rest), len(passage))]
	}
	var lines []string
	for _, whole := range passage {
		rest, hasMargin := strings.CutPrefix(whole, margin)
		if !hasMargin && !text.Blank(whole) {
			break
		}
		lines = append(lines, rest)
	}
	if w.dedented == nil {
		w.dedented = map[string]dedented{}
	}
	w.dedented[margin] = dedented{w.at, slices.Clip(lines)}
	return slices.Clip(lines)
}

// marginOf is the white space that starts the line. It is empty if that is too wide to be a margin.
func marginOf(line string) string {
	const widest = 32
	width := len(line) - len(strings.TrimLeft(line, " \t"))
	if width > widest {
		return ""
	}
	return line[:width]
}
