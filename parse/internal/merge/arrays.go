package merge

import (
	"fmt"
	"slices"

	"hpcq/parse/model"
)

// settleArrays counts each task once, where blocks show an array whole, by ranges and by tasks.
func (r *roster) settleArrays() {
	type arrayID struct {
		cluster, base string
		namesakes     int
	}
	arrays := map[arrayID][]*sighting{}
	for _, job := range r.jobs {
		id := arrayID{job.Cluster, job.Base, job.namesakes}
		arrays[id] = append(arrays[id], job)
	}
	for _, parts := range arrays {
		if len(parts) > 1 {
			trimRanges(parts)
			shareOutWhole(parts)
		}
	}
	r.jobs = slices.DeleteFunc(r.jobs, func(job *sighting) bool { return job.isAbsorbed })
}

// trimRanges takes out of each range the tasks that another block shows by themselves, or in a range further down.
func trimRanges(parts []*sighting) {
	var ranges []*sighting
	for _, part := range parts {
		if part.IsRange() {
			ranges = append(ranges, part)
		}
	}
	if len(ranges)*len(parts) > maxComparisons {
		return
	}
	for _, tasks := range ranges {
		var taken model.TaskSet
		for _, other := range parts {
			outranks := other.Shape == model.Task || other.IsRange() && other.at > tasks.at
			switch {
			case other.isAbsorbed || tasks.isAbsorbed || shareBlock(tasks, other):
			case isCutRangeOf(tasks, other):
				other.absorb(tasks)
				tasks.isAbsorbed = true
			case outranks && tasks.Tasks.Known() && other.Tasks.Known() && tasks.Overlaps(&other.Job):
				taken = append(taken, other.TaskSet()...)
				other.learnFromRange(tasks)
			}
		}
		tasks.leaveOut(taken)
	}
}

func isCutRangeOf(cut, other *sighting) bool {
	return !cut.Tasks.Known() && other.IsRange() && mayBeCutOf(cut.Task, other.Task)
}

// learnFromRange leaves a part's state as it is: a task leaves its range, and does not go back.
func (s *sighting) learnFromRange(tasks *sighting) {
	if agree(&s.Job, &tasks.Job) {
		s.absorb(tasks)
		return
	}
	fillIdentity(&s.Job, &tasks.Job)
	s.differences = append(s.differences, fmt.Sprintf("is %s in %s, and %s in %s; hpcq goes by %s",
		stateWords(&tasks.Job), tasks.where, stateWords(&s.Job), s.where, s.where))
}

func (s *sighting) leaveOut(taken model.TaskSet) {
	if len(taken) == 0 {
		return
	}
	rest := s.TaskSet().Without(taken)
	if len(rest) == 0 {
		s.isAbsorbed = true
		return
	}
	s.Job = *s.WithTasks(rest)
}

// shareOutWhole gives what a record says of a whole array to its parts. It stays beside them unless a table has listed
// those that are in the queue, or they are all that it has.
func shareOutWhole(parts []*sighting) {
	at := slices.IndexFunc(parts, func(part *sighting) bool { return part.Task == "" })
	if at < 0 {
		return
	}
	array := parts[at]
	isListed := false
	tasks := 0
	for _, part := range parts {
		if part.Task == "" || part.isAbsorbed || shareBlock(array, part) || areStrangers(&array.Job, &part.Job) {
			continue
		}
		isListed = isListed || part.Live() && (part.fullness == row || part.IsRange())
		tasks += part.Tasks.Or(1)
		part.learnFromArray(array)
	}
	total, isCounted := array.Tasks.Get()
	array.isAbsorbed = isListed || isCounted && tasks >= total
	if isCounted && !array.isAbsorbed {
		array.Tasks = model.Some(total - tasks)
	}
}

// learnFromArray takes an array's reason only for a part that waits as it does, and never its run or its ending.
func (s *sighting) learnFromArray(array *sighting) {
	sharesReason := s.State.Waiting() && (array.State == s.State || array.State == model.Unknown)
	if sharesReason && !reasonsDiffer(&s.Job, &array.Job) {
		s.absorb(array)
		return
	}
	fillIdentity(&s.Job, &array.Job)
	fillRequest(&s.Job, &array.Job)
}
