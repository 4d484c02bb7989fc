package gridengine

import (
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// SplitID fills in a job's ID, Base, Task, Shape and Tasks from an id such as "5", "5.7" or "5.7-39:2".
func SplitID(id string, job *model.Job) bool {
	number, tasks, _ := strings.Cut(id, ".")
	return setID(job, number, tasks)
}

func setID(job *model.Job, number, tasks string) bool {
	job.ID = number
	job.Base = number
	job.Task = tasks
	job.Shape = model.Single
	job.Tasks = model.Some(1)
	if tasks == "" {
		return text.Digits(number)
	}
	job.ID = number + "." + tasks
	set, ok := model.ParseTasks(tasks)
	if text.Digits(tasks) {
		job.Shape = model.Task
	} else {
		job.Shape = model.Unstarted
		job.Tasks = model.Some(set.Count())
	}
	return ok && text.Digits(number)
}
