// Package progress works out how far an array has come, and how long it may yet take. It does no I/O.
package progress

import (
	"maps"
	"slices"
	"strconv"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Past is what is known of an array beyond its rows in the queue, which forgets ended tasks.
// Its methods leave it unchanged. The zero Past knows nothing.
type Past struct {
	Extent backend.Extent

	tasks     map[int]*model.Job // the last run of each that has ended
	ranges    []*model.Job       // that ended together
	waited    model.TaskSet      // those that were seen in a range, and may run and go between two polls
	accounted bool               // accounting has told of the array, and so of all its tasks that ran
}

// WithExtent takes in how the array was submitted. What is told of an ended one may lack tasks, but invents none.
func (p Past) WithExtent(array *model.Job, extent backend.Extent) Past {
	p.Extent = extent
	if !array.Live() {
		p.waited = p.waited.Union(extent.Tasks)
	}
	return p
}

// WithRecords takes in what accounting says of the array's number, which an older job may have had too.
func (p Past) WithRecords(array *model.Job, records []*model.Job) Past {
	isAnothers := func(record *model.Job) bool {
		isOlder := array.Submitted.Since(record.Submitted).Or(0) >= model.NumberLasts
		return record.Base != array.Base || record.User != array.User || isOlder || !record.InArray()
	}
	own := slices.DeleteFunc(slices.Clone(records), isAnothers)
	p = p.WithRows(own)
	p.accounted = p.accounted || len(own) > 0
	return p
}

// WithRows remembers the tasks that have ended, and forgets the end of one that is in the queue again.
func (p Past) WithRows(rows []*model.Job) Past {
	tasks := make(map[int]*model.Job, len(p.tasks))
	maps.Copy(tasks, p.tasks)
	p.tasks = tasks
	p.ranges = slices.Clone(p.ranges)
	for _, row := range rows {
		if row.IsRange() {
			p.noteRange(row)
		} else {
			p.noteTask(row)
		}
	}
	return p
}

func (p *Past) noteRange(row *model.Job) {
	p.waited = p.waited.Union(row.TaskSet())
	isSame := func(known *model.Job) bool { return known.Task == row.Task }
	if row.State.Ended() && !slices.ContainsFunc(p.ranges, isSame) {
		p.ranges = append(p.ranges, row)
	}
}

func (p *Past) noteTask(row *model.Job) {
	index, err := strconv.Atoi(row.Task)
	if err != nil || row.Shape != model.Task {
		return
	}
	known := p.tasks[index]
	switch {
	case known != nil && !supersedes(row, known):
	case row.Live():
		p.tasks[index] = row.Vanished() // until something tells how this run ends
	default:
		p.tasks[index] = row
	}
}

// supersedes reports whether a row tells more of a task's last run than the one that is known.
func supersedes(row, known *model.Job) bool {
	switch {
	case row.Started.Known() && known.Started.Known() && row.Started != known.Started:
		return row.Started > known.Started
	case !known.State.Ended():
		return !row.Ended.Known() || row.Ended >= known.Submitted
	}
	// A poll can be older than a record, and still show the task as waiting or running.
	wasRequeued := row.State.Waiting() && row.Submitted >= known.Ended
	return wasRequeued
}

// Measure counts each task once: by its row in the queue if it is live, or else by its own end before a range's.
// parts must be all that the queue lists of the array. It reports false unless they name the tasks that are live.
func (p Past) Measure(parts []*model.Job, now model.Time) (model.Progress, bool) {
	var found model.Progress
	live := slices.DeleteFunc(slices.Clone(parts), func(part *model.Job) bool { return !part.Live() })
	var liveTasks model.TaskSet
	for _, part := range live {
		tasks := part.TaskSet()
		if len(tasks) == 0 {
			return found, false
		}
		found.Counts[part.State] += tasks.Count()
		liveTasks = append(liveTasks, tasks...)
	}
	p = p.WithRows(parts)
	gone := p.indexes().Without(liveTasks)
	ended, endedTasks := p.endsAmong(gone)
	for _, task := range ended {
		found.Counts[task.State]++
	}
	counted := liveTasks.Union(endedTasks)
	for _, together := range p.ranges {
		rest := together.TaskSet().Without(counted)
		found.Counts[together.State] += rest.Count()
		counted = counted.Union(rest)
	}
	gone = gone.Union(p.waited)
	if p.Extent.Sure {
		gone = gone.Union(p.Extent.Tasks)
	}
	found.Unrecorded = gone.Without(counted).Count()
	found.HasTotal = p.Extent.Sure || p.accounted
	found.Left = timeLeft(live, ended, now)
	return found, true
}

func (p Past) indexes() model.TaskSet {
	var indexes model.TaskSet
	for _, index := range slices.Sorted(maps.Keys(p.tasks)) {
		indexes = indexes.Append(index)
	}
	return indexes
}

// endsAmong is those of some known tasks of which it is known how they ended, and their indexes.
func (p Past) endsAmong(tasks model.TaskSet) (ends []*model.Job, indexes model.TaskSet) {
	for _, span := range tasks {
		for index := span.First; index <= span.Last; index += span.Step {
			if task := p.tasks[index]; task.State.Ended() {
				ends = append(ends, task)
				indexes = indexes.Append(index)
			}
		}
	}
	return ends, indexes
}
