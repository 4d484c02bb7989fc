package scheduler

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"

	"hpcq/parse/model"
)

// taskRows is the rows of one job, from the queue or the records, arranged so that a task is found at once.
type taskRows struct {
	tasks  map[int]*model.Job // rows of one task or component, by its index
	ranges []*model.Job       // one for each state
	bare   *model.Job         // names no task: a plain job, an array's own row, or a range that was cut short
}

// arrange keeps the latest of rows that name the same.
func arrange(rows []*model.Job) taskRows {
	var arranged taskRows
	var ranges []*model.Job
	for _, row := range rows {
		index, isOne := indexOf(row)
		switch {
		case isOne:
			arranged.setTask(index, latest(arranged.tasks[index], row))
		case len(row.TaskSet()) > 0:
			ranges = append(ranges, row)
		default:
			arranged.bare = latest(arranged.bare, row)
		}
	}
	arranged.ranges = joinByState(ranges)
	return arranged
}

func indexOf(row *model.Job) (index int, isOne bool) {
	if row.Task == "" || row.IsRange() {
		return 0, false
	}
	index, err := strconv.Atoi(row.Task)
	return index, err == nil
}

func (r *taskRows) setTask(index int, row *model.Job) {
	if r.tasks == nil {
		r.tasks = map[int]*model.Job{}
	}
	r.tasks[index] = row
}

// latest is the row of the later job or attempt. known may be nil.
func latest(known, row *model.Job) *model.Job {
	if known == nil || row.Live() {
		return row
	}
	order := cmp.Or(cmp.Compare(known.Submitted, row.Submitted), cmp.Compare(known.Started, row.Started))
	if known.Live() || order > 0 {
		return known
	}
	return row
}

func joinByState(ranges []*model.Job) []*model.Job {
	if len(ranges) < 2 {
		return ranges
	}
	var joined []*model.Job
	for _, state := range model.States() {
		alike := only(ranges, func(row *model.Job) bool { return row.State == state })
		if len(alike) > 0 {
			joined = append(joined, alike[0].WithTasks(tasksIn(alike)))
		}
	}
	return joined
}

// tasksIn is the indexes of all the rows' tasks or components.
func tasksIn(rows []*model.Job) model.TaskSet {
	var indexes []int
	var sets []model.TaskSet
	for _, row := range rows {
		if index, isOne := indexOf(row); isOne {
			indexes = append(indexes, index)
		} else {
			sets = append(sets, row.TaskSet())
		}
	}
	return unionOf(append(sets, setOf(indexes)))
}

// unionOf joins by halves, which spares a quadratic cost. There must be at least one set.
func unionOf(sets []model.TaskSet) model.TaskSet {
	if len(sets) == 1 {
		return sets[0]
	}
	half := len(sets) / 2
	return unionOf(sets[:half]).Union(unionOf(sets[half:]))
}

// setOf reorders the indexes.
func setOf(indexes []int) model.TaskSet {
	slices.Sort(indexes)
	var tasks model.TaskSet
	for _, index := range slices.Compact(indexes) {
		tasks = tasks.Append(index)
	}
	return tasks
}

func (r taskRows) hasParts() bool {
	return len(r.tasks)+len(r.ranges) > 0 || r.bare != nil && r.bare.Shape != model.Single
}

// indexes is those of the tasks that have a row of their own.
func (r taskRows) indexes() model.TaskSet { return setOf(slices.Collect(maps.Keys(r.tasks))) }

// allIndexes takes in the ranges too.
func (r taskRows) allIndexes() model.TaskSet { return r.indexes().Union(tasksIn(r.ranges)) }

// among yields the tasks that have a row of their own and are in the set.
func (r taskRows) among(set model.TaskSet) iter.Seq2[int, *model.Job] {
	return func(yield func(int, *model.Job) bool) {
		if len(set) == 0 {
			return
		}
		for _, span := range r.indexes().Intersect(set) {
			for index := span.First; index <= span.Last; index += span.Step {
				if !yield(index, r.tasks[index]) {
					return
				}
			}
		}
	}
}

// within is the rows of some tasks. With no tasks it is all the rows.
func (r taskRows) within(tasks model.TaskSet) taskRows {
	if len(tasks) == 0 {
		return r
	}
	kept := taskRows{tasks: maps.Collect(r.among(tasks))}
	for _, row := range r.ranges {
		if shared := row.TaskSet().Intersect(tasks); len(shared) > 0 {
			kept.ranges = append(kept.ranges, row.WithTasks(shared))
		}
	}
	// The array's own row may stand for these tasks, unless they are listed one by one.
	mayHoldThem := r.bare != nil && r.bare.Live() && len(tasks.Without(kept.allIndexes())) > 0
	if mayHoldThem {
		kept.bare = r.bare
	}
	return kept
}

// all is the rows, in the order of their indexes.
func (r taskRows) all() []*model.Job {
	var rows []*model.Job
	for _, index := range slices.Sorted(maps.Keys(r.tasks)) {
		rows = append(rows, r.tasks[index])
	}
	rows = append(rows, r.ranges...)
	if r.bare != nil {
		rows = append(rows, r.bare)
	}
	return rows
}
