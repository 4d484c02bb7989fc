package rules

import (
	"fmt"

	"hpcq/parse/model"
)

// Record is a job's request as its scheduler keeps it, which is what a change has to start from.
type Record interface {
	// Job names the job, or those of its tasks, that the record is of.
	Job() *model.Job
	// Asks is what it asks for now.
	Asks() model.Amendment
	// Amend works out the commands that change the request, and keep all else in it.
	Amend(to model.Amendment) (Rewrite, error)
}

// Restating is a Record that can show a change in other terms than it was made in. The scheduler has its own way of
// writing names, and once a job has started its record has what it was given.
type Restating interface {
	// Restates reports whether an aspect of the record is what the scheduler may make of the rewrite.
	Restates(rewrite Rewrite, aspect model.Aspect) bool
}

// Detached is a Record that takes a change even after its job, or some of its tasks, have started.
// Those then run on as they were.
type Detached interface {
	// OfRun is the request that a started job or task has, given its row, if the scheduler shows that.
	OfRun(row *model.Job) (run Record, isShown bool)
}

// Rewrite is how a scheduler is told of an amendment.
type Rewrite struct {
	// Commands lack the ids of the jobs, and run in this order.
	Commands [][]string
	// Gives is all that the job will ask for, as the scheduler rounds it.
	Gives model.Amendment
	// Pieces is the number of tasks, slots or chunks, if that changes.
	Pieces int
	// Warnings are sentences to read before saying yes.
	Warnings []string
	// Narrows says that it puts one number in place of a range, which is a change even where the totals stay.
	Narrows bool
}

// Paths is where a job starts and writes. An output may be relative to the working directory, which "." is itself.
type Paths struct {
	WorkDir string
	Outputs []string
}

// Located is a Record that knows its job's paths.
type Located interface{ Paths() Paths }

// NoQOS is the refusal of a scheduler that has no such thing.
func NoQOS(scheduler model.Scheduler) error {
	return fmt.Errorf("%s has no QOS; its limits go by queue and project", scheduler.Title())
}

// EvenShare is each one's part of a total. It fails if the parts would differ. holder is a singular noun.
func EvenShare(total int, resource model.Resource, among int, holder string) (int, error) {
	among = max(1, among)
	if total%among != 0 {
		const format = "%s cannot be shared evenly among its %s; ask for a multiple of %d"
		return 0, fmt.Errorf(format, resource.Amount(int64(total)), model.Plural(among, holder), among)
	}
	return total / among, nil
}
