package parse

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hpcq/internal/lazy"
	"hpcq/parse/gridengine"
	"hpcq/parse/internal/jobscript"
	"hpcq/parse/internal/refusal"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/pbs"
	"hpcq/parse/slurm"
)

// headSize is how much of the input is looked at to say why none of it is output.
const headSize = 256 << 10

// finders has a line for each parser. Of two that take a line, the earlier wins.
var finders = sync.OnceValue(func() []saved.Finder {
	ofOutput := slices.Concat(
		[]saved.Finder{{Find: findMarkdownTable}, refusal.Finder()},
		slurm.Finders(),
		gridengine.Finders(),
		pbs.Finders(),
	)
	return append([]saved.Finder{jobscript.Finder(ofOutput)}, ofOutput...)
})

const commonStates = `PD|R|CG|qw|RUNNING|PENDING|COMPLETED|FAILED|CANCELLED|TIMEOUT|idle|alloc|mix`

// numberThenState matches neither JSON nor a line of an accounting log.
var numberThenState = lazy.Compile(`^[^{";]*\d[^{";]*\b(` + commonStates + `)\b`)

// sentenceWord is one that a row seldom has, and a sentence about a job seldom lacks.
var sentenceWord = lazy.Compile(`(?i) (is|are|was|has|have|been|the|my|and|to|in|for) `)

func looksLikeRows(head []byte) bool {
	var rows, sentences int
	for line := range strings.Lines(string(head)) {
		switch {
		case sentenceWord.MatchString(line) || text.ReadsAsProse(line):
			sentences++
		case numberThenState.MatchString(line):
			rows++
		}
	}
	return rows > sentences
}

// ErrUnrecognised is what the error Is for text that holds no format of any scheduler.
var ErrUnrecognised = errors.New("not scheduler output")

type unrecognisedError struct{ error }

func (unrecognisedError) Is(target error) bool { return target == ErrUnrecognised }

var errLoneReturns = errors.New("its lines end in a carriage return alone; " +
	"save it again with Unix or Windows line ends")

func unrecognised(head []byte) error {
	if len(bytes.TrimSpace(head)) == 0 {
		return errors.New("it is empty; the command may have failed, or printed nothing because it has no jobs")
	}
	if quoted := explainQuoted(string(head)); quoted != "" && !looksLikeRows(head) {
		return quotedError(quoted)
	}
	return unrecognisedError{whyUnrecognised(head)}
}

func whyUnrecognised(head []byte) error {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	switch {
	case len(first) > headSize/2:
		return errors.New("this is not scheduler output that hpcq reads: it starts with a line of over 128 KiB")
	case looksLikeRows(head):
		return errors.New("this looks like scheduler output without its header, " +
			"so its columns cannot be told apart; " +
			"save it again with the header: squeue, sinfo or sacct -P without --noheader, or qstat")
	}
	const advice = "run, or ask the sender for, one of: scontrol show job ID or squeue (Slurm), " +
		"qstat -j ID (Grid Engine), qstat -f ID (PBS)"
	first = bytes.TrimSpace(first)
	return fmt.Errorf("this is not scheduler output that hpcq reads (it starts with %.60q); %s", first, advice)
}
