package slurm

import (
	"io"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
)

var taskColumns = []column{
	{"JobArrayID", fieldID},
	{"State", fieldState},
	{"Reason", fieldReason},
	{"Dependency", fieldDependency},
}

// TaskFormat is the argument of squeue --array -O whose output ReadTasks reads.
func (s Separator) TaskFormat() string { return s.format(optionsOf(taskColumns)) }

// taskGroup is what some tasks of an array have in common.
type taskGroup struct{ base, state, reason, dependency string }

func (g taskGroup) clone() taskGroup {
	return taskGroup{
		strings.Clone(g.base), strings.Clone(g.state), strings.Clone(g.reason), strings.Clone(g.dependency),
	}
}

// ReadTasks reads the output of squeue --array -O with TaskFormat. Tasks of an array that have the same state and
// reason become one job as they are read, so memory grows with the ranges and not with the tasks.
func ReadTasks(r io.Reader, sep Separator, out *model.Listing) error {
	var groups []taskGroup
	tasksOf := map[taskGroup]*model.TaskSet{}
	rows := delimited{sep: sep, end: recordEnd + "\n", width: len(taskColumns), asText: borrowed}
	err := rows.read(r, out, func(cells []string) error {
		base, task, _ := strings.Cut(cells[0], "_")
		index, err := strconv.ParseUint(task, 10, 32)
		if err != nil {
			return out.Skip(strings.Join(cells, " "))
		}
		group := taskGroup{base: base, state: cells[1], reason: cells[2], dependency: cells[3]}
		tasks := tasksOf[group]
		if tasks == nil {
			group = group.clone()
			groups = append(groups, group)
			tasks = &model.TaskSet{}
			tasksOf[group] = tasks
		}
		*tasks = tasks.Append(int(index))
		return nil
	})
	if err != nil {
		return err
	}
	b := newBuilder(time.UTC)
	for _, group := range groups {
		if err := b.addGroup(group, tasksOf[group].Sorted(), out); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addGroup(group taskGroup, tasks model.TaskSet, out *model.Listing) error {
	rec := record{
		fieldID: group.base, fieldState: group.state, fieldReason: group.reason, fieldDependency: group.dependency,
	}
	var job model.Job
	if !b.build(&rec, &job) {
		return out.Skip(group.base)
	}
	return out.Add(job.WithTasks(tasks))
}
