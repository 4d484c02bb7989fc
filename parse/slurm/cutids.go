package slurm

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// cutMark is what sacct puts in place of the end of a cell that is too long for its column.
const cutMark = "+"

// isCutID reports whether sacct cut off the end of an id, which is the part that tells a task, or a step from a job.
// A range that is cut is still one row, and SplitID reads it.
func isCutID(id string) bool {
	return strings.HasSuffix(id, cutMark) && !strings.ContainsAny(id, "[.")
}

// isCutStep tells a step from a job by the rest of its row. The table has the fields that are listed.
func (l *ledger) isCutStep(rec *record, listed []field) bool {
	if rec[fieldName] == "batch" || rec[fieldName] == "extern" {
		return true
	}
	if raw := rec[fieldRawID]; isStepID(raw) || text.Digits(raw) {
		return isStepID(raw)
	}
	if slices.ContainsFunc(ofJobsOnly, func(f field) bool { return slices.Contains(listed, f) }) {
		return !slices.ContainsFunc(ofJobsOnly, func(f field) bool { return rec[f] != "" })
	}
	// The tasks of an array share their name, and a step has that of its program.
	isOfOneJob := strings.Contains(rec[fieldID], "_") || !isCutID(l.rowID)
	isNamedApart := isOfOneJob && l.owns(rec[fieldID]) && rec[fieldName] != l.job.Name
	return isNamedApart || rec[fieldPeakMemory] != "" || rec[fieldTasks] != ""
}

// owns reports whether a step's id, up to its dot or to where it is cut, is that of the last job.
func (l *ledger) owns(id string) bool {
	start, isCut := strings.CutSuffix(id, cutMark)
	return l.job != nil && (l.rowID == id || isCut && strings.HasPrefix(l.rowID, start))
}

// splitCutID is SplitID for an id whose end is lost. The mark stays on whichever part is not whole.
func splitCutID(id string, job *model.Job) bool {
	if !SplitID(strings.TrimSuffix(id, cutMark)+"0", job) {
		return false
	}
	job.ID = id
	if job.Shape == model.Single {
		job.Base = id
	} else {
		job.Task = id[len(job.Base)+1:]
	}
	return true
}

// keepApart gives a key of its own to each job after the first whose id is cut to the same text.
func (l *ledger) keepApart(job *model.Job) {
	if l.cutIDs == nil {
		l.cutIDs = map[string]int{}
	}
	l.cutIDs[job.ID]++
	nth := l.cutIDs[job.ID]
	switch {
	case nth == 1:
	case job.Shape == model.Single:
		job.Base += fmt.Sprintf("#%d", nth)
	default:
		job.Task += fmt.Sprintf("#%d", nth)
	}
}
