package listing

import (
	"slices"

	"hpcq/parse/model"
)

// troubleOrder has the states that someone may ask about, the most pressing first.
var troubleOrder = []model.State{model.Errored, model.Failed, model.Held, model.Suspended, model.Pending, model.Unknown}

// InTrouble groups the jobs that wait or have failed, those of one user with one reason together, the most pressing
// first. A job that is singled out comes before the others, whatever its state. One with a log is like no other.
// One that is stranded, on a node that is down, ranks with the failed.
func InTrouble(jobs []*model.Job, isSingledOut, hasLog, isStranded func(*model.Job) bool) [][]*model.Job {
	type likeness struct {
		cluster, user, queue, why, path string
		loggedID                        string
		state                           model.State
		cause                           model.Cause
		isStranded                      bool
	}
	rank := func(job *model.Job) int {
		if isSingledOut(job) || hasLog(job) {
			return job.State.Rank() - len(model.States())
		}
		if isStranded(job) {
			return slices.Index(troubleOrder, model.Failed)
		}
		if job.State == model.Completed {
			return len(troubleOrder)
		}
		return slices.Index(troubleOrder, job.State)
	}
	troubled := slices.DeleteFunc(slices.Clone(jobs), func(job *model.Job) bool {
		endedInDoubt := job.State == model.Completed && job.Why != ""
		return !isSingledOut(job) && !endedInDoubt && !isStranded(job) && !slices.Contains(troubleOrder, job.State)
	})
	slices.SortStableFunc(troubled, func(a, b *model.Job) int { return rank(a) - rank(b) })
	var groups [][]*model.Job
	places := map[likeness]int{}
	for _, job := range troubled {
		key := likeness{job.Cluster, job.User, "", job.Why, job.Path, "", job.State, job.Cause, isStranded(job)}
		if job.State == model.Pending {
			key.queue = job.Queue // each has its own nodes
		}
		if hasLog(job) {
			key.loggedID = job.ID
		}
		at, isKnown := places[key]
		if !isKnown {
			at = len(groups)
			groups = append(groups, nil)
			places[key] = at
		}
		groups[at] = append(groups[at], job)
	}
	return groups
}
