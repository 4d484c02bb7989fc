package scheduler

import (
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Report is what came of one change on one cluster.
type Report struct {
	Outcomes []model.Outcome
	cluster  string
	finished time.Time
	parts    map[string][]*model.Job // what the scheduler then showed, by base id; nil if it could not be asked
}

// wasEnded reports whether hpcq was seen to end the outcome's job.
func wasEnded(outcome model.Outcome) bool {
	return actions[outcome.Change.Action].ends && outcome.Result == model.Done
}

// layOver puts what the scheduler showed after the change in place of the older rows of those jobs.
func (r Report) layOver(rows []*model.Job, query backend.Query) []*model.Job {
	if r.parts == nil {
		return rows
	}
	replaced := map[string]bool{}
	var fresh []*model.Job
	for _, outcome := range r.Outcomes {
		job := outcome.Job
		parts, listed := r.parts[job.Base]
		gone := wasEnded(outcome) && !slices.ContainsFunc(parts, job.Overlaps)
		if (listed || gone) && !replaced[job.Base] {
			replaced[job.Base] = true
			fresh = append(fresh, parts...)
		}
		if gone {
			fresh = append(fresh, asCancelled(job))
		}
	}
	kept := only(rows, func(job *model.Job) bool { return !replaced[job.Base] })
	return append(kept, narrow(fresh, query)...)
}

// settled judges the actions whose outcome was unknown, if the listing would have shown their jobs.
func settled(reports []Report, out *model.Listing, query backend.Query) []model.Outcome {
	var open []model.Outcome
	for _, report := range reports {
		for _, outcome := range report.Outcomes {
			if outcome.Result == model.Unconfirmed && inScope(outcome.Job, query) {
				open = append(open, outcome)
			}
		}
	}
	if len(open) == 0 || out.Unreadable > 0 {
		return nil
	}
	parts := backend.ByBase(out.Jobs)
	for i, outcome := range open {
		open[i] = judge(outcome.Change, outcome.Job, reply{}, parts[outcome.Job.Base])
	}
	return open
}
