package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

func jobsFlag(jobs []*model.Job) string { return "--jobs=" + strings.Join(backend.Bases(jobs), ",") }

// Jobs implements backend.Backend.
func (b *Backend) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	sep := newSeparator()
	args := b.args("squeue", "--all", statesFlag(query), "--sort=i", "--Format="+sep.QueueFormat())
	return b.squeue(ctx, args, query, out, func(r io.Reader) error { return slurm.ReadQueue(r, sep, out) })
}

func statesFlag(query backend.Query) string {
	switch {
	case query.Started:
		return "--states=R,S,ST,CG"
	case query.Waiting:
		return "--states=PD"
	}
	return "--states=all"
}

// squeue runs a listing that is narrowed to the query.
func (b *Backend) squeue(
	ctx context.Context, args []string, query backend.Query, out *model.Listing, parse func(io.Reader) error,
) error {
	if query.User != "" {
		args = append(args, "--user="+query.User)
	}
	if query.Queue != "" {
		args = append(args, "--partition="+query.Queue)
	}
	if len(query.Like) > 0 {
		args = append(args, jobsFlag(query.Like))
	}
	err := b.List(ctx, args, out, parse)
	switch {
	case len(query.Like) > 0 && backend.Said(err, "Invalid job id"):
		return nil
	case backend.Said(err, "Invalid user"):
		return fmt.Errorf("there is no user named %q on this cluster; check the spelling", query.User)
	}
	return err
}

// History implements backend.Backend.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	sep := newSeparator()
	read := func(r io.Reader) error { return slurm.ReadAccounting(r, sep, out) }
	err := b.sacct(ctx, b.sacctArgs(query, sep, slurm.NoPaths), read)
	if err == nil && query.RealExits {
		b.settleExits(ctx, out.Jobs)
	}
	return err
}

const sacctTime = "2006-01-02T15:04:05"

// Given these states, sacct selects by the time of the end, and leaves out all that waits or runs.
const endedStates = "CD,CA,F,TO,OOM,NF,BF,PR,DL"

// Recent implements backend.RecentLister.
func (b *Backend) Recent(ctx context.Context, window backend.Window, out *model.Listing) (int, error) {
	sep := newSeparator()
	from := window.EndedFrom.In(time.UTC).Format(sacctTime)
	args := append(b.sacctOf(window.User, sep, slurm.NoPaths),
		"--state="+endedStates, "--starttime="+from, "--endtime=now")
	return 1, b.sacct(ctx, args, func(r io.Reader) error { return slurm.ReadAccounting(r, sep, out) })
}

func (b *Backend) sacctArgs(query backend.Query, sep slurm.Separator, paths slurm.PathSource) []string {
	args := b.sacctOf(query.User, sep, paths)
	if len(query.Like) > 0 {
		return append(args, jobsFlag(query.Like))
	}
	until := "now"
	if query.Until.Known() {
		until = query.Until.In(time.UTC).Format(sacctTime)
	}
	// With no states, sacct leaves out a job that was never eligible, such as one that was cancelled while held.
	// With only the ended ones, it would give an earlier run of a requeued job as its last.
	const states = endedStates + ",R,PD"
	since := fmt.Sprintf("now-%d", query.Since/time.Second)
	return append(args, "--state="+states, "--starttime="+since, "--endtime="+until)
}

// sacctOf is the command for a user's records, or everyone's, without the flags that say which.
func (b *Backend) sacctOf(user string, sep slurm.Separator, paths slurm.PathSource) []string {
	whose := "--allusers"
	if user != "" {
		whose = "--user=" + user
	}
	format := "--format=" + slurm.AccountingFormat(paths)
	return b.args("sacct", "--parsable", "--delimiter="+string(sep), format, whose)
}

func (b *Backend) sacct(ctx context.Context, args []string, parse func(io.Reader) error) error {
	stderr, err := b.Read(ctx, args, parse)
	switch {
	case strings.Contains(stderr, "storage is disabled"):
		return backend.ErrNoHistory
	case err == nil && strings.Contains(stderr, "error"):
		return errors.New(backend.OneLine(stderr))
	}
	return err
}

// Detail implements backend.Backend.
func (b *Backend) Detail(ctx context.Context, job *model.Job) (model.Detail, error) {
	var trails map[string]slurm.Trail
	details, err := b.shownDetails(ctx, idToShow(job))
	if errors.Is(err, backend.ErrGone) {
		details, trails, err = b.accountedDetails(ctx, job)
	}
	if err != nil {
		return model.Detail{}, err
	}
	detail, err := backend.DetailOf(job, details)
	if err != nil {
		return detail, err
	}
	details = []model.Detail{detail}
	b.settleOutputs(ctx, details, trails)
	detail = details[0]
	// scontrol's text can be imitated by a job's name, and it spells reasons differently, so the queue's row stands.
	described := *job
	described.Path = detail.Job.Path
	described.PeakMemory = cmp.Or(job.PeakMemory, detail.Job.PeakMemory)
	isDeferred := job.Cause == model.StartsLater && detail.Job.Cause == model.StartsLater
	if isDeferred && (job.Pausing || detail.Job.Pausing) { // only scontrol counts its restarts
		described.Pausing, described.Why = detail.Job.Pausing, detail.Job.Why
	}
	detail.Job = &described
	return detail, nil
}

// idToShow names a range by its first task, since scontrol shows no range.
func idToShow(job *model.Job) string {
	if !job.IsRange() {
		return job.ID
	}
	tasks, _ := model.ParseTasks(job.Task)
	if len(tasks) == 0 {
		return job.Base
	}
	return job.Base + "_" + strconv.Itoa(tasks[0].First)
}

// maxScript is Slurm's own default limit.
const maxScript = 4 << 20

// Script implements backend.Backend.
func (b *Backend) Script(ctx context.Context, detail model.Detail) (string, error) {
	var script []byte
	args := b.args("scontrol", "write", "batch_script", detail.Job.Base, "-")
	stderr, err := b.Read(ctx, args, func(r io.Reader) (err error) {
		script, err = io.ReadAll(io.LimitReader(r, maxScript))
		return err
	})
	switch {
	case err == nil && len(script) > 0:
		return string(script), nil
	case strings.Contains(stderr, "Invalid user id"):
		return "", errors.New("only its owner may read a job's script")
	case !detail.Job.Live() && path.IsAbs(detail.ScriptPath):
		return b.ScriptFile(ctx, detail.ScriptPath)
	case stderr != "":
		const why = "Slurm keeps it only for a batch job that has not ended"
		return "", fmt.Errorf("there is no script: %s (%s)", why, backend.OneLine(stderr))
	}
	return "", err
}
