package scheduler

import (
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

var usualFates = map[string]backend.Fate{
	"afterok": backend.Stranded, "afterokarray": backend.Stranded, "aftercorr": backend.Stranded,
	"afterany": backend.Freed, "afteranyarray": backend.Freed, model.AfterAnyCorresponding: backend.Freed,
}

func fateOf(kind string, leader *model.Job) backend.Fate {
	if decide := kinds.Of(leader.Scheduler).FateOfDependent; decide != nil {
		return decide(kind, leader)
	}
	return usualFates[kind]
}

// dependent is a waiting job, or some of its tasks, that waits for one that is to be ended.
type dependent struct {
	job    *model.Job
	leader string // the base id of the job that it waits for
	fate   backend.Fate
}

// dependencyWalk follows dependencies outwards from the jobs that are to be ended.
type dependencyWalk struct {
	waitingFor map[string][]*model.Job // by the base id that they wait for
	ending     map[string][]*model.Job // by their own
	taken      map[*model.Job]bool     // the waiting jobs of which nothing is left to find
	ties       backend.Ties
}

// findDependents lists the jobs of the queue that wait for the given ones, directly or not, each after its leader.
func findDependents(ending, queue []*model.Job, ties backend.Ties) []dependent {
	walk := dependencyWalk{
		waitingFor: map[string][]*model.Job{},
		ending:     backend.ByBase(ending),
		taken:      map[*model.Job]bool{},
		ties:       ties,
	}
	for _, job := range only(queue, isWaiting) {
		for _, dep := range job.Depends.List() {
			base := ties.LeaderOf(dep)
			walk.waitingFor[base] = append(walk.waitingFor[base], job)
		}
	}
	var found []dependent
	leaders := backend.Bases(ending)
	chosen := len(leaders)
	for i := 0; i < len(leaders); i++ {
		for _, d := range walk.dependentsOf(leaders[i]) {
			if i >= chosen {
				d.fate = backend.Unsure
			}
			found = append(found, d)
			leaders = append(leaders, d.job.Base)
		}
	}
	return found
}

func (w dependencyWalk) dependentsOf(leader string) []dependent {
	var found []dependent
	for _, job := range w.waitingFor[leader] {
		if w.taken[job] || w.hasOtherWay(job) {
			continue
		}
		for _, dep := range job.Depends.List() {
			if w.ties.LeaderOf(dep) != leader {
				continue
			}
			if part := w.notYetEnding(w.waiting(job, dep)); part != nil {
				w.taken[job] = part == job
				found = append(found, dependent{job: part, leader: leader, fate: w.fate(job, dep)})
				w.ending[job.Base] = append(w.ending[job.Base], part)
			}
		}
	}
	return found
}

// waiting is what a dependency ties, of the job, to the jobs that are ending. It is nil if nothing.
func (w dependencyWalk) waiting(job *model.Job, dep model.Dependency) *model.Job {
	if !strings.HasPrefix(dep.Kind, "after") {
		return nil
	}
	return w.ties.Waiting(job, dep, w.ending[w.ties.LeaderOf(dep)], kinds.Of(job.Scheduler))
}

func (w dependencyWalk) hasOtherWay(job *model.Job) bool {
	isSafe := func(dep model.Dependency) bool { return !dep.Dead && w.waiting(job, dep) == nil }
	return job.Depends.AnyOne() && slices.ContainsFunc(job.Depends.List(), isSafe)
}

// fate is for a dependency that names something that is ending.
func (w dependencyWalk) fate(job *model.Job, dep model.Dependency) backend.Fate {
	named := w.ties.Named(dep, kinds.Of(job.Scheduler))
	return fateOf(dep.Kind, backend.Overlapping(named, w.ending[named.Base])[0])
}

// notYetEnding is the job, or those of its tasks, that are not ending already. It is nil for none, and for no job.
func (w dependencyWalk) notYetEnding(job *model.Job) *model.Job {
	switch {
	case job == nil:
		return nil
	case !job.InArray():
		return pick.If(slices.ContainsFunc(w.ending[job.Base], job.Overlaps), nil, job)
	}
	tasks := job.TaskSet()
	rest := tasks.Without(amongTasksOf(tasks, w.ending[job.Base]))
	switch rest.Count() {
	case 0:
		return nil
	case tasks.Count():
		return job
	}
	return job.WithTasks(rest)
}

// amongTasksOf is those of the tasks that the parts have too. A job as a whole has them all.
func amongTasksOf(tasks model.TaskSet, parts []*model.Job) model.TaskSet {
	var theirs model.TaskSet
	for _, part := range parts {
		if !part.InArray() {
			return tasks
		}
		theirs = append(theirs, part.TaskSet()...)
	}
	return tasks.Intersect(theirs)
}
