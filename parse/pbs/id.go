package pbs

import (
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// SplitID fills in a job's ID, Base, Task, Shape and Tasks from an id such as "12", "12.srv", "12[3].srv", "12[4-6]"
// or "12[].srv". Of an id that a table cut short ("412.head.clus*") it keeps what is before the server.
func SplitID(id string, job *model.Job) bool {
	name, server, dotted := strings.Cut(id, ".")
	if strings.HasSuffix(server, "*") {
		id = name
	}
	base, inside, bracketed := strings.Cut(name, "[")
	task, closed := strings.CutSuffix(inside, "]")
	job.ID = id
	job.Base = base
	job.Task = task
	job.Shape = model.Single
	job.Tasks = model.Some(1)
	// "12.3" is a task of Grid Engine's, and names no server.
	badServer := dotted && strings.Trim(server, "0123456789-:,") == ""
	switch {
	case !text.Digits(base) || bracketed != closed || badServer:
		return false
	case !bracketed:
		return true
	case task == "":
		job.Shape = model.Whole
		job.Tasks = model.Opt[int]{}
		return true
	case text.Digits(task):
		job.Shape = model.Task
		return true
	}
	set, ok := model.ParseTasks(task)
	job.Shape = model.Unstarted
	job.Tasks = model.Some(set.Count())
	return ok
}

// WithTask is the id of other tasks of the job's array, or with none, of the array itself.
func WithTask(job *model.Job, task string) string {
	_, server, _ := strings.Cut(job.ID, "]")
	return job.Base + "[" + task + "]" + server
}
