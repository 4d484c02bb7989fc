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
	// Since bounds a history.
	Since time.Duration
}

// Step is one command of an action.
type Step struct {
	Args []string
	Jobs []*model.Job
	// Change is set by a backend that runs no real command.
	Change model.Change
}

// Backend is one scheduler. Its methods may be called concurrently.
type Backend interface {
	Files

	// SplitID reads an id as a user would type it.
	SplitID(id string, job *model.Job) bool

	// Jobs is the poll. It runs one command.
	Jobs(ctx context.Context, query Query, out *model.Listing) error
	// Causes says, in one command, why jobs whose Cause is ErrorState are errored.
	Causes(ctx context.Context, jobs []*model.Job) ([]*model.Job, error)
	// History lists jobs that have ended. It may fail with ErrNoHistory.
	History(ctx context.Context, query Query, out *model.Listing) error
	// HistoryLag is how long after it has left the queue a job may still be missing from History.
	HistoryLag() time.Duration
	Detail(ctx context.Context, job *model.Job) (model.Detail, error)
	Script(ctx context.Context, detail model.Detail) (string, error)

	// Nodes runs one command.
	Nodes(ctx context.Context, out *model.Listing) error
	Queues(ctx context.Context) ([]model.Queue, error)
	// Limits lists what binds a user beyond the limits of the queues.
	Limits(ctx context.Context, user string) ([]model.Limit, error)
	// Shares gives each user's fair share, from 0 to 1.
	Shares(ctx context.Context) (map[string]float64, error)
	// HidesOthers reports whether the site shows users only their own jobs.
	HidesOthers(ctx context.Context) bool
	// Estimate asks when a job would start, without submitting it. A refusal is a *Refusal.
	Estimate(ctx context.Context, queue string, request model.Request) (model.Time, error)
	Version(ctx context.Context) (string, error)

	// Plan chooses the commands for a change, and runs none of them.
	Plan(change model.Change, jobs []*model.Job) ([]Step, error)
	// Do runs a step and returns the lines in which the scheduler objects.
	Do(ctx context.Context, step Step) (complaints []string, err error)
	// NodeShell is the command that opens a shell where the job runs.
	NodeShell(job *model.Job) ([]string, error)
}

// Files reads the files of the cluster's login node.
type Files interface {
	ReadTail(ctx context.Context, path string, from, most int64) (shell.Chunk, error)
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

// Refusal is the scheduler's answer that a job would not be accepted.
type Refusal struct{ Words string }

func (r *Refusal) Error() string { return r.Words }

// Basic gives the answers of a scheduler that lacks the optional abilities.
type Basic struct{}

// Causes implements Backend.
func (Basic) Causes(context.Context, []*model.Job) ([]*model.Job, error) { return nil, nil }

// HistoryLag implements Backend.
func (Basic) HistoryLag() time.Duration { return 0 }

// Limits implements Backend.
func (Basic) Limits(context.Context, string) ([]model.Limit, error) { return nil, nil }

// Shares implements Backend.
func (Basic) Shares(context.Context) (map[string]float64, error) { return nil, nil }

// HidesOthers implements Backend.
func (Basic) HidesOthers(context.Context) bool { return false }

// Estimate implements Backend.
func (Basic) Estimate(context.Context, string, model.Request) (model.Time, error) { return 0, nil }

// NodeShell implements Backend.
func (Basic) NodeShell(job *model.Job) ([]string, error) {
	hosts := job.Hosts.Names()
	if len(hosts) == 0 {
		return nil, errors.New("the scheduler does not say which node the job is on")
	}
	return []string{"ssh", "-t", "--", hosts[0]}, nil
}
