package demo

import (
	"slices"
	"strconv"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// makeArray turns a waiting job into an array, of which throttle tasks run at once.
func (c *cluster) makeArray(j *job, tasks, throttle int) {
	j.throttle = throttle
	c.setTasks(j, model.Unstarted, "1-"+strconv.Itoa(tasks), tasks)
	j.indexes = j.TaskSet()
	c.putInLine(j)
}

// startTasks starts as many of an array's tasks as its throttle and the nodes allow.
func (c *cluster) startTasks(array *job) {
	running := 0
	for _, j := range c.jobs {
		if j.Base == array.Base && j.State.Active() {
			running++
		}
	}
	for running < array.throttle && array.Tasks.Or(0) > 0 {
		task := c.splitOffTask(array)
		started := c.start(task, 0)
		if !started {
			c.putInLine(task)
			return
		}
		running++
	}
}

// splitOffTask makes a job of the first task in an array's unstarted range.
func (c *cluster) splitOffTask(array *job) *job {
	first := array.TaskSet()[0].First
	task := *array
	c.setTasks(&task, model.Task, strconv.Itoa(first), 1)
	task.runTime += time.Duration(c.draw(0, 40)) * time.Second
	if rest := array.TaskSet().Without(task.TaskSet()); len(rest) > 0 {
		c.setTasks(array, model.Unstarted, rest.String(), rest.Count())
	} else {
		array.Tasks = model.Some(0)
		c.jobs = slices.DeleteFunc(c.jobs, func(j *job) bool { return j == array })
	}
	c.jobs = append(c.jobs, &task)
	return &task
}

// splitOff makes a job of the named tasks of an unstarted range, so that a change to them spares the rest.
// It returns j itself if all of it is named.
func (c *cluster) splitOff(j *job, named *model.Job) *job {
	rest := j.TaskSet().Without(named.TaskSet())
	if j.Shape != model.Unstarted || !named.InArray() || len(rest) == 0 {
		return j
	}
	taken := j.TaskSet().Without(rest)
	part := *j
	c.setTasks(&part, pick.If(taken.Count() == 1, model.Task, model.Unstarted), taken.String(), taken.Count())
	c.setTasks(j, model.Unstarted, rest.String(), rest.Count())
	c.jobs = append(c.jobs, &part)
	return &part
}

// setTasks says which of its array's tasks a job stands for, and gives it the id of those.
func (c *cluster) setTasks(j *job, shape model.Shape, tasks string, count int) {
	j.Shape = shape
	j.Task = tasks
	j.Tasks = model.Some(count)
	switch {
	case c.scheduler == model.GridEngine:
		j.ID = j.Base + "." + tasks
	case shape == model.Task:
		j.ID = j.Base + "_" + tasks
	default:
		j.ID = j.Base + "_[" + tasks + "]"
	}
}
