package diagnose

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// link is one job's wait for another.
type link struct {
	waiter *model.Job
	id     string     // of the job that is waited for
	job    *model.Job // nil if it is not known
}

// maxLinks bounds the walk, and with it the text, for pipelines of thousands of jobs.
const maxLinks = 2000

// chain walks the job's dependencies, nearest first.
func (c *Case) chain() []link {
	parts := backend.IndexParts(c.Related)
	seen := map[string]bool{c.Job.ID: true}
	waiters := []*model.Job{c.Job}
	var links []link
	for len(waiters) > 0 && len(links) < maxLinks {
		waiter := waiters[0]
		waiters = waiters[1:]
		for _, dep := range waiter.Depends.List() {
			named := c.Ties.Awaited(waiter, dep, kinds.Of(waiter.Scheduler), parts)
			if named == nil || seen[named.ID] {
				continue
			}
			seen[named.ID] = true
			awaited := partNamed(named, parts.Overlapping(named))
			links = append(links, link{waiter: waiter, id: named.ID, job: awaited})
			if awaited != nil && awaited.State.Waiting() {
				waiters = append(waiters, awaited)
			}
		}
	}
	return links
}

// partNamed picks, of the parts that an id overlaps, the one with that id, or else the one that most needs attention.
func partNamed(named *model.Job, parts []*model.Job) *model.Job {
	if len(parts) == 0 {
		return nil
	}
	for _, part := range parts {
		if part.ID == named.ID {
			return part
		}
	}
	// An array that is still going has not failed, whatever some of its tasks did.
	if live := slices.DeleteFunc(slices.Clone(parts), hasLeftQueue); len(live) > 0 {
		parts = live
	}
	part := slices.MinFunc(parts, compareUrgency)
	// Of a range, only the named tasks lead on to what they wait for.
	if shared := part.TaskSet().Intersect(named.TaskSet()); part.IsRange() && len(shared) > 0 {
		return part.WithTasks(shared)
	}
	return part
}

func hasLeftQueue(job *model.Job) bool { return !job.Live() }

func compareUrgency(a, b *model.Job) int { return a.State.Rank() - b.State.Rank() }

// rootsOf picks where a chain ends, at known jobs that wait for no other. Those that most need attention come first.
func rootsOf(chain []link) []link {
	var roots []link
	for _, link := range chain {
		if link.job != nil && !waitsForAnother(link.job) {
			roots = append(roots, link)
		}
	}
	slices.SortStableFunc(roots, func(a, b link) int { return compareUrgency(a.job, b.job) })
	return roots
}

// routeTo lists the ids on the way from the job to one of its roots.
func routeTo(root link, chain []link) []string {
	ids := []string{root.id}
	waiter := root.waiter
	for len(ids) <= len(chain) { // dependencies may run in a circle
		at := slices.IndexFunc(chain, func(earlier link) bool { return earlier.job == waiter })
		if at < 0 {
			break
		}
		ids = append(ids, chain[at].id)
		waiter = chain[at].waiter
	}
	slices.Reverse(ids)
	return ids
}
