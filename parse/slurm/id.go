package slurm

import (
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// SplitID fills in a job's ID, Base, Task, Shape and Tasks from an id such as "812", "812_7", "812_[1-9%2]" or "15+0".
func SplitID(id string, job *model.Job) bool {
	job.ID = id
	job.Base = id
	job.Task = ""
	job.Shape = model.Single
	job.Tasks = model.Some(1)
	at := strings.IndexAny(id, "_+")
	if at < 0 {
		return text.Digits(id)
	}
	job.Base = id[:at]
	job.Task = id[at+1:]
	switch {
	case id[at] == '+':
		job.Shape = model.Component
	case strings.HasPrefix(job.Task, "["):
		splitRange(job)
		return text.Digits(job.Base) && strings.Trim(job.Task, "0123456789,-:.") == ""
	default:
		job.Shape = model.Task
	}
	return text.Digits(job.Base) && text.Digits(job.Task)
}

// splitShownID is SplitID for an id in output, where it may be cut short or, in an excerpt, missing.
func splitShownID(id string, job *model.Job) bool {
	if isCutID(id) {
		return splitCutID(id, job)
	}
	return SplitID(id, job) || id == model.UnknownID
}

func splitRange(job *model.Job) {
	inside, closed := strings.CutSuffix(job.Task[1:], "]")
	indexes, _, throttled := strings.Cut(inside, "%")
	job.Shape = model.Unstarted
	job.Task = strings.TrimSuffix(indexes, "+")
	job.Tasks = model.Opt[int]{}
	// A range that a narrow column cut short has an unknown count, unless the cut fell in the throttle.
	if set, ok := model.ParseTasks(indexes); ok && (closed || throttled) {
		job.ID = job.Base + "_[" + indexes + "]"
		job.Tasks = model.Some(set.Count())
	}
}
