package parse

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

// How far into the input a format must start. What is above it is a prompt, a banner or the text of a ticket.
const (
	usualPreamble = 2 << 10
	maxPreamble   = 256 << 10
)

// match is a format, and where in the input it starts.
type match struct {
	format saved.Format
	offset int
}

// recognise finds the format that starts first in the head of the input, or says why none does.
func recognise(head []byte) (match, error) {
	if bytes.Count(head, []byte("\r")) > 1 && !bytes.Contains(head, []byte("\n")) {
		return match{}, errors.New("its lines end in a carriage return alone; " +
			"save it again with Unix or Windows line ends")
	}
	// The patterns are slow over the whole head, and the first lines nearly always settle it.
	usual := head[:min(len(head), usualPreamble)]
	firstLines := usual[:bytes.LastIndexByte(usual, '\n')+1]
	for _, part := range [][]byte{firstLines, head} {
		if found, ok := firstMatch(part); ok {
			return found, nil
		}
	}
	return match{}, unrecognised(head)
}

// firstMatch prefers a pattern to a header on the same line, since a header is only judged likely.
func firstMatch(head []byte) (match, bool) {
	patterned, ok := firstPattern(head)
	above := head
	if ok {
		above = head[:patterned.offset]
	}
	if headed, ok := firstHeader(above); ok {
		return headed, true
	}
	return patterned, ok
}

type startPattern struct {
	format saved.Format
	start  *regexp.Regexp
}

var startPatterns = sync.OnceValue(func() []startPattern {
	var patterns []startPattern
	for _, format := range formats {
		if format.Start != "" {
			start := regexp.MustCompile(`(?im)^[ \t]*(?:` + format.Start + `)`)
			patterns = append(patterns, startPattern{format, start})
		}
	}
	return patterns
})

func firstPattern(head []byte) (first match, found bool) {
	for _, pattern := range startPatterns() {
		at := pattern.start.FindIndex(head)
		if at != nil && (!found || at[0] < first.offset) {
			first = match{pattern.format, at[0]}
			found = true
		}
	}
	return first, found
}

func firstHeader(head []byte) (match, bool) {
	offset := 0
	for raw := range bytes.Lines(head) {
		line := strings.TrimRight(string(raw), "\r\n")
		for _, format := range formats {
			if format.IsHeader != nil && !text.IsPrompt(line) && format.IsHeader(line) {
				return match{format, offset}, true
			}
		}
		offset += len(raw)
	}
	return match{}, false
}

const commonStates = `PD|R|CG|qw|RUNNING|PENDING|COMPLETED|FAILED|CANCELLED|TIMEOUT|idle|alloc|mix`

// tableRow matches a line with a number and then a state, which is neither JSON nor a line of an accounting log.
var tableRow = regexp.MustCompile(`(?m)^[^{";\n]*\d[^{";\n]*\b(` + commonStates + `)\b`)

// ErrUnrecognised is what the error Is for text that holds no format of any scheduler.
var ErrUnrecognised = errors.New("not scheduler output")

type unrecognisedError struct{ error }

func (unrecognisedError) Is(target error) bool { return target == ErrUnrecognised }

func unrecognised(head []byte) error {
	if len(bytes.TrimSpace(head)) == 0 {
		return errors.New("it is empty; the command may have failed, or printed nothing because it has no jobs")
	}
	return unrecognisedError{whyUnrecognised(head)}
}

func whyUnrecognised(head []byte) error {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	switch {
	case len(first) > maxPreamble/2:
		return errors.New("this is not scheduler output that hpcq reads: it starts with a line of over 128 KiB")
	case tableRow.Match(head):
		return errors.New("this looks like scheduler output without its header, " +
			"so its columns cannot be told apart; " +
			"save it again with the header: squeue, sinfo or sacct -P without --noheader, or qstat")
	}
	const advice = "save the output of squeue, sinfo, sacct, scontrol show job, qstat, qhost, qacct -j or pbsnodes -a"
	first = bytes.TrimSpace(first)
	return fmt.Errorf("this is not scheduler output that hpcq reads (it starts with %.60q); %s", first, advice)
}
