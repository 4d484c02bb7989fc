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

// Jobs implements backend.Backend.
func (b *Backend) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	if query.User == "" && len(query.Like) > 0 {
		return b.jobsNamed(ctx, query, out)
	}
	return b.jobsOf(ctx, cmp.Or(query.User, everyone), query, out)
}

const everyone = "*"

// jobsOf adds the jobs of some users, with commas between their names, to the listing.
func (b *Backend) jobsOf(ctx context.Context, users string, query backend.Query, out *model.Listing) error {
	args := []string{"qstat", "-xml", "-r", "-s", statesOf(query), "-u", users}
	read := func(r io.Reader) error { return gridengine.ReadQueueXML(r, time.UTC, out) }
	forUse := b.useFlags(query, out)
	if err := b.List(ctx, append(args, forUse...), out, read); err != nil {
		return err
	}
	if len(forUse) > 0 && slices.ContainsFunc(out.Jobs, lacksItsStart) {
		b.extHidesTimes.Store(true)
	}
	b.setElapsed(out)
	return nil
}

// statesOf is never left out, since it overrides a state filter in the user's .sge_qstat.
func statesOf(query backend.Query) string {
	switch {
	case query.Started:
		return "rs"
	case query.Waiting:
		return "p"
	}
	return "a"
}

func (b *Backend) setElapsed(out *model.Listing) {
	now := model.TimeOf(b.now())
	for i, job := range out.Jobs {
		if job.State.Active() {
			timed := *job
			timed.Elapsed = now.Since(job.Started)
			out.Jobs[i] = &timed
		}
	}
}

// Departures implements backend.DepartureLister. The master keeps as many as its finished_jobs says.
func (b *Backend) Departures(ctx context.Context, user string) ([]*model.Job, error) {
	var out model.Listing
	read := func(r io.Reader) error { return gridengine.ReadQueueXML(r, time.UTC, &out) }
	args := []string{"qstat", "-xml", "-s", "z", "-u", cmp.Or(user, everyone)}
	if err := b.List(ctx, args, &out, read); err != nil {
		return nil, err
	}
	departed := make([]*model.Job, len(out.Jobs))
	for i, job := range out.Jobs {
		departed[i] = job.Vanished()
	}
	return departed, nil
}

// Causes implements backend.CauseLister.
func (b *Backend) Causes(ctx context.Context, jobs []*model.Job) ([]*model.Job, error) {
	out, err := b.describe(ctx, jobs)
	return out.Jobs, err
}

// describe asks about several jobs at once, for XML, in which one job's text cannot pose as another's.
func (b *Backend) describe(ctx context.Context, jobs []*model.Job) (model.Listing, error) {
	var out model.Listing
	args := []string{"qstat", "-xml", "-j", strings.Join(backend.Bases(jobs), ",")}
	_, err := b.Read(ctx, args, func(r io.Reader) error { return gridengine.ReadDetailsXML(r, &out) })
	if errors.Is(err, gridengine.ErrUnknownJob) || backend.Said(err, "do not exist") {
		err = nil
	}
	return out, err
}

// Detail implements backend.Backend.
func (b *Backend) Detail(ctx context.Context, job *model.Job) (model.Detail, error) {
	if !job.Live() {
		return b.accountedDetail(ctx, job)
	}
	var out model.Listing
	read := func(r io.Reader) error { return gridengine.ReadDetails(r, time.UTC, &out) }
	_, err := b.ReadOrReplay(ctx, []string{"qstat", "-j", job.Base}, read)
	switch {
	case backend.Said(err, "do not exist"):
		return model.Detail{}, backend.ErrGone
	case err != nil:
		return model.Detail{}, err
	case len(out.Details) == 0:
		return model.Detail{}, backend.ErrGone
	}
	detail := gridengine.ForTask(out.Details[0], job)
	if job.State != model.Errored {
		// The notes are those of the last scheduling run, so this one outlasts a fix.
		isOutdated := func(note string) bool { return note == "Job is in error state" }
		detail.Notes = slices.DeleteFunc(detail.Notes, isOutdated)
	}
	namesScript := func(f model.Field) bool { return f.Name == "script_file" }
	detail.Interactive = !slices.ContainsFunc(detail.Fields, namesScript)
	if gridengine.WasRescheduled(job) {
		detail.Restarts = max(1, detail.Restarts)
	}
	if own := detail.Job; own.State == model.Pending && own.Estimated > model.TimeOf(b.now()) {
		own.Cause = model.StartsLater
		own.Why = "set to start later"
	}
	return detail, nil
}

// Script implements backend.Backend.
func (b *Backend) Script(ctx context.Context, detail model.Detail) (string, error) {
	file := detail.ScriptPath
	if file == "" || file == "STDIN" {
		return "", errors.New("there is no script: the job is a plain command, was piped to qsub, or has ended")
	}
	at := slices.IndexFunc(detail.Fields, func(f model.Field) bool { return f.Name == "sge_o_workdir" })
	if at >= 0 && !path.IsAbs(file) {
		file = path.Join(detail.Fields[at].Value, file)
	}
	return b.ScriptFile(ctx, file)
}
