package judge

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// dependencies is what the jobs that a job waits for put in its way.
func (j *Judge) dependencies(job *model.Job) []Obstacle {
	var obstacles []Obstacle
	anyMet := false
	if job.Depends.AnyOne() {
		j.openChoices++
		defer func() { j.openChoices-- }()
	}
	for _, dep := range job.Depends.List() {
		if obstacle := j.dependency(job, dep); obstacle != nil {
			obstacles = append(obstacles, obstacle)
		} else {
			anyMet = true
		}
	}
	switch {
	case job.Cause == model.WaitsForJob && job.Depends == "":
		return []Obstacle{Unseen{rules.Unseen{What: "which jobs it waits for"}}}
	case !job.Depends.AnyOne():
		return obstacles
	case anyMet:
		return nil
	}
	return []Obstacle{slices.MinFunc(obstacles, compareGloom)}
}

func compareGloom(a, b Obstacle) int { return gloom[a.Outlook()] - gloom[b.Outlook()] }

// dependency is nil for one that is met.
func (j *Judge) dependency(job *model.Job, dep model.Dependency) Obstacle {
	if dep.Dead {
		return Behind{Dependency: dep, Means: model.Stuck}
	}
	awaited := j.awaited(job, dep)
	if len(awaited) == 0 && job.Cause == model.WaitsForJob && dep.ID != "" {
		return Unseen{rules.Unseen{What: "job " + dep.ID + ", which it waits for"}}
	}
	var obstacles []Obstacle
	for _, other := range awaited {
		switch {
		case other.State.Waiting():
			obstacles = append(obstacles, Behind{Dependency: dep, Job: other, Means: j.Job(other).Outlook})
		case other.State.Active():
			obstacles = append(obstacles, Behind{Dependency: dep, Job: other, Means: model.Starts})
		case !other.State.Ended():
			what := "the state of job " + other.ID + ", which it waits for"
			obstacles = append(obstacles, Unseen{rules.Unseen{What: what}})
		case dep.Kind == "afterok" && (other.State == model.Failed || other.State == model.Cancelled),
			isForgotten(job, dep, other):
			obstacles = append(obstacles, Behind{Dependency: dep, Job: other, Means: model.Stuck})
		}
	}
	if len(obstacles) == 0 {
		return nil
	}
	return slices.MaxFunc(obstacles, compareGloom)
}

// isForgotten reports whether a job still waits for one that was cancelled before it ran, and will never hear of it.
func isForgotten(job *model.Job, dep model.Dependency, leader *model.Job) bool {
	fateOf := kinds.Of(job.Scheduler).FateOfDependent
	neverRan := leader.State == model.Cancelled && !leader.Started.Known()
	if fateOf == nil || !neverRan || job.Cause != model.WaitsForJob {
		return false
	}
	fate := fateOf(dep.Kind, &model.Job{Shape: leader.Shape, State: model.Pending})
	return fate == backend.Forgotten || fate == backend.Stranded
}

// awaited is the known jobs that a dependency names.
func (j *Judge) awaited(job *model.Job, dep model.Dependency) []*model.Job {
	if dep.Kind == "singleton" {
		return j.namesakesBefore(job)
	}
	named := j.facts.Ties.Awaited(job, dep, kinds.Of(job.Scheduler), j.jobs)
	if named == nil {
		return nil
	}
	return j.jobs.Overlapping(named)
}

type namesake struct{ user, name string }

// namesakesBefore is the user's earlier jobs of the same name that are in the queue,
// back to the last one that itself waits for all those before it.
func (j *Judge) namesakesBefore(job *model.Job) []*model.Job {
	if j.byName == nil {
		j.byName = map[namesake][]*model.Job{}
		for _, other := range slices.SortedFunc(slices.Values(j.facts.Jobs), model.CompareIDs) {
			if other.Live() {
				key := namesake{other.User, other.Name}
				j.byName[key] = append(j.byName[key], other)
			}
		}
	}
	alike := j.byName[namesake{job.User, job.Name}]
	earlier, _ := slices.BinarySearchFunc(alike, job.Whole(), model.CompareIDs)
	first := max(0, earlier-1)
	for first > 0 && !waitsForNamesakes(alike[first]) {
		first--
	}
	return alike[first:earlier]
}

func waitsForNamesakes(job *model.Job) bool {
	isSingleton := func(dep model.Dependency) bool { return dep.Kind == "singleton" }
	return job.State.Waiting() && !job.Depends.AnyOne() && slices.ContainsFunc(job.Depends.List(), isSingleton)
}
