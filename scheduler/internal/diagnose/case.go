// Package diagnose explains a job's state, the same way for every scheduler.
// Gather asks the cluster for the facts, and Explain puts them into words.
package diagnose

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/shell"
)

// Case is what is known about one job. Only Job and Now are required.
type Case struct {
	Job     *model.Job
	Now     time.Time
	Me      string // who ran the path check
	Contact string // the site's support address

	Detail  model.Detail
	Parts   []*model.Job // of a whole array, ended ones included
	Related []*model.Job // the owner's jobs, and those that the job depends on
	Rivals  []*model.Job // everyone's jobs in its queue
	Site
	Path   *shell.PathReport
	Stderr string
	Gaps   []string // what could not be found out
}

// Site is what a request is judged against. An error says why that part of it is missing.
type Site struct {
	Queues []model.Queue
	Nodes  []model.Node
	Limits []model.Limit // those of one user, beyond the queues' own

	QueuesErr, NodesErr, LimitsErr error
}

// Source is the cluster as Gather sees it: listings are filtered, and errored jobs have their causes.
type Source interface {
	List(ctx context.Context, query backend.Query) ([]*model.Job, error)
	Ended(ctx context.Context, query backend.Query) ([]*model.Job, error)
	Site(ctx context.Context, user string) Site
}

const (
	stderrTail = 32 << 10
	// How often a chain of dependencies may lead to another user's jobs.
	maxForeignHops = 3
)

// Gather fills in what this job's diagnosis needs, and asks for nothing else.
func (c *Case) Gather(ctx context.Context, source Source, b backend.Backend) error {
	g := gatherer{c, ctx, source, b}
	if err := g.refresh(); err != nil {
		return err
	}
	detail, err := b.Detail(ctx, c.Job)
	if g.note("the job's details", err) {
		job := *detail.Job
		job.Cluster, job.Scheduler = c.Job.Cluster, c.Job.Scheduler
		c.Detail, c.Job = detail, &job
	}
	if c.Job.State.Waiting() {
		g.waiting()
	}
	if failed := c.firstFailed(); failed != nil {
		g.stderr(failed)
	}
	if path.IsAbs(c.Job.Path) {
		if report, err := b.CheckPath(ctx, c.Job.Path, c.Job.Cause == model.BadOutput); g.note("the path", err) {
			c.Path = &report
		}
	}
	return ctx.Err()
}

type gatherer struct {
	*Case
	ctx     context.Context
	source  Source
	backend backend.Backend
}

// note reports whether a look-up worked, and records it if it did not.
func (g gatherer) note(what string, err error) bool {
	if err != nil && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, backend.ErrNoHistory) && !errors.Is(err, backend.ErrGone) {
		g.Gaps = append(g.Gaps, "Could not check "+what+": "+err.Error())
	}
	return err == nil
}

// refresh replaces the job, which may be a minute old, with what the scheduler says now.
func (g gatherer) refresh() (err error) {
	job := g.Job
	if g.Related, err = g.source.List(g.ctx, backend.Query{User: job.User}); err != nil {
		return err
	}
	parts := backend.Overlapping(job, g.Related)
	if len(parts) == 0 || job.Shape == model.Whole || !parts[0].Live() {
		ended, err := g.source.Ended(g.ctx, backend.Query{Like: []*model.Job{job}})
		g.note("the accounting records", err)
		parts = withRecords(parts, backend.Overlapping(job, ended), job)
	}
	switch {
	case len(parts) == 0 && job.Live():
		g.Job = job.Vanished()
	case len(parts) == 0:
	case job.Shape == model.Whole:
		g.Parts = parts
		g.Job, _ = model.Summarize(parts)
	case job.Shape == model.Subrange && len(parts) > 1:
		g.Parts = parts
		whole, _ := model.Summarize(parts)
		g.Job = whole.Part(job)
	case parts[0].IsRange() && job.Shape != model.Unstarted:
		g.Job = parts[0].Part(job)
	default:
		g.Job = parts[max(0, slices.IndexFunc(parts, func(part *model.Job) bool { return part.Key() == job.Key() }))]
	}
	return nil
}

// withRecords adds accounting records to what the queue lists. A record gives a listed job its usage, and never overrules it.
func withRecords(listed, records []*model.Job, asked *model.Job) []*model.Job {
	index := map[string]int{}
	var ranges []*model.Job
	for i, job := range listed {
		if index[job.Task] = i; job.IsRange() {
			ranges = append(ranges, job)
		}
	}
	for _, record := range records {
		at, isListed := index[record.Task]
		switch {
		case isListed && listed[at].State.Ended() && record.State == listed[at].State:
			merged := *record
			merged.Name, merged.Depends = listed[at].Name, listed[at].Depends // accounting alters odd names
			listed[at] = &merged
		case isListed || slices.ContainsFunc(ranges, record.Overlaps) || record.Shape == model.Single && asked.Shape != model.Single:
		case asked.Shape == model.Whole || !asked.Live() && asked.Cause != model.Vanished || record.Concludes(asked):
			index[record.Task], listed = len(listed), append(listed, record)
		}
	}
	return listed
}

func (g gatherer) waiting() {
	var err error
	job := g.Job
	if job.Depends != "" {
		g.predecessors()
	}
	if !JudgesRequest(job) {
		return
	}
	g.Site = g.source.Site(g.ctx, job.User)
	g.note("the queues", g.QueuesErr)
	g.note("the nodes", g.NodesErr)
	g.note("the limits", g.LimitsErr)
	if job.Cause == model.OthersAhead || job.Cause == model.NoRoom || job.Cause == model.UsageLimit {
		g.Rivals, err = g.source.List(g.ctx, backend.Query{Queue: job.Queue})
		g.note("the other jobs", err)
	}
}

// predecessors adds the jobs in the chain of dependencies that belong to others or have ended.
func (g gatherer) predecessors() {
	asked := map[string]bool{}
	for range maxForeignHops {
		var missing []*model.Job
		for _, link := range g.chain() {
			if probe := new(model.Job); link.job == nil && !asked[link.id] && kinds.Of(g.Job.Scheduler).SplitID(link.id, probe) {
				asked[link.id], missing = true, append(missing, probe)
			}
		}
		if len(missing) == 0 {
			return
		}
		found, err := g.source.List(g.ctx, backend.Query{Like: missing})
		if g.note("the jobs it waits for", err) && len(found) == 0 {
			found, err = g.source.Ended(g.ctx, backend.Query{Like: missing})
			g.note("the jobs it waits for", err)
		}
		g.Related = append(g.Related, found...)
	}
}

func (c *Case) firstFailed() *model.Job {
	for _, job := range append(slices.Clone(c.Parts), c.Job) {
		if job.State == model.Failed && job.Cause != model.BadOutput && job.Cause != model.BadWorkDir {
			return job
		}
	}
	return nil
}

func (g gatherer) stderr(failed *model.Job) {
	detail := g.Detail
	if failed != g.Job {
		detail, _ = g.backend.Detail(g.ctx, failed)
	}
	if detail.Stderr == "" {
		return
	}
	chunk, _, err := ReadOutput(g.ctx, g.backend, detail, true, 0, stderrTail)
	if g.note("its error output", err) {
		g.Stderr = chunk.Text
	}
}

// ReadOutput reads the end of a job's stdout or stderr, and says which file that was.
func ReadOutput(ctx context.Context, files backend.Files, detail model.Detail, stderr bool, from, most int64) (shell.Chunk, string, error) {
	file, name := detail.Stdout, detail.StdoutName
	if stderr {
		file, name = detail.Stderr, detail.StderrName
	}
	if file == "" {
		return shell.Chunk{}, "", errors.New("the scheduler names no output file for this job")
	}
	chunk, err := files.ReadTail(ctx, file, from, most)
	if errors.Is(err, shell.ErrFolder) && name != "" {
		file = path.Join(file, name)
		chunk, err = files.ReadTail(ctx, file, from, most)
	}
	return chunk, file, err
}
