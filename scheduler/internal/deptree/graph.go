// Package deptree lays out what a job waits for and what waits for it. It does no I/O.
package deptree

import (
	"cmp"
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// Facts is what a tree is made from, all of one cluster.
type Facts struct {
	Jobs []*model.Job
	Ties backend.Ties
	// Recorded has the base ids of the jobs whose accounting records are among the Jobs.
	Recorded map[string]bool
}

// wait is one dependency of a job, or of some of its tasks.
type wait struct {
	waiter *model.Job
	dep    model.Dependency
	anyOne bool
}

// graph finds waits from either end.
type graph struct {
	Facts
	parts    backend.Parts
	ofWaiter map[string][]wait // by base id
	ofLeader map[string][]wait
}

const singleton = "singleton"

func newGraph(facts Facts) *graph {
	g := &graph{
		Facts: facts, parts: backend.IndexParts(facts.Jobs),
		ofWaiter: map[string][]wait{}, ofLeader: map[string][]wait{},
	}
	hasNoWait := func(job *model.Job) bool { return job.Depends == "" || !job.State.Waiting() }
	waiters := backend.ByBase(slices.DeleteFunc(slices.Clone(facts.Jobs), hasNoWait))
	singletons := map[string]wait{}
	for _, base := range slices.Sorted(maps.Keys(waiters)) {
		for _, w := range g.waitsOf(waiters[base]) {
			if w.dep.Kind == singleton {
				singletons[base] = w
			} else {
				g.add(w)
			}
		}
	}
	if len(singletons) > 0 {
		g.addSingletons(singletons)
	}
	return g
}

func (g *graph) add(w wait) {
	leader := g.Ties.LeaderOf(w.dep)
	g.ofWaiter[w.waiter.Base] = append(g.ofWaiter[w.waiter.Base], w)
	g.ofLeader[leader] = append(g.ofLeader[leader], w)
}

// waitsOf gives each dependency of one job once, with all the parts that have it.
func (g *graph) waitsOf(parts []*model.Job) []wait {
	var deps []model.Dependency
	partsWith := map[model.Dependency][]*model.Job{}
	for _, part := range parts {
		for _, dep := range part.Depends.List() {
			if partsWith[dep] == nil {
				deps = append(deps, dep)
			}
			partsWith[dep] = append(partsWith[dep], part)
		}
	}
	waits := make([]wait, len(deps))
	for i, dep := range deps {
		waits[i] = wait{waiter: g.nameOf(partsWith[dep]), dep: dep, anyOne: partsWith[dep][0].Depends.AnyOne()}
	}
	return waits
}

// nameOf is one job that names some parts of an array: the whole, if no other part is live.
func (g *graph) nameOf(parts []*model.Job) *model.Job {
	tasks := model.TasksOf(parts)
	if len(tasks) == 0 || len(live(parts)) > 0 && len(live(parts)) >= len(live(g.parts.Of(parts[0].Base))) {
		return parts[0].Whole()
	}
	return parts[0].WithTasks(tasks.Sorted())
}

func live(parts []*model.Job) []*model.Job {
	return slices.DeleteFunc(slices.Clone(parts), func(part *model.Job) bool { return !part.Live() })
}

// addSingletons ties each to its owner's earlier jobs of the same name, back to one that waits for the rest itself.
// The first of them also waits for any later one that has started.
func (g *graph) addSingletons(singletons map[string]wait) {
	type namesake struct{ user, name string }
	alike := map[namesake][]*model.Job{}
	for _, job := range slices.SortedFunc(slices.Values(live(g.Jobs)), model.CompareIDs) {
		key := namesake{job.User, job.Name}
		alike[key] = append(alike[key], job)
	}
	for _, jobs := range alike {
		var ahead []string
		isFirst := true
		for _, base := range backend.Bases(jobs) {
			w, isSingleton := singletons[base]
			if isSingleton && isFirst {
				ahead = append(ahead, startedAfter(w.waiter, jobs)...)
			}
			for i := 0; isSingleton && i < len(ahead); i++ {
				w.dep.ID = ahead[i]
				g.add(w)
			}
			if isSingleton {
				isFirst = false
				ahead = nil
			}
			ahead = append(ahead, base)
		}
	}
}

func startedAfter(waiter *model.Job, jobs []*model.Job) []string {
	isPassed := func(job *model.Job) bool {
		return !job.State.Active() || job.Base == waiter.Base || model.CompareIDs(job, waiter) < 0
	}
	return backend.Bases(slices.DeleteFunc(slices.Clone(jobs), isPassed))
}

// step is a wait, with the job or the tasks at its far end.
type step struct {
	wait
	to *model.Job
	// ofTask is the id of the one task that is waited for, where the near end is more than that.
	ofTask string
}

// awaitedBy is the steps to what a job, or some of its tasks, waits for.
func (g *graph) awaitedBy(job *model.Job) []step {
	var steps []step
	for _, w := range g.ofWaiter[job.Base] {
		if !w.waiter.Overlaps(job) {
			continue
		}
		named := g.Ties.Awaited(narrower(w.waiter, job), w.dep, kinds.Of(job.Scheduler), g.parts)
		if named == nil {
			named = &model.Job{ID: cmp.Or(w.dep.ID, w.dep.Spec), Base: w.dep.Spec}
		}
		named.Cluster, named.Scheduler = job.Cluster, job.Scheduler
		steps = append(steps, step{wait: w, to: named})
	}
	return steps
}

// narrower is the tasks that two overlapping parts of an array share.
func narrower(a, b *model.Job) *model.Job {
	if shared := a.TaskSet().Intersect(b.TaskSet()); len(shared) > 0 {
		return a.WithTasks(shared)
	}
	if a.Task == "" {
		return b
	}
	return a
}

// waitingFor is the steps to what waits for a job, or for some of its tasks.
func (g *graph) waitingFor(job *model.Job) []step {
	var steps []step
	for _, w := range g.ofLeader[job.Base] {
		waiter := w.waiter
		if w.dep.IsTaskwise() && job.Task != "" {
			waiter = g.withLiveTasks(waiter)
		}
		kind := kinds.Of(job.Scheduler)
		found := step{wait: w, to: g.Ties.Waiting(waiter, w.dep, []*model.Job{job}, kind)}
		if found.to == nil {
			continue
		}
		named := g.Ties.Named(w.dep, kind)
		if named.Task != "" && named.Task != job.Task {
			found.ofTask = named.ID
		}
		steps = append(steps, found)
	}
	return steps
}

// withLiveTasks spells out the tasks of an array as a whole.
func (g *graph) withLiveTasks(job *model.Job) *model.Job {
	tasks := model.TasksOf(live(g.parts.Of(job.Base)))
	if job.Task != "" || len(tasks) == 0 {
		return job
	}
	return job.WithTasks(tasks.Sorted())
}

// describe gives the state of what a job names. An array that is still going is told by its live tasks alone,
// since the queue forgets the others.
func (g *graph) describe(named *model.Job) *model.Job {
	parts := g.parts.Overlapping(named)
	if len(parts) == 0 {
		unknown := named.Vanished()
		unknown.Why = "not in the queue, and no record of it was found"
		return unknown
	}
	going := live(parts)
	if len(going) > 0 {
		parts = going
	}
	if parts[0].Shape == model.Single {
		return slices.MaxFunc(parts, func(a, b *model.Job) int { return cmp.Compare(a.Submitted, b.Submitted) })
	}
	job := summarize(parts, named.TaskSet())
	mayLackFailures := job.State == model.Completed && named.Shape != model.Task && !g.Recorded[job.Base]
	if mayLackFailures {
		job = job.Vanished()
		job.Why = "has ended; not every task's outcome is known"
	}
	return job
}

// summarize describes some tasks of an array's parts, or with no tasks all of them.
func summarize(parts []*model.Job, tasks model.TaskSet) *model.Job {
	cut := make([]*model.Job, len(parts))
	for i, part := range parts {
		cut[i] = part
		if len(tasks) > 0 && part.IsRange() {
			cut[i] = narrower(part, part.WithTasks(tasks))
		}
	}
	whole, _ := model.Summarize(cut)
	if len(tasks) == 0 {
		return whole
	}
	return whole.WithTasks(tasks)
}
