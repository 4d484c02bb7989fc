// Package pbs is the backend for OpenPBS, PBS Professional and Torque.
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
)

// Backend talks to one PBS or Torque server.
type Backend struct {
	backend.Basic
	backend.Runner
	torque bool
}

// New returns a backend for model.PBS or model.Torque.
func New(runner backend.Runner, kind model.Scheduler) *Backend {
	runner.Env = []string{"TZ=UTC"}
	return &Backend{Runner: runner, torque: kind == model.Torque}
}

// SplitID implements backend.Backend.
func (*Backend) SplitID(id string, job *model.Job) bool { return pbs.SplitID(id, job) }

// qstat lists jobs. Torque is asked for XML, since its text cannot be kept from wrapping; PBS's JSON is unreliable.
func (b *Backend) qstat(ctx context.Context, args []string, options pbs.Options, out *model.Listing) error {
	read := pbs.ReadJobs
	if options.Zone = time.UTC; b.torque {
		read = pbs.ReadXML
	}
	return b.List(ctx, append([]string{"qstat"}, args...), out, func(r io.Reader) error { return read(r, options, out) })
}

// Jobs implements backend.Backend.
func (b *Backend) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	args := []string{"-f", "-w", "-t"}
	if user := cmp.Or(query.User, backend.Owner(query.Like)); b.torque {
		args = []string{"-t", "-x"} // with -u it would print a table
	} else if user != "" {
		args = append(args, "-u", user)
	}
	return b.qstat(ctx, args, pbs.Options{Fold: true}, out)
}

func unknownJob(err error) bool { return backend.Said(err, "Unknown Job Id", "Job has finished") }

// History implements backend.Backend. Torque's history is the ended jobs that it keeps in its queue for a while.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	if b.torque {
		return b.Jobs(ctx, query, out)
	}
	args := []string{"-x", "-f", "-w"}
	var ids []string
	for _, job := range query.Like {
		ids = append(ids, job.Whole().ID)
	}
	if slices.ContainsFunc(query.Like, func(job *model.Job) bool { return job.Shape != model.Single }) {
		args = append(args, "-t")
	} else if len(ids) > 0 {
		args = append(args, "-E")
	}
	slices.Sort(ids)
	return historyError(b.qstat(ctx, append(args, slices.Compact(ids)...), pbs.Options{}, out))
}

func historyError(err error) error {
	switch {
	case backend.Said(err, "not configured to maintain job history"):
		return backend.ErrNoHistory
	case unknownJob(err):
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
	args := []string{"-f", "-w", id}
	if b.torque {
		args = []string{"-x", id}
	} else if !job.Live() && job.RawState != "X" {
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

// Nodes implements backend.Backend.
func (b *Backend) Nodes(ctx context.Context, out *model.Listing) error {
	if b.torque {
		return b.List(ctx, []string{"pbsnodes", "-x"}, out, func(r io.Reader) error { return pbs.ReadXML(r, pbs.Options{Zone: time.UTC}, out) })
	}
	return b.List(ctx, []string{"pbsnodes", "-av"}, out, func(r io.Reader) error { return pbs.ReadNodes(r, time.UTC, out) })
}

// Queues implements backend.Backend.
func (b *Backend) Queues(ctx context.Context) (queues []model.Queue, err error) {
	args := []string{"qstat", "-Q", "-f", "-w"}
	if b.torque {
		args = args[:3]
	}
	_, err = b.Read(ctx, args, func(r io.Reader) (err error) {
		queues, err = pbs.ReadQueues(r)
		return err
	})
	return queues, err
}

// Version implements backend.Backend. Torque answers on stderr.
func (b *Backend) Version(ctx context.Context) (string, error) {
	var out []byte
	stderr, err := b.Read(ctx, []string{"qstat", "--version"}, func(r io.Reader) (err error) {
		out, err = io.ReadAll(io.LimitReader(r, 4096))
		return err
	})
	version, _, _ := strings.Cut(string(out)+stderr, "\n")
	return version, err
}
