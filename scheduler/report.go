package scheduler

import (
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Report is what came of one change on one cluster.
type Report struct {
	Outcomes []model.Outcome
	cluster  string
	begun    time.Time
	finished time.Time
	parts    map[string][]*model.Job // what the scheduler last showed, by base id
	// Nodes has the outcomes of a change to nodes, which has none for jobs.
	Nodes []NodeOutcome
}

func (r *Report) refuse(change model.Change, why error, jobs ...*model.Job) {
	r.add(change, model.Refused, why, jobs...)
}

func (r *Report) add(change model.Change, result model.Result, why error, jobs ...*model.Job) {
	for _, job := range jobs {
		r.Outcomes = append(r.Outcomes, model.Outcome{Job: job, Change: change, Result: result, Words: why.Error()})
	}
}

// absorb takes in the report of a later portion.
func (r *Report) absorb(later Report) {
	for _, outcome := range later.Outcomes {
		if outcome.Result != model.NotSent {
			delete(r.parts, outcome.Job.Base)
		}
	}
	for _, parts := range later.parts {
		r.learn(parts)
	}
	r.Outcomes = append(r.Outcomes, later.Outcomes...)
	r.finished = later.finished
}

// DescribeUndone tells of each outcome that is not Done. Jobs that were not sent for one reason share a line, last.
func DescribeUndone(outcomes []model.Outcome) []string {
	var lines []string
	var verdicts []model.Outcome // without their jobs
	notSent := map[model.Outcome][]*model.Job{}
	for _, outcome := range outcomes {
		switch outcome.Result {
		case model.Done:
		case model.NotSent:
			verdict := outcome
			verdict.Job = nil
			if notSent[verdict] == nil {
				verdicts = append(verdicts, verdict)
			}
			notSent[verdict] = append(notSent[verdict], outcome.Job)
		default:
			lines = append(lines, Describe(outcome))
		}
	}
	for _, verdict := range verdicts {
		verdict.Job = &model.Job{ID: abridgedIDs(notSent[verdict])}
		lines = append(lines, Describe(verdict))
	}
	return lines
}

// learn takes in a listing, in place of what was known of its jobs.
func (r *Report) learn(listed []*model.Job) {
	if r.parts == nil {
		r.parts = map[string][]*model.Job{}
	}
	maps.Copy(r.parts, backend.ByBase(listed))
}

// forget drops what was known of jobs that are about to change.
func (r *Report) forget(jobs []*model.Job) {
	for _, job := range jobs {
		delete(r.parts, job.Base)
	}
}

// wasEnded reports whether hpcq was seen to end the outcome's job.
func wasEnded(outcome model.Outcome) bool {
	return actions[outcome.Change.Action].ends && outcome.Result == model.Done
}

// layOver puts what the scheduler showed after the change in place of the older rows of those jobs.
func (r Report) layOver(rows []*model.Job, query backend.Query) []*model.Job {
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
			// A poll shows neither a job's outlook nor all of its request.
			showsInRow := !outcome.Change.AsFix && outcome.Change.To.IsZero() && outcome.Change.Action != model.Rerun
			if outcome.Result == model.Unconfirmed && showsInRow && inScope(outcome.Job, query) {
				open = append(open, outcome)
			}
		}
	}
	if len(open) == 0 || out.Unreadable > 0 {
		return nil
	}
	listed := backend.IndexParts(out.Jobs)
	for i, outcome := range open {
		open[i] = outcomeOf(outcome.Change, outcome.Job, reply{}, listed.Overlapping(outcome.Job))
	}
	return open
}
