package progress

import (
	"slices"

	"hpcq/parse/model"
)

// Rest has rows for the tasks of an ended array that its parts leave out: each one's end where that is known, and
// one row for those that are only known to have existed. parts must not be empty.
func (p Past) Rest(parts []*model.Job) []*model.Job {
	counted := model.TasksOf(parts).Sorted()
	rest, endedTasks := p.endsAmong(p.indexes().Without(counted))
	counted = counted.Union(endedTasks)
	for _, together := range p.ranges {
		if tasks := together.TaskSet().Without(counted); len(tasks) > 0 {
			rest = append(rest, together.WithTasks(tasks))
			counted = counted.Union(tasks)
		}
	}
	lost := p.indexes().Union(p.waited)
	if p.Extent.Sure {
		lost = lost.Union(p.Extent.Tasks)
	}
	lost = lost.Without(counted)
	if len(lost) == 0 || slices.ContainsFunc(parts, standsForCancelledTasks) {
		return rest
	}
	return append(rest, Traceless(parts[0]).WithTasks(lost))
}

// Slurm lists the waiting tasks that were cancelled together as the array's own row, with no indexes.
func standsForCancelledTasks(part *model.Job) bool {
	return part.Task == "" && part.State == model.Cancelled
}

// Accounted reports whether accounting has told of the array, and so of all its tasks that ran.
func (p Past) Accounted() bool { return p.accounted }

// AllCompleted reports whether every task that it knows of did.
func (p Past) AllCompleted() bool {
	measured, _ := p.Measure(nil, 0)
	return measured.Counts[model.Completed] == measured.Total()
}

// Traceless is the array of a part, with no outcome and nothing of that part's own run.
func Traceless(part *model.Job) *model.Job {
	array := &model.Job{
		Cluster: part.Cluster, Scheduler: part.Scheduler, ID: part.ID, Base: part.Base, Shape: part.Shape,
		Name: part.Name, User: part.User, Account: part.Account, Queue: part.Queue, QOS: part.QOS,
		Comment: part.Comment, Submitted: part.Submitted,
		CPUs: part.CPUs, GPUs: part.GPUs, Nodes: part.Nodes, Memory: part.Memory,
	}
	return array.Whole().Vanished()
}
