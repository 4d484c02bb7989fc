package gridengine

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// WasRescheduled reports whether the queue shows a job as one that has run before.
func WasRescheduled(job *model.Job) bool { return job.Live() && strings.Contains(job.RawState, "R") }

// EarlierRuns picks from what ReadAccounting read the runs that a job, or its tasks, had before their last.
// Of a job that is still in the queue, every run that is recorded is one.
func EarlierRuns(job *model.Job, accounted []model.Detail) []model.Run {
	var runs []model.Run
	for _, detail := range accounted {
		last := detail.Job
		if !job.Overlaps(last) || !job.MayFollow(last) && !last.MayFollow(job) {
			continue
		}
		runs = append(runs, detail.Earlier...)
		if job.Live() && job.Shape != model.Whole {
			runs = append(runs, asEarlierRun(*last))
		}
	}
	slices.SortStableFunc(runs, func(a, b model.Run) int { return cmp.Compare(a.Job.Started, b.Job.Started) })
	return runs
}

func asEarlierRun(attempt model.Job) model.Run {
	attempt.Why = strings.TrimSuffix(attempt.Why, noLaterRun)
	return model.Run{Job: &attempt}
}
