// Package backend defines what hpcq needs from a scheduler, and holds what the live schedulers share.
package backend

import (
	"context"
	"errors"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// Query narrows a listing. A backend may return more than was asked for; the caller filters.
type Query struct {
	User  string // empty for everyone
	Queue string
	// Like names jobs, each of which stands for the whole array that it is part of.
	Like []*model.Job
	// Aliases says that a number in Like may be a task's own, which brings that task of some other array.
	Aliases bool
	// Moved says that the jobs in Like were not found by their ids, and may have come from another server.
	Moved bool
	// Started asks only for jobs that have started, and Waiting only for those that have not.
	Started, Waiting bool
	// Since bounds a history.
	Since time.Duration
	// Until, if it is known, is when the history ends.
	Until model.Time
	// RealExits lets a history take one more request, to settle the exit codes that are in doubt.
	RealExits bool
}

// Step is one command of an action.
type Step struct {
	Args []string
	Jobs []*model.Job
	// Change is for a backend that runs no real command.
	Change model.Change
	// Connections is how many it makes, where the scheduler is Paced. Steps that share jobs then follow each other.
	Connections int
	// Regardless has it run even after the scheduler has refused an earlier step for its jobs.
	Regardless bool
}

// Backend is one cluster's scheduler. Its methods may be called concurrently.
// What only some schedulers can do is in abilities.go.
type Backend interface {
	Files

	// Jobs is the poll. It runs one command, unless the query names jobs.
	Jobs(ctx context.Context, query Query, out *model.Listing) error
	// History lists jobs that have ended. It may fail with ErrNoHistory.
	History(ctx context.Context, query Query, out *model.Listing) error
	Detail(ctx context.Context, job *model.Job) (model.Detail, error)
	Script(ctx context.Context, detail model.Detail) (string, error)

	// Nodes runs one command.
	Nodes(ctx context.Context, out *model.Listing) error
	Queues(ctx context.Context) ([]model.Queue, error)
	Version(ctx context.Context) (string, error)

	// Plan chooses the commands for a change, and runs none of them.
	Plan(change model.Change, jobs []*model.Job) ([]Step, error)
	// Do runs a step and returns the lines in which the scheduler objects.
	Do(ctx context.Context, step Step) (complaints []string, err error)
}

// Files reads the files of the cluster's login node.
type Files interface {
	ReadTail(ctx context.Context, path string, from, most int64) (shell.Chunk, error)
	// ReadTails reads the ends of many files with one command, and gives a Tail for each.
	ReadTails(ctx context.Context, files []shell.File, most int64) ([]shell.Tail, error)
	CheckPath(ctx context.Context, path string, write bool) (shell.PathReport, error)
	// CheckOnNode looks for folders on a compute node.
	CheckOnNode(ctx context.Context, node string, folders []string) []model.PathCheck
	// Pager is the command that shows a file.
	Pager(path string) []string
}

// ErrNoHistory means that the cluster keeps no record of ended jobs.
var ErrNoHistory = errors.New("this cluster keeps no history of ended jobs")

// ErrGone means that the scheduler no longer knows a job.
var ErrGone = errors.New("the scheduler no longer knows this job")
