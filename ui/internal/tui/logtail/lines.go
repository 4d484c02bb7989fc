package logtail

import (
	"slices"
	"strings"
	"unicode/utf8"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

const (
	maxLines      = 200  // more than the tallest terminal shows
	maxLineLength = 1024 // in bytes; of a longer line the end is kept

	binaryMark = "… binary data"
)

// lines is the end of a log, as a terminal would be left showing it. Its size is bounded, whatever is added.
type lines struct {
	closed []string
	open   string // the last, which has no end yet

	wrapped       []string
	width, height int // that it was wrapped for; zero once it is out of date
}

func (l *lines) isEmpty() bool { return len(l.closed) == 0 && l.open == "" }

// add takes the text that follows on from the last.
func (l *lines) add(text string) {
	if text == "" {
		return
	}
	pieces := strings.Split(l.open+text, "\n")
	last := len(pieces) - 1
	for _, line := range pieces[max(0, last-maxLines):last] {
		l.close(l.readable(lastState(line)))
	}
	l.open = lastState(pieces[last])
	l.width = 0
}

// addAfterGap takes text that starts some bytes after the last, and so most likely within a line.
func (l *lines) addAfterGap(skipped model.Bytes, text string) {
	if l.open != "" {
		l.add("\n")
	}
	l.close("… passing over " + skipped.String())
	brokenLine := strings.IndexAny(strings.TrimRight(text, "\r\n"), "\r\n") + 1
	l.add(strings.TrimPrefix(text[brokenLine:], "\n"))
}

func (l *lines) endsInBinary() bool {
	return len(l.closed) > 0 && l.closed[len(l.closed)-1] == binaryMark
}

func (l *lines) close(line string) {
	if line != binaryMark || !l.endsInBinary() {
		l.closed = append(l.closed[max(0, len(l.closed)+1-maxLines):], line)
	}
}

// lastState drops what a carriage return has written over. One at the end is kept, for the text that may follow it.
// The result is a copy, so that it does not keep all that was read with it in memory.
func lastState(line string) string {
	text := strings.TrimRight(line, "\r")
	ending := line[len(text):min(len(line), len(text)+1)]
	// A file that is emptied under its writer starts with a run of NULs.
	text = strings.TrimLeft(text[strings.LastIndexByte(text, '\r')+1:], "\x00")
	if len(text) > maxLineLength {
		text = "…" + strings.TrimLeftFunc(text[len(text)-maxLineLength:], isBroken)
	}
	return strings.Clone(text + ending)
}

func isBroken(r rune) bool { return r == utf8.RuneError }

// readable puts a mark for a line that is not text. Text in another encoding has no controls, and is left.
func (l *lines) readable(line string) string {
	var controls, broken int
	for _, r := range line {
		switch {
		case r < ' ' && !strings.ContainsRune("\a\b\t\f\r\x1b", r):
			controls++
		case isBroken(r):
			broken++
		}
	}
	isMostlyOdd := controls > 0 && 4*(controls+broken) > len(line)
	if isMostlyOdd || l.endsInBinary() && controls+broken > 0 {
		return binaryMark
	}
	return line
}

// last gives the lines that fill a box from its bottom. It wraps only those, and only when something has changed.
func (l *lines) last(width, height int) []string {
	if width == l.width && height == l.height {
		return l.wrapped
	}
	var shown []string
	if l.open != "" {
		shown = listing.LogLines(l.readable(l.open), width)
	}
	for _, line := range slices.Backward(l.closed) {
		if len(shown) >= height {
			break
		}
		shown = append(listing.LogLines(line+"\n", width), shown...)
	}
	l.wrapped = shown[max(0, len(shown)-height):]
	l.width, l.height = width, height
	return l.wrapped
}
