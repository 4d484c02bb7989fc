package backend

import (
	"slices"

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
	single map[string][]int // those that are one task or component, by Job.Task
	wide   []widePart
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
	if len(all) <= 1 || isWide(job) {
		return Overlapping(job, all)
	}
	indexed := p.array(job.Base)
	places := slices.Clone(indexed.single[job.Task])
	tasks := job.TaskSet()
	for _, wide := range indexed.wide {
		if all[wide.place].Task == "" || wide.tasks.Overlaps(tasks) {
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
