package diagnose

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/kinds"
)

func (r *report) dependencies() {
	chain := r.chain()
	roots := rootsOf(chain)
	for _, root := range firstFew(roots, 4) {
		r.say("It waits for %s, which %s", routePhrase(routeTo(root, chain)), statePhrase(root.job))
	}
	if len(roots) == 0 && !waitsForAnother(r.job) {
		r.say("It %s.", r.job.Depends.Phrase())
	}
}

// routePhrase reads "7, which waits for 4".
func routePhrase(ids []string) string {
	if len(ids) <= 3 {
		return strings.Join(ids, ", which waits for ")
	}
	between := model.Plural(len(ids)-2, "more job")
	return ids[0] + ", and through " + between + " for " + ids[len(ids)-1]
}

// statePhrase reads "is held: held by its owner", or "has completed".
func statePhrase(job *model.Job) string {
	switch {
	case job.State == model.Failed:
		return "failed" + prefixed(": ", job.Why)
	case job.State == model.Cancelled:
		return "was cancelled"
	case job.State == model.Completed:
		return "has completed"
	case job.State.Waiting() && job.Cause != model.WaitsForJob:
		return "is " + job.State.String() + prefixed(": ", job.Why)
	}
	return "is " + job.State.String()
}

func (r *report) deadDependency() {
	var deadIDs, liveSpecs []string
	for _, dep := range r.job.Depends.List() {
		if dep.Dead {
			deadIDs = append(deadIDs, dep.ID)
		} else {
			liveSpecs = append(liveSpecs, dep.Spec)
		}
	}
	if len(deadIDs) == 0 {
		r.adviseOnCluster("Cancel it, and submit it again after the job that it needs.")
		return
	}
	separator := ","
	if r.job.Depends.AnyOne() {
		separator = "?"
	}
	keep := model.Depends(strings.Join(liveSpecs, separator))
	names := model.Abridge(deadIDs, 4)
	r.adviseOnCluster("Cancel it, mend job %s, and submit both again.", names)
	r.offer(model.Fix{
		Change:  model.Change{Action: model.DropDependency, Keep: keep},
		Title:   "drop the dependency on job " + names,
		Warning: "The job will then run without whatever job " + names + " was to produce.",
	})
}

func mayBlock(job *model.Job) bool {
	return job.State == model.Errored || job.State == model.Failed || job.State == model.Held
}

// blockedJobs says which jobs a stuck one holds up.
func (r *report) blockedJobs() {
	if !mayBlock(r.job) {
		return
	}
	ids := slices.Clone(r.Detail.Blocks)
	for _, other := range r.Related {
		counted := slices.Contains(r.Detail.Blocks, other.Base) || slices.Contains(r.Detail.Blocks, other.ID)
		if counted || !other.State.Waiting() {
			continue
		}
		if blocked := r.blockedPart(other); blocked != nil {
			ids = append(ids, blocked.ID)
		}
	}
	if len(ids) > 0 {
		r.say("It blocks %s: %s.", model.Plural(len(ids), "job"), model.Abridge(ids, 6))
	}
}

// blockedPart is the other job, or those of its tasks, that this one holds up. It is nil for none.
func (r *report) blockedPart(other *model.Job) *model.Job {
	var tasks model.TaskSet
	for _, dep := range other.Depends.List() {
		isMetByFailure := dep.Kind == "after" || dep.Kind == "afternotok" || strings.HasPrefix(dep.Kind, "afterany")
		if r.job.State == model.Failed && isMetByFailure {
			continue
		}
		part := r.Ties.Waiting(other, dep, []*model.Job{r.job}, kinds.Of(other.Scheduler))
		if part == other {
			return other
		}
		if part != nil {
			tasks = tasks.Union(part.TaskSet())
		}
	}
	if len(tasks) == 0 {
		return nil
	}
	return other.WithTasks(tasks)
}
