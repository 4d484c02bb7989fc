package pbs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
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
	args := []string{"-f", "-w", "-t"}
	user := cmp.Or(query.User, backend.Owner(query.Like))
	switch {
	case b.torque:
		args = []string{"-t", "-x"} // with -u it would print a table
	case user != "":
		args = append(args, "-u", user)
	}
	return b.qstat(ctx, args, pbs.Options{Fold: true}, out)
}

// History implements backend.Backend. Torque's history is the ended jobs that it keeps in its queue for a while.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	if b.torque {
		return b.Jobs(ctx, query, out)
	}
	var ids []string
	anyArray := false
	for _, job := range query.Like {
		ids = append(ids, job.Whole().ID)
		anyArray = anyArray || job.Shape != model.Single
	}
	slices.Sort(ids)
	return b.historyOf(ctx, slices.Compact(ids), anyArray, out)
}

// historyOf lists the jobs with those ids, or with no id everyone's.
func (b *Backend) historyOf(ctx context.Context, ids []string, withSubjobs bool, out *model.Listing) error {
	args := []string{"-x", "-f", "-w"}
	if withSubjobs {
		args = append(args, "-t")
	}
	// Without -E, qstat connects once for each id.
	if len(ids) > 1 || len(ids) == 1 && !withSubjobs {
		args = append(args, "-E")
	}
	return historyError(b.qstat(ctx, append(args, ids...), pbs.Options{}, out))
}

func historyError(err error) error {
	switch {
	case backend.Said(err, "not configured to maintain job history"):
		return backend.ErrNoHistory
	case backend.Said(err, "Unknown Job Id", "Job has finished"):
		return nil // the known ones have been printed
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
	}
	out := model.Listing{Cluster: job.Cluster, Scheduler: job.Scheduler}
	if err := historyError(b.qstat(ctx, args, pbs.Options{Details: true}, &out)); err != nil {
		return model.Detail{}, err
	}
	detail, err := backend.DetailOf(job, out.Details)
	detail.Job = job
	return detail, err
}

// Script implements backend.Backend.
func (b *Backend) Script(ctx context.Context, detail model.Detail) (string, error) {
	if !path.IsAbs(detail.ScriptPath) {
		return "", errors.New("there is no script: the job was piped to qsub, or the server does not say where it was")
	}
	return b.ScriptFile(ctx, detail.ScriptPath)
}
