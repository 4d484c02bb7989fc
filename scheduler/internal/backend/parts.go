package backend

import (
	"slices"
	"strconv"

	"hpcq/parse/model"
)

// Parts finds, in a listing, the jobs that share a task with a given one. Asked about every task of an array,
// it takes time by their number and not by its square. It serves one goroutine.
type Parts struct {
	byBase map[string][]*model.Job
	arrays map[string]*array // made when first asked for
}

// array indexes the parts of one base by their places among them.
type array struct {
	single  map[string][]int // those that are one task or component, by Job.Task
	indexes []int            // of the single tasks, in order; made when a range is first asked about
	wide    []widePart
}

// widePart is a range, or a job as a whole.
type widePart struct {
	place int
	tasks model.TaskSet
}

// IndexParts indexes a listing.
func IndexParts(jobs []*model.Job) Parts {
	return Parts{byBase: ByBase(jobs), arrays: map[string]*array{}}
}

// Of is all the parts that have the base id.
func (p Parts) Of(base string) []*model.Job { return p.byBase[base] }

// Overlapping is the parts that share a task with the job, in the listing's order and in a slice of their own.
func (p Parts) Overlapping(job *model.Job) []*model.Job {
	all := p.byBase[job.Base]
	if len(all) <= 1 || job.Task == "" {
		return Overlapping(job, all)
	}
	indexed := p.array(job.Base)
	tasks := job.TaskSet()
	places := slices.Clone(indexed.single[job.Task])
	if job.IsRange() {
		places = indexed.singlesIn(tasks)
	}
	for _, wide := range indexed.wide {
		named := all[wide.place].Task
		if named == "" || named == job.Task || shareTask(wide.tasks, tasks) {
			places = append(places, wide.place)
		}
	}
	slices.Sort(places)
	var shared []*model.Job
	for _, place := range places {
		shared = append(shared, all[place])
	}
	return shared
}

// Uncovered is the tasks of the job that no part has. It is nil if there are none.
func (p Parts) Uncovered(job *model.Job) *model.Job {
	shared := p.Overlapping(job)
	if len(shared) == 0 {
		return job
	}
	var covered model.TaskSet
	for _, part := range shared {
		tasks := part.TaskSet()
		if len(tasks) == 0 {
			return nil // it stands for the whole job
		}
		covered = append(covered, tasks...)
	}
	rest := job.TaskSet().Without(covered)
	if len(rest) == 0 {
		return nil
	}
	return job.WithTasks(rest)
}

// shareTask spares two sparse sets a comparison of each span with each.
func shareTask(a, b model.TaskSet) bool {
	if len(a) <= 1 || len(b) <= 1 {
		return a.Overlaps(b)
	}
	return len(a.Intersect(b)) > 0
}

// singlesIn is the places of the single tasks that are in the set.
func (a *array) singlesIn(tasks model.TaskSet) []int {
	if a.indexes == nil {
		for task := range a.single {
			if index, err := strconv.Atoi(task); err == nil {
				a.indexes = append(a.indexes, index)
			}
		}
		slices.Sort(a.indexes)
	}
	var places []int
	for _, span := range tasks {
		first, _ := slices.BinarySearch(a.indexes, span.First)
		end, _ := slices.BinarySearch(a.indexes, span.Last+1)
		for _, index := range a.indexes[first:end] {
			if (index-span.First)%span.Step == 0 {
				places = append(places, a.single[strconv.Itoa(index)]...)
			}
		}
	}
	return places
}

func isWide(job *model.Job) bool { return job.Task == "" || job.IsRange() }

func (p Parts) array(base string) *array {
	if indexed := p.arrays[base]; indexed != nil {
		return indexed
	}
	indexed := &array{single: map[string][]int{}}
	for place, part := range p.byBase[base] {
		if isWide(part) {
			indexed.wide = append(indexed.wide, widePart{place, part.TaskSet()})
		} else {
			indexed.single[part.Task] = append(indexed.single[part.Task], place)
		}
	}
	p.arrays[base] = indexed
	return indexed
}
