package logcause

import (
	"slices"
	"strings"
)

// failedStep is what failed above a failure for want of input. A script without set -e goes on after a step
// has died, and then misses that step's output.
type failedStep struct {
	failure *hit
	isCause bool  // otherwise it only may be
	trouble *line // in place of failure: an error with no signature, right above
}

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
			return failedStep{failure: found, isCause: !between.outlives(found) && e.leftNoInput(found, last)}
		}
	}
	return failedStep{}
}

// lacksInput reports whether it is what a step says when the step before it wrote nothing, or too little.
func (h *hit) lacksInput() bool { return h.Topic == ofAFile || h.Topic == ofDamage }

func (h *hit) mayEndAStep() bool { return h.isDeath() || h.Topic == ofACommand || h.Topic == ofACrash }

var collectsResults = anyOf(`^(?:cp|mv|scp|rsync|tar|gzip): `)

// leftNoInput reports whether a failure explains the lack of input right below it.
func (e *ending) leftNoInput(step, last *hit) bool {
	switch {
	case !step.isDeath():
		return collectsResults(&last.lines[0])
	case e.wasCaught(step):
		return false
	case last.isDeath():
		return step.Topic == ofACrash // one program may have printed any other error, and gone on
	}
	return true
}

// wasCaught reports whether the failure ends a Python traceback that does not reach up to the main script.
func (e *ending) wasCaught(failure *hit) bool {
	if !failure.lines[0].endsTraceback || failure.lines[0].isUncaught {
		return false
	}
	outermost := ""
	for _, l := range slices.Backward(e.lines[:failure.at]) {
		if !l.isCode {
			break
		}
		if strings.HasPrefix(l.text, `File "`) {
			outermost = l.text
		}
	}
	return strings.Contains(outermost, ", in ") && !strings.HasSuffix(outermost, ", in <module>")
}
