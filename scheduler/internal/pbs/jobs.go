package pbs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// qstat lists jobs. Torque is asked for XML, since its text cannot be kept from wrapping; PBS's JSON is unreliable.
func (b *Backend) qstat(ctx context.Context, args []string, options pbs.Options, out *model.Listing) error {
	options.Zone = time.UTC
	read := pbs.ReadJobs
	if b.torque {
		read = pbs.ReadXML
	}
	command := append([]string{"qstat"}, args...)
	return b.List(ctx, command, out, func(r io.Reader) error { return read(r, options, out) })
}

// Jobs implements backend.Backend.
func (b *Backend) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	if b.torque {
		return b.qstat(ctx, []string{"-t", "-x"}, folded, out) // with -u it would print a table
	}
	if server, isOne := serverOf(query.Like); isOne {
		answered, err := b.jobsByID(ctx, query.Like, server, out)
		if answered {
			return err
		}
	}
	user := cmp.Or(query.User, backend.Owner(query.Like))
	return b.qstat(ctx, ofUser([]string{"-f", "-w", "-t"}, user), folded, out)
}

var folded = pbs.Options{Fold: true}

func ofUser(args []string, user string) []string {
	if user == "" {
		return args
	}
	return append(args, "-u", user)
}

// serverOf is what ends the ids of jobs that were all listed with the same server.
func serverOf(jobs []*model.Job) (server string, isOne bool) {
	for i, job := range jobs {
		_, its, _ := strings.Cut(job.ID, ".")
		if onlyTyped(job) || i > 0 && its != server {
			return "", false
		}
		server = its
	}
	return server, len(jobs) > 0
}

// onlyTyped reports whether no more is known of a job than an id, which may lack its brackets.
func onlyTyped(job *model.Job) bool { return job.User == "" }

// jobsByID costs the server only those jobs, and gives each array with its parent. But qstat asks the server
// that an id names, which does not list a job that has moved here from there. So an empty answer is taken
// only for ids like those that have had an answer before.
func (b *Backend) jobsByID(
	ctx context.Context, jobs []*model.Job, server string, out *model.Listing,
) (answered bool, err error) {
	err = b.qstat(ctx, append([]string{"-f", "-w", "-t", "-E"}, wholeIDs(jobs)...), folded, out)
	if len(out.Jobs)+out.Unreadable > 0 {
		b.homeServer.Store(&server)
	}
	home := b.homeServer.Load()
	unheard := errors.Is(err, shell.ErrInterrupted)
	return unheard || home != nil && *home == server, unlessGone(err)
}

// wholeIDs names each job once, and an array as a whole, which the server knows only with its brackets.
func wholeIDs(jobs []*model.Job) []string {
	var ids []string
	for _, job := range jobs {
		if job.Shape != model.Single {
			ids = append(ids, pbs.WithTask(job, ""))
			continue
		}
		ids = append(ids, job.ID)
		if onlyTyped(job) {
			ids = append(ids, job.Base+"[]"+strings.TrimPrefix(job.ID, job.Base))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// History implements backend.Backend. Torque's history is the ended jobs that it keeps in its queue for a while.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	if b.torque {
		return b.Jobs(ctx, query, out)
	}
	if len(query.Like) > 0 {
		return b.historyOf(ctx, append([]string{"-E"}, wholeIDs(query.Like)...), out)
	}
	return b.historyOf(ctx, ofUser(nil, query.User), out)
}

// historyOf lists some jobs with their subjobs, which alone tell how an array went.
// Ids must follow -E, or qstat connects once for each.
func (b *Backend) historyOf(ctx context.Context, selection []string, out *model.Listing) error {
	return historyError(b.qstat(ctx, append([]string{"-x", "-f", "-w", "-t"}, selection...), folded, out))
}

const noHistory = "not configured to maintain job history"

func historyError(err error) error {
	if backend.Said(err, noHistory) {
		return backend.ErrNoHistory
	}
	return unlessGone(err)
}

const unknownJob, finishedJob = "Unknown Job Id", "Job has finished"

// unlessGone forgives a qstat the ids that it did not find. The others have been printed.
func unlessGone(err error) error {
	if backend.Said(err, unknownJob, finishedJob) {
		return nil
	}
	return err
}

// Detail implements backend.Backend.
func (b *Backend) Detail(ctx context.Context, job *model.Job) (model.Detail, error) {
	id := job.ID
	if tasks, ok := model.ParseTasks(job.Task); ok && job.IsRange() {
		id = pbs.WithTask(job, strconv.Itoa(tasks[0].First))
	}
	// An ended subjob is X, and still in the queue, for as long as its array lives.
	inHistory := !job.Live() && job.RawState != "X"
	args := []string{"-f", "-w", id}
	switch {
	case b.torque:
		args = []string{"-x", id}
	case inHistory:
		args = []string{"-x", "-f", "-w", "-E", id}
	case job.InArray() && job.State == model.Pending:
		args = []string{"-f", "-w", pbs.WithTask(job, ""), id} // only the parent is sure to tell of a limit
	}
	out := model.Listing{Cluster: job.Cluster, Scheduler: job.Scheduler}
	if err := historyError(b.qstat(ctx, args, pbs.Options{Details: true}, &out)); err != nil {
		return model.Detail{}, err
	}
	detail, err := backend.DetailOf(job, out.Details)
	if err != nil {
		return model.Detail{Job: job}, err
	}
	detail.Job = withThrottle(job, detail.Job)
	own := []model.Detail{detail}
	b.DoubtOutputs(ctx, own)
	return own[0], nil
}

// withThrottle is the listed job, with the limit of its array if that is what keeps it waiting.
func withThrottle(listed, detailed *model.Job) *model.Job {
	if listed.State != model.Pending || detailed.Cause != model.Throttled {
		return listed
	}
	explained := *listed
	explained.Cause = detailed.Cause
	explained.Why = detailed.Why
	return &explained
}

// Script implements backend.Backend.
func (b *Backend) Script(ctx context.Context, detail model.Detail) (string, error) {
	if !path.IsAbs(detail.ScriptPath) {
		return "", errors.New("there is no script: the job was piped to qsub, or the server does not say where it was")
	}
	return b.ScriptFile(ctx, detail.ScriptPath)
}
