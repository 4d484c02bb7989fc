package logtail

import (
	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

// hasLog reports whether the job is a single job or task that has started.
func hasLog(job *model.Job) bool {
	isSeveral := job.IsRange() || job.Shape == model.Whole && job.Tasks.Or(1) > 1
	hasStarted := job.State.Active() || job.Started.Known() && !job.State.Waiting()
	return hasStarted && !isSeveral
}

// How well the log of a member stands for its fold.
const (
	noLog = iota
	endedLog
	failedLog
	runningLog
)

func merit(job *model.Job) int {
	switch {
	case !hasLog(job):
		return noLog
	case job.State.Active():
		return runningLog
	case job.State == model.Failed:
		return failedLog
	}
	return endedLog
}

// Looking at more of a workflow's jobs than this would hold up the cursor. Its lead runs, if any of them does.
const maxCompared = 1000

// writerOf is the job whose log stands for a row, or nil. Of a fold's members it takes one that runs, or else one
// that failed. Among equals it keeps to one whose log is known, so that a new poll costs no look-up.
func writerOf(row listing.Row, isKnown func(*model.Job) bool) *model.Job {
	members := []*model.Job{row.Job}
	if row.Fold != nil {
		members = row.Fold.Parts
	}
	if workflow := row.Workflow(); workflow != nil && len(members) > maxCompared {
		members = append(members[:maxCompared:maxCompared], workflow.Lead)
	}
	var best *model.Job
	bestMerit, bestIsKnown := noLog, false
	for _, job := range members {
		own := merit(job)
		isEqual := own == bestMerit && own != noLog
		if own > bestMerit || isEqual && !bestIsKnown && isKnown(job) {
			best, bestMerit, bestIsKnown = job, own, isKnown(job)
		}
	}
	return best
}
