package slurm

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// squeue puts all the pending records of an array in one row, and joins their reasons with commas.

// noReason is that of a task which the scheduler has not looked at since it was submitted or released.
const noReason = "None"

// readReasons explains a row that may stand for tasks with different reasons.
func readReasons(joined string) explanation {
	reasons := splitReasons(joined)
	if len(reasons) == 1 {
		return readReason(joined)
	}
	var found []explanation
	for _, reason := range reasons {
		found = append(found, readJoinedReason(reason))
	}
	if !slices.ContainsFunc(found, func(e explanation) bool { return e.state != model.Pending }) {
		return mostTelling(found)
	}
	differs := func(e explanation) bool { return e.state != found[0].state || e.cause != found[0].cause }
	if !slices.ContainsFunc(found, differs) {
		return found[0]
	}
	return explanation{meaning: mixture(found)}
}

// splitReasons tells the commas that join reasons from those within one, as in "UnavailableNodes:a,b".
func splitReasons(joined string) []string {
	pieces := strings.Split(joined, ",")
	reasons := pieces[:1:1]
	for _, piece := range pieces[1:] {
		last := len(reasons) - 1
		continuesSentence := strings.HasPrefix(spaced(piece), " ")
		inBrackets := strings.Count(reasons[last], "(") > strings.Count(reasons[last], ")")
		lastIsWhole := isKnownReason(reasons[last]) && !strings.Contains(reasons[last], ":") && !inBrackets
		if !continuesSentence && (lastIsWhole || isKnownReason(piece)) {
			reasons = append(reasons, piece)
		} else {
			reasons[last] += "," + piece
		}
	}
	return reasons
}

func isKnownReason(reason string) bool {
	_, known := lookUpReason(reason)
	return known || reason == noReason
}

// readJoinedReason gives no state to a reason that it does not know, which may be a hold that a column cut short.
func readJoinedReason(reason string) explanation {
	if reason == noReason {
		return explanation{meaning: meaning{state: model.Pending}}
	}
	found, _ := lookUpReason(reason)
	return found
}

// mostTelling is the first of the pending tasks' reasons that says anything.
func mostTelling(found []explanation) explanation {
	for _, e := range found {
		if e.state == model.Pending && e.why != "" {
			return e
		}
	}
	return explanation{meaning: meaning{state: model.Pending}}
}

// mixture takes the mildest of the tasks' states, and tells of the others in words.
func mixture(found []explanation) meaning {
	has := map[model.State]bool{}
	for _, e := range found {
		has[e.state] = true
	}
	var some string
	switch {
	case has[model.Held] && has[model.Errored]:
		some = "some tasks of the array are held, and some will not start"
	case has[model.Held]:
		some = "some tasks of the array are held"
	case has[model.Errored]:
		some = "some tasks of the array will not start"
	default:
		some = "some tasks of the array may be held"
	}
	switch {
	case has[model.Pending] || has[model.Unknown]:
		return meaning{model.Pending, model.Mixed, some + "; others: " + cmp.Or(mostTelling(found).why, "pending")}
	case len(has) > 1:
		return meaning{model.Held, model.Mixed, some}
	}
	return meaning{found[0].state, model.Mixed, "its tasks have different reasons; for some: " + found[0].why}
}
