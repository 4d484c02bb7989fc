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
	if answered, err := b.jobsNamed(ctx, query, out); answered {
		return err
	}
	if b.torque {
		return b.qstat(ctx, []string{"-t", "-x"}, folded, out) // with -u it would print a table
	}
	args := ofUser([]string{"-f", "-w", "-t"}, cmp.Or(query.User, backend.Owner(query.Like)))
	if query.Waiting && query.Queue != "" {
		// Picked by their state, an array's subjobs would come without the parent that says why they wait.
		args = append(args, query.Queue)
	}
	return b.qstat(ctx, args, folded, out)
}

var folded = pbs.Options{Fold: true}

func ofUser(args []string, user string) []string {
	if user == "" {
		return args
	}
	return append(args, "-u", user)
}

// History implements backend.Backend. Torque's history is the ended jobs that it keeps in its queue for a while.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	isNamed := len(query.Like) > 0 && b.takesAtOnce(query.Like)
	switch {
	case isNamed && !slices.ContainsFunc(query.Like, isListed):
		return historyError(b.historyByNumber(ctx, query.Like, out))
	case isNamed:
		return historyError(b.statEnded(ctx, query.Like, out))
	case b.torque:
		return b.Jobs(ctx, backend.Query{}, out)
	}
	return b.historyOf(ctx, ofUser(nil, query.User), out)
}

func isListed(job *model.Job) bool { return !onlyTyped(job) }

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

// Torque has words of its own for an array.
const unknownArray, unfoundArray = "Unknown Array ID", "unable to find array"

// isGone reports whether all that qstat complained of is ids that it did not find. It has many ways to say that it
// lost the server, and after any of them the ids that it did not print may still be there.
func isGone(err error) bool {
	failure, ran := errors.AsType[*backend.CommandError](err)
	if !ran {
		return false
	}
	gone := []string{unknownJob, finishedJob, unknownArray, unfoundArray}
	for line := range strings.Lines(failure.Stderr) {
		says := func(phrase string) bool { return strings.Contains(line, phrase) }
		// Other lines may be from a site's wrapper or a login profile.
		if strings.HasPrefix(line, "qstat:") && !slices.ContainsFunc(gone, says) {
			return false
		}
	}
	lostServer := backend.Said(err, "cannot connect to server", "Communication failure", "End of File")
	return !lostServer && backend.Said(err, gone...)
}

// unlessGone forgives a qstat the ids that it did not find. The others have been printed.
func unlessGone(err error) error {
	if isGone(err) {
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
