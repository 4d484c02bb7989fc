// Package diagnose explains a job's state, the same way for every scheduler.
// Gather asks the cluster for the facts, and Explain puts them into words.
package diagnose

import (
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Case is what is known about one job. Only Job and Now are required.
type Case struct {
	Job     *model.Job
	Now     time.Time
	Me      string // who ran the path check
	Contact string // the site's support address
	Place   backend.Place

	Detail  model.Detail
	Parts   []*model.Job // of a whole array, ended ones included
	Related []*model.Job // the owner's jobs, and those that the job depends on
	Rivals  []*model.Job // everyone's jobs in its queue
	Site
	Path   *shell.PathReport
	Stderr string
	Gaps   []Gap
}

// Site is what a request is judged against. An error says why that part of it is missing.
type Site struct {
	Queues []model.Queue
	Nodes  []model.Node
	Limits []model.Limit // those of one user, beyond the queues' own

	QueuesErr, NodesErr, LimitsErr error
}

// Gap is something that could not be found out.
type Gap struct {
	Subject string // "the nodes"
	Err     error
}

// JudgesRequest reports whether the job's request is worth comparing with the limits:
// a job that can never start may show only "Priority" for as long as another waits ahead of it.
func JudgesRequest(job *model.Job) bool {
	return job.State == model.Pending || job.Cause == model.RequestLimit || job.Cause == model.NeverFits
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
