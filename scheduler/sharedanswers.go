package scheduler

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/share"
	"hpcq/scheduler/internal/shell"
)

// The answers in this file are shared as they were parsed, since their commands print the jobs' environments, or
// are long. Each is shared only where its context has share.Terms.

func (c *Cluster) board() share.Board { return share.Board{Store: c.cache, Key: c.cacheKey} }

// sharingShell runs the commands whose output is shared as it came.
func (c *Cluster) sharingShell() shell.Shell {
	return share.Shell{Shell: c.shell, Board: c.board(), Keeping: kinds.Of(c.Scheduler).Keeping}
}

// records is the part of a listing of nodes or of ended jobs that is shared.
type records struct {
	Jobs            []*model.Job
	Nodes           []model.Node
	Unreadable      int
	FirstUnreadable string

	Question string         // for a history by id, its digest
	Window   backend.Window // for one by time
}

func recordsOf(out *model.Listing) records {
	return records{Jobs: out.Jobs, Nodes: out.Nodes, Unreadable: out.Unreadable, FirstUnreadable: out.FirstUnreadable}
}

// fill stamps them anew, since another window may know the cluster by another name.
func (r records) fill(out *model.Listing) {
	for i, job := range r.Jobs {
		if job.Cluster != out.Cluster {
			r.Jobs[i] = new(*job)
			r.Jobs[i].Cluster = out.Cluster
		}
	}
	for i := range r.Nodes {
		r.Nodes[i].Cluster = out.Cluster
	}
	out.Jobs, out.Nodes = r.Jobs, r.Nodes
	out.Unreadable, out.FirstUnreadable = r.Unreadable, r.FirstUnreadable
}

// digestOf is equal for the same rows in any order.
func digestOf(jobs []*model.Job, more ...string) string {
	lines := make([]string, len(jobs))
	for i, job := range jobs {
		lines[i] = fmt.Sprint(job.ID, " ", job.Task, " ", job.Submitted, " ", job.Reason)
	}
	slices.Sort(lines)
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q", lines, more)))
}

func (c *Cluster) listNodes(ctx context.Context, out *model.Listing) error {
	answer, err := share.Answer(ctx, c.board().For("nodes"), nil, func(ctx context.Context) (records, error) {
		err := c.backend.Nodes(ctx, out)
		return recordsOf(out), err
	})
	answer.fill(out)
	return err
}

// calendarAnswer is a calendar, or the word that the scheduler has none, which is no failure.
type calendarAnswer struct {
	Calendar model.Calendar
	Requests int
	Lacks    backend.Lacks
}

// readCalendar shares the reservations where their commands' output cannot be.
func (c *Cluster) readCalendar(ctx context.Context, query backend.CalendarQuery) (model.Calendar, int, error) {
	if kinds.Of(c.Scheduler).Keeping.CoversRules {
		return backend.Calendar(ctx, c.backend, query)
	}
	board := c.board().For("calendar", query.User)
	answer, err := share.Answer(ctx, board, nil, func(ctx context.Context) (calendarAnswer, error) {
		calendar, requests, err := backend.Calendar(ctx, c.backend, query)
		if lacks, hasNone := errors.AsType[backend.Lacks](err); hasNone {
			return calendarAnswer{Lacks: lacks}, nil
		}
		return calendarAnswer{Calendar: calendar, Requests: requests}, err
	})
	if answer.Lacks != "" {
		err = answer.Lacks
	}
	return answer.Calendar, answer.Requests, err
}

// readHistory shares only the records of jobs that are named.
func (c *Cluster) readHistory(ctx context.Context, query backend.Query, out *model.Listing) error {
	if len(query.Like) == 0 {
		return c.backend.History(share.Alone(ctx), query, out)
	}
	question := digestOf(query.Like)
	suits := func(left records) bool { return left.Question == question }
	board := c.board().For("ended", query.User)
	answer, err := share.Answer(ctx, board, suits, func(ctx context.Context) (records, error) {
		err := c.backend.History(ctx, query, out)
		read := recordsOf(out)
		read.Question = question
		return read, err
	})
	answer.fill(out)
	return err
}

// A stretch of the history that others may take starts on a round time, since each window's starts a little apart.
const roundStart = 10 * time.Minute

// readRecent takes the records of any stretch that holds the window. Those count as one request.
func (c *Cluster) readRecent(ctx context.Context, window backend.Window, out *model.Listing) (int, error) {
	requests := 1
	suits := func(left records) bool {
		return left.Window.EndedFrom <= window.EndedFrom && left.Window.StartedFrom <= window.StartedFrom
	}
	asked := window
	if _, shares := share.TermsOf(ctx); shares && c.cache != nil {
		asked.EndedFrom -= asked.EndedFrom % seconds(roundStart)
		asked.StartedFrom -= asked.StartedFrom % seconds(roundStart)
	}
	board := c.board().For("recent", window.User)
	answer, err := share.Answer(ctx, board, suits, func(ctx context.Context) (read records, err error) {
		requests, err = backend.Recent(ctx, c.backend, asked, c.Now(), out)
		read = recordsOf(out)
		read.Window = asked
		return read, err
	})
	answer.fill(out)
	return requests, err
}

// sharedRows puts a question about some rows, which is answered with more of them.
func (c *Cluster) sharedRows(
	ctx context.Context, topic string, rows []*model.Job, ask func(context.Context, []*model.Job) ([]*model.Job, error),
) ([]*model.Job, error) {
	board := c.board().For(topic, digestOf(rows))
	return share.Answer(ctx, board, nil, func(ctx context.Context) ([]*model.Job, error) { return ask(ctx, rows) })
}

// causeSource is the backend, with its Causes shared if it has any.
func (c *Cluster) causeSource() backend.Backend {
	if lister, able := c.backend.(backend.CauseLister); able {
		return sharedCauses{c.backend, c, lister}
	}
	return c.backend
}

type sharedCauses struct {
	backend.Backend
	cluster *Cluster
	lister  backend.CauseLister
}

func (s sharedCauses) Causes(ctx context.Context, jobs []*model.Job) ([]*model.Job, error) {
	return s.cluster.sharedRows(ctx, "causes", jobs, s.lister.Causes)
}

// taskSource is the backend, with its Tasks shared if it has any.
func (c *Cluster) taskSource() backend.Backend {
	if lister, able := c.backend.(backend.TaskLister); able {
		return sharedTasks{c.backend, c, lister}
	}
	return c.backend
}

type sharedTasks struct {
	backend.Backend
	cluster *Cluster
	lister  backend.TaskLister
}

func (s sharedTasks) Tasks(ctx context.Context, arrays []*model.Job) ([]*model.Job, error) {
	return s.cluster.sharedRows(ctx, "tasks", arrays, s.lister.Tasks)
}
