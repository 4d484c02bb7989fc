package logcause

import (
	"path"
	"slices"
	"strings"

	"hpcq/internal/pick"
)

// failedStep is what failed above a failure for want of input. A script without set -e goes on after a step
// has died, and then misses that step's output.
type failedStep struct {
	failure *hit
	blame   blame
	trouble *line // in place of failure: an error with no signature, right above
}

// blame is how far the log shows a failed step to be the cause of a later lack of input.
type blame uint8

const (
	isSuspect blame = iota // the lack is the cause, though the step may have led to it
	isEither               // the log cannot tell, so the cause names both
	isCause
)

func (e *ending) failedStep() failedStep {
	last := e.last
	if !last.lacksInput() {
		return failedStep{}
	}
	var between sequel
	runStart := e.lastRunStart(last.at)
	for i := last.at - 1; i >= runStart; i-- {
		l := &e.lines[i]
		found := l.hit
		switch {
		case strings.HasPrefix(l.text, "During handling of the above"), found != nil && found.Role == verdict:
			return failedStep{}
		case found == nil || found.warns:
			remark := l.remark()
			if remark == trouble && between.work == 0 && collectsResults(&last.lines[0]) {
				return failedStep{trouble: l}
			}
			between.add(remark)
		case found.mayEndAStep() && found.cause() != last.cause():
			return failedStep{failure: found, blame: e.blameOf(found, last, between)}
		}
	}
	return failedStep{}
}

// lacksInput reports whether it is what a step says when the step before it wrote nothing, or too little.
func (h *hit) lacksInput() bool { return h.Topic == ofAFile || h.Topic == ofDamage }

func (h *hit) mayEndAStep() bool { return h.isDeath() || h.Topic == ofACommand || h.Topic == ofACrash }

var collectsResults = anyOf(`^(?:cp|mv|scp|rsync|tar|gzip): `)

var (
	saysItWasCaught = anyOf(`(?i)fall(?:ing)? ?back|ignor|continu|carry(?:ing)? on|going on|instead|^using\b`)
	// One report may tell of several exceptions, which are then no steps of a script.
	joinsExceptions = anyOf(`^(?:Caused by: |Original Traceback|The above exception was|\w*ExceptionGroup: )`)
)

// blameOf weighs a failure against the lack of input below it.
func (e *ending) blameOf(step, last *hit, between sequel) blame {
	const linesOfABanner = 3 // with which a script announces its next step
	isRightAbove := !between.outlives(step)
	switch {
	case !step.isDeath():
		return pick.If(isRightAbove && collectsResults(&last.lines[0]), isCause, isSuspect)
	case e.wasCaught(step, last), anyLine(e.lines[step.at:last.at+1], joinsExceptions):
		return isSuspect
	case e.namesFileOf(step, last):
		return isCause
	case !isRightAbove:
		return pick.If(between.work <= linesOfABanner && between.details == 0, isEither, isSuspect)
	case step.lines[0].endsTraceback:
		// Python prints the same whether a script dies, or catches the exception at its top level and prints it.
		return pick.If(step.lines[0].isUncaught, isCause, isEither)
	case last.isDeath() && step.Topic != ofACrash:
		return isEither // one program may have printed the error, and gone on
	}
	return isCause
}

// wasCaught reports whether the failure ends a Python traceback, after which the program is seen to go on.
func (e *ending) wasCaught(failure, last *hit) bool {
	if !failure.lines[0].endsTraceback || failure.lines[0].isUncaught {
		return false
	}
	script, function := e.outermostFrame(failure)
	laterScript, _ := e.outermostFrame(last)
	missesMainScript := function != "" && function != "<module>"
	isSameScript := script != "" && script == laterScript && !strings.HasPrefix(script, "<")
	saysSo := anyLine(e.lines[failure.at+1:last.at], func(l *line) bool { return !l.isCode && saysItWasCaught(l) })
	return missesMainScript || isSameScript || saysSo
}

func anyLine(lines []line, is func(*line) bool) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return is(&l) })
}

// tracebackOf is empty for a failure that does not end one.
func (e *ending) tracebackOf(failure *hit) []line {
	start := failure.at
	for failure.lines[0].endsTraceback && start > 0 && e.lines[start-1].isCode {
		start--
	}
	return e.lines[start:failure.at]
}

func (e *ending) outermostFrame(failure *hit) (file, function string) {
	for _, l := range e.tracebackOf(failure) {
		if frame, isFrame := strings.CutPrefix(l.text, `File "`); isFrame {
			file, frame, _ = strings.Cut(frame, `"`)
			_, function, _ = strings.Cut(frame, ", in ")
			return file, function
		}
	}
	return "", ""
}

// namesFileOf reports whether the code in a step's traceback has the name of the file that is missed later.
func (e *ending) namesFileOf(step, last *hit) bool {
	if last.Topic != ofAFile || len(last.names) == 0 {
		return false
	}
	isDelimiter := func(r rune) bool { return strings.ContainsRune(`'"/`, r) }
	return slices.ContainsFunc(e.tracebackOf(step), func(l line) bool {
		return slices.Contains(strings.FieldsFunc(l.text, isDelimiter), path.Base(last.names[0]))
	})
}
