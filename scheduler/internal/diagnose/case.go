// Package diagnose explains a job's state, the same way for every scheduler.
// Gather asks the cluster for the facts, and Explain puts them into words.
package diagnose

import (
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/jobless"
	"hpcq/scheduler/internal/judge"
	"hpcq/scheduler/internal/progress"
	"hpcq/scheduler/internal/shell"
)

// Case is what is known about one job. Only Job and Now are required.
type Case struct {
	Job     *model.Job
	Now     time.Time
	Me      string // who ran the path check
	Contact string // the site's support address
	Place   backend.Place
	// Suggest makes an hpcq command for the cluster. It is nil unless hpcq edit could change the job.
	Suggest func(args ...string) string
	// RerunCommand runs the job again, as it can be pasted. It is empty unless hpcq could do that.
	RerunCommand string
	// RerunLacksScript says that it has FILE in place of the job's script.
	RerunLacksScript bool

	Detail  model.Detail
	Parts   []*model.Job // of a whole array, ended ones included
	Related []*model.Job // its parts; if it waits or may block, the owner's jobs and those that it depends on
	Ties    backend.Ties // of the related jobs
	Rivals  []*model.Job // everyone's jobs that wait in its queue
	Judge   *judge.Judge // nil if the site's rules were not looked at
	Down    []model.Node // those of a running job's nodes that are
	Use     model.Trend  // of a running job
	Path    *shell.PathReport
	Gaps    []Gap
	Pasted  *backend.Pasted // nil unless the job is from a message
	Script  *jobless.Script // one that was sent with it
	// SentOutput is what a message holds that may be the job's output, though it is not taken as its Stderr.
	SentOutput jobless.Output
	// UnknownError is a log in the message that may be its own, and ends in an error with no known cause.
	UnknownError *jobless.Log
	// IDIsFromLog says that only a log beside its record gives its id.
	IDIsFromLog bool

	RivalsHidden bool // the site may keep some of the Rivals from the user
	hasMovedOn   bool // the Job waited when it was listed, and did not when its request was

	Past *progress.Past // of a whole array; nil if it was not looked into
	Lost model.TaskSet  // those tasks of an ended array that left no trace

	// The ends of a failed job's output. Stdout is empty where both went to one file.
	Stdout, Stderr string
	Outputs        map[string]Output // of an array's failed tasks, by index; nil if none was looked for
}

// Gap is something that could not be found out.
type Gap struct {
	Subject string // "the nodes"
	Err     error
}

func competesForRoom(job *model.Job) bool {
	return job.Cause == model.OthersAhead || job.Cause == model.NoRoom
}

func waitsForAnother(job *model.Job) bool {
	return job.Cause == model.WaitsForJob || job.Cause == model.DeadDependency
}

func hasBadPath(job *model.Job) bool {
	return job.Cause == model.BadWorkDir || job.Cause == model.BadOutput
}
