// Package gridengine is the backend for Grid Engine.
package gridengine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Backend talks to one Grid Engine cell.
type Backend struct {
	backend.Basic
	backend.Runner
	now func() time.Time
}

// New returns a backend. now is the cluster's clock, since Grid Engine gives start times and no elapsed ones.
func New(runner backend.Runner, now func() time.Time) *Backend {
	runner.Env, runner.Clear = []string{"TZ=UTC"}, []string{"SGE_LONG_", "SGE_SINGLE_LINE", "SGE_DEBUG", "SGE_QSTAT_"}
	return &Backend{Runner: runner, now: now}
}

// SplitID implements backend.Backend.
func (*Backend) SplitID(id string, job *model.Job) bool { return gridengine.SplitID(id, job) }

// Jobs implements backend.Backend.
func (b *Backend) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	// "-s a" overrides a state filter in the user's .sge_qstat.
	args := []string{"qstat", "-xml", "-r", "-s", "a", "-u", cmp.Or(query.User, "*")}
	if err := b.List(ctx, args, out, func(r io.Reader) error { return gridengine.ReadQueueXML(r, time.UTC, out) }); err != nil {
		return err
	}
	now := model.TimeOf(b.now())
	for i, job := range out.Jobs {
		if job.State.Active() {
			timed := *job
			timed.Elapsed = now.Since(job.Started)
			out.Jobs[i] = &timed
		}
	}
	return nil
}

// Causes implements backend.Backend. It asks for XML, in which one job's text cannot pose as another's.
func (b *Backend) Causes(ctx context.Context, jobs []*model.Job) ([]*model.Job, error) {
	var out model.Listing
	_, err := b.Read(ctx, []string{"qstat", "-xml", "-j", strings.Join(backend.Bases(jobs), ",")}, func(r io.Reader) error {
		return gridengine.ReadDetailsXML(r, &out)
	})
	if errors.Is(err, gridengine.ErrUnknownJob) {
		err = nil
	}
	return out.Jobs, err
}

// History implements backend.Backend.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	return b.qacct(ctx, query, false, out)
}

// HistoryLag implements backend.Backend. By default the master writes its records every 15 seconds.
func (*Backend) HistoryLag() time.Duration { return 20 * time.Second }

func (b *Backend) qacct(ctx context.Context, query backend.Query, details bool, out *model.Listing) error {
	args := []string{"qacct"}
	if query.User != "" {
		args = append(args, "-o", query.User)
	}
	// qacct takes one job or all of them, and selects by start time, so a history reaches back to catch long jobs.
	const longestJob = 14 * 24 * time.Hour
	bases := backend.Bases(query.Like)
	if len(bases) != 1 {
		from := b.now().Add(-query.Since - longestJob)
		if len(bases) > 1 && !slices.ContainsFunc(query.Like, func(job *model.Job) bool { return earliest(job) == 0 }) {
			from = earliest(slices.MinFunc(query.Like, func(a, b *model.Job) int { return cmp.Compare(earliest(a), earliest(b)) })).In(time.UTC)
		}
		args, bases = append(args, "-b", from.UTC().Format("200601021504")), nil
	}
	_, err := b.Read(ctx, slices.Concat(args, []string{"-j"}, bases), func(r io.Reader) error {
		return gridengine.ReadAccounting(r, time.UTC, details, out)
	})
	switch {
	case backend.Said(err, "No such file", "Permission denied"):
		return backend.ErrNoHistory
	case backend.Said(err, "job id", "job name"): // "job id 7 not found"
		return nil
	}
	return err
}

func earliest(job *model.Job) model.Time { return cmp.Or(job.Started, job.Submitted) }

// Detail implements backend.Backend.
func (b *Backend) Detail(ctx context.Context, job *model.Job) (model.Detail, error) {
	var out model.Listing
	if job.Live() {
		_, err := b.Read(ctx, []string{"qstat", "-j", job.Base}, func(r io.Reader) error { return gridengine.ReadDetails(r, time.UTC, &out) })
		if backend.Said(err, "do not exist") || err == nil && len(out.Details) == 0 {
			err = backend.ErrGone
		}
		if err != nil {
			return model.Detail{}, err
		}
		return gridengine.ForTask(out.Details[0], job), nil
	}
	if err := b.qacct(ctx, backend.Query{Like: []*model.Job{job}}, true, &out); err != nil {
		return model.Detail{}, err
	}
	detail, err := backend.DetailOf(job, out.Details)
	if err != nil {
		return detail, err
	}
	// qacct has no paths. The default ones are worth a look, in the working directory or else the home folder.
	folder, task := cmp.Or(job.WorkDir, "~"+job.User), ""
	if detail.Job.Task != "" {
		task = "." + detail.Job.Task
	}
	detail.Stdout, detail.Stderr = path.Join(folder, job.Name+".o"+job.Base+task), path.Join(folder, job.Name+".e"+job.Base+task)
	detail.Job, detail.OutputNote = job, "Grid Engine no longer knows where this job wrote; this is the default path."
	return detail, nil
}

// Script implements backend.Backend.
func (b *Backend) Script(ctx context.Context, detail model.Detail) (string, error) {
	file := detail.ScriptPath
	if file == "" || file == "STDIN" {
		return "", errors.New("there is no script: the job is a plain command, was piped to qsub, or has ended")
	}
	if at := slices.IndexFunc(detail.Fields, func(f model.Field) bool { return f.Name == "sge_o_workdir" }); at >= 0 && !path.IsAbs(file) {
		file = path.Join(detail.Fields[at].Value, file)
	}
	return b.ScriptFile(ctx, file)
}

// Nodes implements backend.Backend.
func (b *Backend) Nodes(ctx context.Context, out *model.Listing) error {
	return b.List(ctx, []string{"qhost", "-xml", "-q", "-F"}, out, func(r io.Reader) error { return gridengine.ReadHostsXML(r, out) })
}

// Queues implements backend.Backend. A queue is up if any of its instances is.
func (b *Backend) Queues(ctx context.Context) ([]model.Queue, error) {
	var hosts model.Listing
	if err := b.Nodes(ctx, &hosts); err != nil {
		return nil, err
	}
	var queues []model.Queue
	var names []string
	for _, node := range hosts.Nodes {
		for _, instance := range node.Instances {
			if at := slices.Index(names, instance.Queue); at < 0 {
				names = append(names, instance.Queue)
				queues = append(queues, model.Queue{Name: instance.Queue, State: instance.State, RawState: instance.RawState})
			} else if instance.State < queues[at].State {
				queues[at].State, queues[at].RawState = instance.State, instance.RawState
			}
		}
	}
	if len(queues) == 0 {
		return nil, nil
	}
	_, err := b.Read(ctx, []string{"qconf", "-sq", strings.Join(names, ",")}, func(r io.Reader) error {
		limits, err := gridengine.ReadQueueLimits(r)
		for i := range queues {
			queues[i].Limits = limits[queues[i].Name]
		}
		return err
	})
	return queues, err
}

// Version implements backend.Backend.
func (b *Backend) Version(ctx context.Context) (string, error) {
	help, err := b.Text(ctx, "qstat", "-help")
	version, _, _ := strings.Cut(help, "\n")
	return version, err
}
