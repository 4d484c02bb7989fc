package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// ends is how the parts of one job stand.
type ends struct {
	parts []*model.Job  // the last run of each that has ended, in the order of their ids; at least one
	live  model.TaskSet // the tasks that are in the queue
	// submitted is the tasks that the array had, as far as that is known.
	submitted model.TaskSet
}

func (e ends) isArray() bool { return e.parts[0].InArray() }

// tasks is those of the ended parts that keep picks.
func (e ends) tasks(keep func(*model.Job) bool) model.TaskSet {
	tasks := model.TasksOf(only(e.parts, keep))
	return tasks.Sorted()
}

// readEnds lists a job in the queue and in the records. It fails if no part of it has ended.
func (c *Cluster) readEnds(ctx context.Context, job *model.Job) (ends, error) {
	query := backend.Query{User: job.User, Like: []*model.Job{job}}
	listed, err := c.list(ctx, query)
	if err != nil {
		return ends{}, err
	}
	records, err := c.ended(ctx, query)
	if err != nil && !errors.Is(err, ErrNoHistory) {
		return ends{}, err
	}
	isOfJob := func(record *model.Job) bool { return job.Submitted.Since(record.Submitted).Or(0) < model.NumberLasts }
	// A record comes last, so that it wins over the queue's row of the same run: it knows what the job used.
	parts := lastAttempts(only(slices.Concat(listed, only(records, isOfJob)), hasEnded))
	live := only(listed, isLive)
	if slices.ContainsFunc(parts, func(part *model.Job) bool { return part.Shape == model.Component }) {
		return ends{}, errors.New("it is a heterogeneous job; submit it yourself")
	}
	var found ends
	if slices.ContainsFunc(slices.Concat(parts, live), (*model.Job).InArray) {
		found = arrayEnds(parts, live)
	} else if len(live) == 0 {
		found.parts = parts
	}
	switch {
	case len(found.parts) == 0 && len(live) > 0:
		return found, errNotEnded
	case len(found.parts) == 0:
		return found, errors.New("the scheduler has no record of how it ended; if it has only just, try again")
	case found.isArray():
		extents, _ := backend.Extents(ctx, c.backend, []*model.Job{job}) // with none, no task is known to be lost
		found.submitted = extents[job.Base].Tasks
	}
	return found, nil
}

// arrayEnds gives each task to one part: the queue's if it is live, or else its own record before a range's.
func arrayEnds(ended, live []*model.Job) ends {
	var found ends
	for _, part := range live {
		found.live = found.live.Union(part.TaskSet())
	}
	taken := slices.Clone(found.live)
	for _, part := range ended {
		if part.Shape == model.Task && !found.live.Overlaps(part.TaskSet()) {
			found.parts = append(found.parts, part)
			taken = append(taken, part.TaskSet()...)
		}
	}
	for _, part := range only(ended, (*model.Job).IsRange) {
		if rest := part.TaskSet().Without(taken); len(rest) > 0 {
			found.parts = append(found.parts, part.WithTasks(rest))
			taken = append(taken, rest...)
		}
	}
	slices.SortFunc(found.parts, model.CompareIDs)
	return found
}

// pickTasks settles what is run again.
func (d *draft) pickTasks(ctx context.Context) error {
	d.Again = d.ends.parts[0]
	d.parts = d.ends.parts
	if !d.ends.isArray() {
		if len(d.options.Tasks) > 0 || d.options.Like.Known() {
			return errors.New("it is not an array, so it has no tasks to choose")
		}
		if d.Again.State == model.Completed {
			d.note("It completed the last time.")
		}
		return nil
	}
	var err error
	d.tasks, err = d.wantedTasks(ctx)
	if err != nil {
		return err
	}
	if running := d.tasks.Intersect(d.ends.live); len(running) > 0 {
		return fmt.Errorf("%s not ended", tasksHave(running))
	}
	known := d.ends.tasks(hasEnded).Union(d.ends.submitted)
	if unknown := d.tasks.Without(known); len(unknown) > 0 && len(d.ends.submitted) > 0 {
		return fmt.Errorf("%s never been part of it", tasksHave(unknown))
	}
	if unrecorded := d.tasks.Without(d.ends.tasks(hasEnded)); len(unrecorded) > 0 {
		d.note("Of these, %s no record.", tasksHave(unrecorded))
	}
	if completed := d.tasks.Intersect(d.ends.tasks(isCompleted)); len(completed) > 0 {
		d.note("Of these, %s completed before.", tasksHave(completed))
	}
	d.parts = only(d.parts, func(part *model.Job) bool { return part.TaskSet().Overlaps(d.tasks) })
	if len(d.parts) == 0 {
		d.parts = []*model.Job{d.Again.WithTasks(d.tasks).Vanished()}
	}
	d.Again = d.parts[0].WithTasks(d.tasks)
	return nil
}

func isCompleted(job *model.Job) bool { return job.State == model.Completed }

func (d *draft) wantedTasks(ctx context.Context) (model.TaskSet, error) {
	if len(d.options.Tasks) > 0 {
		return model.TaskSet{}.Union(d.options.Tasks), nil
	}
	if index, given := d.options.Like.Get(); given {
		return d.groupOf(ctx, index)
	}
	undone := d.ends.tasks(func(part *model.Job) bool { return !isCompleted(part) })
	lost := d.ends.submitted.Without(d.ends.tasks(hasEnded)).Without(d.ends.live)
	live := d.ends.live
	if !d.whole {
		undone = undone.Intersect(d.among)
		lost = lost.Intersect(d.among)
		live = live.Intersect(d.among)
	}
	var leftOut []string
	if len(lost) > 0 {
		leftOut = append(leftOut, tasksHave(lost)+" no record, and may never have started; --tasks takes any")
	}
	if len(live) > 0 {
		leftOut = append(leftOut, tasksHave(live)+" not ended")
	}
	wanted := undone.Union(d.named)
	if len(wanted) == 0 {
		return nil, errors.New("no task of it is known to have failed or been cancelled; " +
			cmp.Or(append(leftOut, "name those to run again with --tasks")...))
	}
	for _, clause := range leftOut {
		d.note("Left out: %s.", clause)
	}
	return wanted, nil
}

func (d *draft) groupOf(ctx context.Context, index int) (model.TaskSet, error) {
	groups, err := d.Groups(ctx)
	if err != nil {
		return nil, err
	}
	why := d.cluster.Suggest("why", d.Job.ID)
	for _, group := range groups {
		if !group.Tasks.Has(index) {
			continue
		}
		if group.Unread && group.Tasks.Count() > 1 {
			const format = "%s no log of their own that hpcq has read, so their causes may differ; " +
				"%s says more, and --tasks takes any"
			return nil, fmt.Errorf(format, tasksHave(group.Tasks), why)
		}
		d.note("Their cause: %s.", group.Cause)
		return group.Tasks, nil
	}
	return nil, fmt.Errorf("task %d has not failed; %s shows those that have", index, why)
}

// tasksHave reads "task 4 has" or "tasks 2,7 have".
func tasksHave(tasks model.TaskSet) string {
	const mostSpans = 8
	switch {
	case tasks.Count() == 1:
		return "task " + tasks.String() + " has"
	case len(tasks) > mostSpans:
		return model.Plural(tasks.Count(), "task") + " have"
	}
	return "tasks " + tasks.String() + " have"
}

// step is the distance between the array's indexes.
func (e ends) step() int {
	all := e.tasks(hasEnded).Union(e.live).Union(e.submitted)
	if len(all) == 0 {
		return 1
	}
	step := 0
	for _, span := range all {
		step = model.CommonDivisor(step, span.First-all[0].First)
		if span.Last > span.First {
			step = model.CommonDivisor(step, span.Step)
		}
	}
	return max(1, step)
}
