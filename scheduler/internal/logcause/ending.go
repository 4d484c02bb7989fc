package logcause

import (
	"slices"
	"strings"
)

// ending is how one output of a job ends.
type ending struct {
	lines   []line
	last    *hit  // the failure that it ends in, if any
	passed  *hit  // the last failure that the job went on after
	trouble *line // an error at its end that has no signature
	words   *line // the last that a program said for itself, below any failure
}

// sequel counts what a job wrote after some line.
type sequel struct{ work, details int }

func (s *sequel) add(r remark) {
	switch r {
	case work, trouble:
		s.work++
	case detail:
		s.details++
	case filler, epilogue:
	}
}

// outlives reports whether the job went on after the failure.
func (s sequel) outlives(failure *hit) bool {
	if failure.Role == complaint || failure.Role == aside {
		return s.work+s.details > failure.Trail
	}
	if failure.lines[0].isUncaught {
		return false // what follows was waiting in a buffer
	}
	const mostDetails = 80
	return s.work > failure.Trail || s.details > mostDetails+failure.Trail
}

// readEnding goes back from the last line, past what follows from a failure, to the failure itself.
func readEnding(log string) ending {
	lines := readLines(log)
	markHits(lines)
	e := ending{lines: lines}
	var after sequel
	top := e.firstHit()
	lastRun := e.lastRunStart(len(lines))
	for i := len(lines) - 1; i >= top; i-- {
		found := lines[i].hit
		switch {
		case found == nil || found.warns:
			e.note(&lines[i], &after)
		case e.trouble != nil || after.outlives(found) || i < lastRun:
			e.passed = found
			return e
		case found.isConsequence():
			e.noteConsequence(found)
			after = sequel{}
		default:
			e.noteFailure(found)
			return e
		}
	}
	return e
}

// firstHit is where going back can stop: at the first signature, or a screenful from the end if that is earlier.
func (e *ending) firstHit() int {
	const screenful = 25
	lastScreen := max(0, len(e.lines)-screenful)
	if first := slices.IndexFunc(e.lines[:lastScreen], func(l line) bool { return l.hit != nil }); first >= 0 {
		return first
	}
	return lastScreen
}

func (e *ending) note(l *line, after *sequel) {
	const linesAfterAnError = 3
	remark := l.remark()
	if e.words == nil && (remark == work || remark == trouble) {
		e.words = l
	}
	if remark == trouble && e.trouble == nil && after.work <= linesAfterAnError {
		e.trouble = l
	}
	after.add(remark)
	if remark == epilogue {
		*after = sequel{}
		e.words, e.trouble = nil, nil
	}
}

// noteConsequence keeps the one that says most.
func (e *ending) noteConsequence(found *hit) {
	if e.last == nil || found.precedence <= e.last.precedence {
		e.last = found
	}
}

func (e *ending) noteFailure(found *hit) {
	// No complaint of a script gets a program killed.
	isSlight := found.Role == aside || found.Role == complaint && e.last != nil && e.last.Role == fallout
	if e.last == nil || !isSlight {
		e.last = e.unwrapped(found)
	}
}

// unwrapped follows Python's "raise from" to an exception that says more. One that was merely being handled
// is no cause: the program had caught it.
func (e *ending) unwrapped(outer *hit) *hit {
	best := outer
	isChained := false
	for i := outer.at - 1; i >= 0; i-- {
		l := &e.lines[i]
		switch {
		case strings.HasPrefix(l.text, "The above exception was the direct cause"):
			isChained = true
		case isChained && l.hit != nil:
			isChained = false
			if l.hit.Role == fatal {
				best = l.hit
			}
		case !isChained && !l.isCode:
			return best
		}
	}
	return best
}

// castsDoubtOn reports whether the job may have ended with this output's last words, and not with the failure
// at the end of its other output.
func (e *ending) castsDoubtOn(failure *hit, isInStdout bool) bool {
	switch {
	case failure.Role == verdict || failure.isConsequence() || failure.InStdout:
		return false
	case failure.Role == aside:
		return len(e.lines) > 0
	case isInStdout:
		return e.words != nil
	}
	mayBeSurvived := failure.Role == complaint || failure.lines[0].endsTraceback
	return mayBeSurvived && e.trouble != nil
}

// weight orders the endings of a job's two outputs, between which there is no order in time.
func (e *ending) weight() int {
	order := []role{aside, relay, complaint, fallout, vague, fatal, verdict}
	if e.last == nil {
		return -1
	}
	return slices.Index(order, e.last.Role)
}
