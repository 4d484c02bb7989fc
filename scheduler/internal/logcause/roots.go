package logcause

import (
	"slices"
	"strings"
	"unicode"
)

// earlier is the failures of the last run that come before a line, the latest first.
// It stops at one that a program died of, which may as well be from another run.
func (e *ending) earlier(before int, last *hit) []*hit {
	var hits []*hit
	for _, l := range slices.Backward(e.lines[min(before, e.lastRunStart(before)):before]) {
		found := l.hit
		if found == nil {
			continue
		}
		explainsNothing := found.isDeath() && found.LeadsTo == nil
		if found.Role == verdict || explainsNothing && found.cause() != last.cause() {
			break
		}
		hits = append(hits, found)
	}
	return hits
}

// lastRunStart is where the log's first line comes again, but for its numbers, as when runs append to one file.
func (e *ending) lastRunStart(before int) int {
	if before == 0 || e.lines[0].hit != nil || e.lines[0].remark() == filler {
		return 0
	}
	first := withoutDigits(e.lines[0].text)
	for i := before - 1; i > 0; i-- {
		if withoutDigits(e.lines[i].text) == first {
			return i
		}
	}
	return 0
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// rootOf follows a failure back through those that lead to it, as from a missing command to its module.
func rootOf(last *hit, earlier []*hit) *hit {
	root := last
	for _, found := range earlier {
		isExplanation := found.Role == hint || !found.warns
		if isExplanation && found.cause() != root.cause() && slices.Contains(found.LeadsTo, root.Topic) {
			root = found
		}
	}
	return root
}

// suspectOf is the latest of the earlier failures that may have led to this one, but as well may not.
func suspectOf(failure *hit, earlier []*hit) *hit {
	for _, found := range earlier {
		if !found.warns && found.cause() != failure.cause() && slices.Contains(found.MayLeadTo, failure.Topic) {
			return found
		}
	}
	return nil
}

// ofWholeJob prefers what Slurm says of the job to the same about its steps, which comes in any order.
func (e *ending) ofWholeJob(last *hit) *hit {
	for _, l := range slices.Backward(e.lines[:last.at]) {
		switch {
		case last.Role != verdict || last.Topic != "" || l.hit == nil || l.hit.cause() != last.cause():
			return last
		case l.hit.Topic == ofTheWholeJob:
			return l.hit
		}
	}
	return last
}
