// Package demo is a backend that simulates a cluster. Its people, jobs and files are made up.
package demo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// User is who hpcq is on the simulated clusters.
const User = "alice"

// keptInQueue is the seconds for which an ended job stays listed.
const keptInQueue = 5 * 60

// Backend is one simulated cluster. It moves on whenever it is asked something.
type Backend struct {
	Scheduler  model.Scheduler
	clock      func() time.Time
	queues     []model.Queue
	outageFrom model.Time // when its accounting goes down, if it ever does

	mu      sync.Mutex
	cluster *cluster // guarded by mu
	// expected has the request of each command that was planned to submit a job. It is guarded by mu.
	expected map[string]model.Amendment
}

// Clusters starts a Slurm and a Grid Engine cluster in the middle of a working day.
func Clusters(clock func() time.Time) []*Backend {
	return []*Backend{newSlurm(clock), newGridEngine(clock)}
}

func (b *Backend) now() model.Time { return model.TimeOf(b.clock()) }

// Jobs implements backend.Backend.
func (b *Backend) Jobs(_ context.Context, _ backend.Query, out *model.Listing) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := b.now()
	b.cluster.advanceTo(now)
	return b.cluster.list(out, func(j *job) bool { return j.Live() || now-j.Ended < keptInQueue })
}

// History implements backend.Backend.
func (b *Backend) History(_ context.Context, _ backend.Query, out *model.Listing) error {
	if b.isInOutage() {
		return errDaemonDown
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cluster.advanceTo(b.now())
	return b.cluster.list(out, func(j *job) bool { return j.State.Ended() })
}

// Detail implements backend.Backend.
func (b *Backend) Detail(_ context.Context, job *model.Job) (model.Detail, error) {
	stem := job.WorkDir + "/" + job.ID
	detail := model.Detail{
		Job:    job,
		Stdout: stem + ".out",
		Stderr: stem + ".err",
		Fields: []model.Field{
			{Name: "Command", Value: job.WorkDir + "/run.sh"},
			{Name: "State", Value: job.RawState},
		},
	}
	if b.Scheduler == model.GridEngine && job.State.Ended() {
		detail.OutputOrigin = "the job's id in the file's name"
	}
	if job.Cause == model.BadWorkDir {
		detail.Errors = []string{job.Reason}
	}
	if job.Name == restartedJob && job.Started.Known() {
		detail.Earlier = []model.Run{lostRun(job)}
		detail.Restarts = 1
	}
	return detail, nil
}

// restartedJob is the name of the job that a node failed under.
const restartedJob = "cluster_cells"

// lostRun makes up the run that came before the job's last.
func lostRun(job *model.Job) model.Run {
	const node = "cn17"
	run := *job
	run.State = model.Failed
	run.Cause = model.NodeFailed
	run.Hosts = node
	run.Started = job.Started - seconds(26*time.Hour)
	run.Elapsed = model.Some(12 * time.Minute)
	return model.Run{Job: &run, FailedNode: node}
}

// Nodes implements backend.Backend.
func (b *Backend) Nodes(_ context.Context, out *model.Listing) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cluster.advanceTo(b.now())
	var errs []error
	for _, node := range b.cluster.nodes {
		errs = append(errs, out.AddNode(node))
	}
	return errors.Join(errs...)
}

// Queues implements backend.Backend.
func (b *Backend) Queues(context.Context) ([]model.Queue, error) { return slices.Clone(b.queues), nil }

// Limits implements backend.Backend.
func (b *Backend) Limits(context.Context, string) ([]model.Limit, error) {
	if b.Scheduler != model.Slurm {
		return []model.Limit{{Owner: "maxujobs", Resource: model.RunningJobs, Per: model.PerUser, Value: 100}}, nil
	}
	limits := append(roomyLimits(), b.licenceStock())
	for _, qos := range []string{oneJobQOS, nextflowQOS, snakemakeQOS} {
		oneJob := model.Limit{Owner: "QOS " + qos, QOS: qos, Resource: model.RunningJobs, Per: model.PerUser, Value: 1}
		limits = append(limits, oneJob)
	}
	return limits, nil
}

// Shares implements backend.Backend.
func (b *Backend) Shares(context.Context) ([]model.FairShare, error) {
	if b.Scheduler != model.Slurm {
		return nil, errors.ErrUnsupported
	}
	return slices.Clone(fairShares), nil
}

// Version implements backend.Backend.
func (*Backend) Version(context.Context) (string, error) { return "simulated", nil }

// NodeShell implements backend.Backend.
func (*Backend) NodeShell(job *model.Job) ([]string, error) {
	const script = `printf 'On a real cluster, this would be a shell on %s. Press enter to go back. ' "$1"; read -r _`
	return []string{"sh", "-c", script, "hpcq", string(job.Hosts)}, nil
}
