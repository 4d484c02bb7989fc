package diagnose

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// link is one job that another waits for. job is nil if it is not known.
type link struct {
	from *model.Job
	id   string
	job  *model.Job
}

// maxLinks bounds the walk, and with it the text, for pipelines of thousands of jobs.
const maxLinks = 2000

// lookup finds jobs by the ids that dependencies give them.
type lookup map[string][]*model.Job

// find returns the job or, for an array, the part that most needs attention.
func (l lookup) find(id string) *model.Job {
	parts := l[model.BaseOf(id)]
	if at := slices.IndexFunc(parts, func(job *model.Job) bool { return job.ID == id }); at >= 0 {
		return parts[at]
	}
	if len(parts) == 0 {
		return nil
	}
	return slices.MinFunc(parts, func(a, b *model.Job) int { return a.State.Rank() - b.State.Rank() })
}

// chain walks the job's dependencies, nearest first.
func (c *Case) chain() []link {
	known := lookup(backend.ByBase(c.Related))
	var links []link
	seen := map[string]bool{c.Job.ID: true}
	for queue := []*model.Job{c.Job}; len(queue) > 0 && len(links) < maxLinks; queue = queue[1:] {
		for _, dep := range queue[0].Depends.List() {
			if dep.ID == "" || seen[dep.ID] {
				continue
			}
			seen[dep.ID] = true
			next := known.find(dep.ID)
			if links = append(links, link{queue[0], dep.ID, next}); next != nil && next.State.Waiting() {
				queue = append(queue, next)
			}
		}
	}
	return links
}

func (r *report) dependencies() {
	links := r.chain()
	// The roots are where the chain ends: jobs that wait for no other, or that cannot go on.
	roots := slices.DeleteFunc(slices.Clone(links), func(l link) bool {
		return l.job == nil || l.job.Cause == model.WaitsForJob || l.job.Cause == model.DeadDependency
	})
	slices.SortStableFunc(roots, func(a, b link) int { return a.job.State.Rank() - b.job.State.Rank() })
	for _, root := range roots[:min(4, len(roots))] {
		r.say("It waits for %s, which %s", route(links, root), stateAndWhy(root.job))
	}
	if len(roots) == 0 && r.job.Cause != model.WaitsForJob && r.job.Cause != model.DeadDependency {
		r.say("It %s.", r.job.Depends.Phrase())
	}
	switch {
	case r.job.Cause == model.DeadDependency:
		r.deadDependency()
	case len(roots) > 0 && roots[0].job.State == model.Errored:
		r.advise("Fix or cancel job %s first; this one cannot start before then.", roots[0].id)
	case len(roots) > 0 && roots[0].job.State == model.Held:
		r.advise("Release job %s first; this one cannot start before then.", roots[0].id)
	}
}

// route reads "7, which waits for 4": the way from the job to one of its roots.
func route(links []link, to link) string {
	ids := []string{to.id}
	for {
		at := slices.IndexFunc(links, func(l link) bool { return l.job == to.from })
		if at < 0 || len(ids) > len(links) {
			break
		}
		to = links[at]
		ids = append(ids, to.id)
	}
	if slices.Reverse(ids); len(ids) > 3 {
		return ids[0] + ", and through " + model.Plural(len(ids)-2, "more job") + " for " + ids[len(ids)-1]
	}
	return strings.Join(ids, ", which waits for ")
}

func (r *report) deadDependency() {
	var dead, live []string
	for _, dep := range r.job.Depends.List() {
		if dep.Dead {
			dead = append(dead, dep.ID)
		} else {
			live = append(live, dep.Spec)
		}
	}
	if len(dead) == 0 {
		r.advise("Cancel it, and submit it again after the job that it needs.")
		return
	}
	names, joint := model.Abridge(dead, 4), ","
	if strings.Contains(string(r.job.Depends), "?") {
		joint = "?"
	}
	r.advise("Cancel it, mend job %s, and submit both again.", names)
	r.offer(model.Fix{
		Change:  model.Change{Action: model.DropDependency, Keep: model.Depends(strings.Join(live, joint))},
		Title:   "drop the dependency on job " + names,
		Warning: "The job will then run without whatever job " + names + " was to produce.",
	})
}

// blocked says which jobs a stuck one holds up.
func (r *report) blocked() {
	if r.job.State != model.Errored && r.job.State != model.Failed && r.job.State != model.Held {
		return
	}
	ids := slices.Clone(r.Detail.Blocks)
	for _, other := range r.Related {
		waits := func(dep model.Dependency) bool { return model.BaseOf(dep.ID) == r.job.Base }
		if other.State.Waiting() && slices.ContainsFunc(other.Depends.List(), waits) && !slices.Contains(r.Detail.Blocks, other.Base) && !slices.Contains(r.Detail.Blocks, other.ID) {
			ids = append(ids, other.ID)
		}
	}
	if len(ids) > 0 {
		r.say("It blocks %s: %s.", model.Plural(len(ids), "job"), model.Abridge(ids, 6))
	}
}
