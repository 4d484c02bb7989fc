package scheduler

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

var usualFates = map[string]backend.Fate{
	"afterok": backend.Stranded, "afterokarray": backend.Stranded, "aftercorr": backend.Stranded,
	"afterany": backend.Freed, "afteranyarray": backend.Freed,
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
	visited    map[*model.Job]bool
}

// findDependents lists the jobs of the queue that wait for the given ones, directly or not, each after its leader.
func findDependents(ending, queue []*model.Job) []dependent {
	walk := dependencyWalk{
		waitingFor: map[string][]*model.Job{},
		ending:     backend.ByBase(ending),
		visited:    map[*model.Job]bool{},
	}
	for _, job := range only(queue, isWaiting) {
		for _, dep := range job.Depends.List() {
			base := model.BaseOf(dep.ID)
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
		if w.visited[job] {
			continue
		}
		if d, waits := w.reach(job, leader); waits {
			w.visited[job] = true
			w.ending[job.Base] = append(w.ending[job.Base], d.job)
			found = append(found, d)
		}
	}
	return found
}

// reach says what of a job waits for the leader's parts that are ending, and is not ending itself.
func (w dependencyWalk) reach(job *model.Job, leader string) (dependent, bool) {
	deps := job.Depends.List()
	isSafe := func(dep model.Dependency) bool { return !dep.Dead && len(w.endingParts(job, dep)) == 0 }
	hasOtherWay := job.Depends.AnyOne() && slices.ContainsFunc(deps, isSafe)
	at := slices.IndexFunc(deps, func(dep model.Dependency) bool {
		return model.BaseOf(dep.ID) == leader && len(w.endingParts(job, dep)) > 0
	})
	if hasOtherWay || at < 0 {
		return dependent{}, false
	}
	d := dependent{job: job, leader: leader, fate: fateOf(deps[at].Kind, w.endingParts(job, deps[at])[0])}
	if !job.InArray() {
		return d, !slices.ContainsFunc(w.ending[job.Base], job.Overlaps)
	}
	tasks := job.TaskSet()
	if deps[at].Kind == "aftercorr" {
		tasks = amongTasksOf(tasks, w.endingParts(job, deps[at]))
	}
	tasks = tasks.Without(amongTasksOf(tasks, w.ending[job.Base]))
	if len(tasks) > 0 && tasks.Count() < job.Tasks.Or(0) {
		d.job = job.WithTasks(tasks)
	}
	return d, len(tasks) > 0
}

// endingParts is what a dependency of the job names among the jobs that are ending.
func (w dependencyWalk) endingParts(job *model.Job, dep model.Dependency) []*model.Job {
	named := &model.Job{}
	if !strings.HasPrefix(dep.Kind, "after") || !kinds.Of(job.Scheduler).SplitID(dep.ID, named) {
		return nil
	}
	return backend.Overlapping(named, w.ending[named.Base])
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
