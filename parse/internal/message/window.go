package message

import (
	"slices"
	"strings"

	"hpcq/parse/internal/text"
)

const (
	usualLookahead = 256 << 10
	// lineWeight is added to a line's length, so that a window of blank lines is bounded too.
	lineWeight = 16
)

// window holds the next lines of the message, in the two forms that a Finder may be shown.
type window struct {
	source          *source
	lookahead       int
	lines           []line
	literals, texts []string
	at              int // the current line
	ahead           int // the weight of the lines from it on
	isAll           bool
	// literalEnd and textEnd are where the current passage of each form stops, once that has been looked for.
	literalEnd, textEnd int
	dedented            map[indentation]dedented

	kept    strings.Builder
	mayKeep int
}

// fill reports whether there is a current line. It makes earlier passages and indexes stale.
func (w *window) fill() bool {
	if w.ahead < w.lookahead && !w.isAll {
		passed := max(0, w.at-1) // the line above says whether this one continues it
		w.lines = slices.Delete(w.lines, 0, passed)
		w.literals = slices.Delete(w.literals, 0, passed)
		w.texts = slices.Delete(w.texts, 0, passed)
		w.at -= passed
		w.literalEnd, w.textEnd, w.dedented = 0, 0, nil
		for w.ahead < 2*w.lookahead && !w.isAll {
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
	w.ahead -= w.weightOf(lines)
	w.at += lines
}

// weightOf weighs so many lines from the current one on.
func (w *window) weightOf(lines int) int {
	weight := 0
	for i := range lines {
		weight += len(w.lines[w.at+i].literal) + lineWeight
	}
	return weight
}

// passage is the lines from the current one to the next prompt, fence or change of quoting.
// That of a plain line goes on, as they came, into lines that only look quoted or fenced: they may be a job's text.
func (w *window) passage() []string {
	if end := w.endOfLazyQuote(); end > 0 {
		return w.texts[w.at:end:end]
	}
	forms, end := w.texts, &w.textEnd
	if w.current().isPlain() {
		forms, end = w.literals, &w.literalEnd
	}
	if *end <= w.at {
		*end = w.at + 1
		for *end < len(w.lines) && w.continues(w.current(), *end) {
			*end++
		}
	}
	return forms[w.at:*end:*end]
}

// endOfLazyQuote is the line after a paragraph of which only the first, the current one, has the mark of a quotation,
// as Markdown allows. It is 0 if there is none. A quoted row is left apart: the one below may show its job later.
func (w *window) endOfLazyQuote() int {
	first := w.current()
	followsQuote := w.at > 0 && w.lines[w.at-1].depth > 0
	if first.depth != 1 || first.isMarkedUp || followsQuote || text.StartsWithDigit(first.text) {
		return 0
	}
	end := w.at + 1
	for end < len(w.lines) && w.lines[end].role == content && w.lines[end].isPlain() && !text.Blank(w.texts[end]) {
		end++
	}
	isQuotedBelow := end < len(w.lines) && w.lines[end].depth > 0
	if end == w.at+1 || isQuotedBelow {
		return 0
	}
	return end
}

// continues reports whether a line is of the same passage as those between it and the first.
func (w *window) continues(first *line, i int) bool {
	next := &w.lines[i]
	followsText := i > 0 && !text.Blank(w.texts[i-1])
	switch {
	case next.role != content:
		return false
	case first.isPlain():
		return next.isPlain() || i > 0 && !text.Blank(w.literals[i-1])
	case next.stretch != first.stretch:
		return false
	case next.depth == first.depth || text.Blank(next.text) && next.depth < first.depth:
		return true
	}
	// A mail program that wraps a quoted line often leaves the marks off its second half.
	isBetween := followsText && i+1 < len(w.lines) && w.lines[i+1].depth == first.depth
	return next.depth < first.depth && isBetween
}

// indentation is a margin, in the literal lines or in the others.
type indentation struct {
	margin    string
	isLiteral bool
}

// dedented is a run of lines that share a margin, without it.
type dedented struct {
	from  int
	lines []string
}

// withoutMargin is the start of the current passage for as long as its lines have the margin.
func (w *window) withoutMargin(passage []string, margin string) []string {
	key := indentation{margin, w.current().isPlain()}
	known, ok := w.dedented[key]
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
		w.dedented = map[indentation]dedented{}
	}
	w.dedented[key] = dedented{w.at, slices.Clip(lines)}
	return slices.Clip(lines)
}
