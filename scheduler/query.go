package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

func (c *Cluster) query(scope Scope) backend.Query {
	if scope.All {
		return backend.Query{User: scope.User, Queue: scope.Queue}
	}
	return backend.Query{User: cmp.Or(scope.User, c.User), Queue: scope.Queue}
}

func (c *Cluster) newListing() *model.Listing {
	return &model.Listing{Cluster: c.Name, Scheduler: c.Scheduler}
}

// inScope reports whether the job is of the query's user and queue.
func inScope(job *model.Job, query backend.Query) bool {
	rightUser := query.User == "" || job.User == query.User
	return rightUser && (query.Queue == "" || job.Queue == query.Queue || sharesItem(job.Queue, query.Queue))
}

func sharesItem(list, other string) bool {
	items := strings.Split(other, ",")
	return slices.ContainsFunc(strings.Split(list, ","), func(item string) bool { return slices.Contains(items, item) })
}

// narrow drops, in place, what a backend returned beyond the query.
func narrow(jobs []*model.Job, query backend.Query) []*model.Job {
	named := map[string]bool{}
	for _, job := range query.Like {
		named[job.Base] = true
	}
	return slices.DeleteFunc(jobs, func(job *model.Job) bool {
		return !inScope(job, query) || len(named) > 0 && !query.Aliases && !named[job.Base]
	})
}

// Past this many jobs, naming them costs more than listing everything.
const maxNamed = 200

func widened(query backend.Query) backend.Query {
	if len(backend.Bases(query.Like)) > maxNamed {
		query.User = backend.Owner(query.Like)
		query.Like = nil
	}
	return query
}

// poll runs the one listing command.
func (c *Cluster) poll(ctx context.Context, query backend.Query, out *model.Listing) error {
	if err := c.backend.Jobs(ctx, widened(query), out); err != nil {
		return err
	}
	c.noteListed(out.Jobs)
	out.Jobs = narrow(out.Jobs, query)
	separateRanges(out.Jobs)
	return nil
}

// noteListed learns from a listing, whichever process asked for it.
func (c *Cluster) noteListed(jobs []*model.Job) {
	c.noteShown(model.OthersJobs, jobs)
	c.causes.noteListing(jobs)
}

// separateRanges keeps keys unique. Where an array has several unstarted ranges, each is known by its indexes.
// It marks a range beside which other tasks wait.
func separateRanges(jobs []*model.Job) {
	ranges := map[string]int{}
	othersWait := map[string]bool{}
	for _, job := range jobs {
		switch {
		case job.Shape == model.Unstarted:
			ranges[job.Base]++
		case job.InArray() && job.State.Waiting():
			othersWait[job.Base] = true
		}
	}
	for i, job := range jobs {
		switch {
		case job.Shape != model.Unstarted:
		case ranges[job.Base] > 1:
			jobs[i] = job.Part(job)
		case othersWait[job.Base]:
			jobs[i] = withOthersWaiting(job, true)
		}
	}
}

// list is a poll in which mixed rows are split, and errored jobs have their causes.
func (c *Cluster) list(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	return c.listInto(ctx, query, c.newListing())
}

func (c *Cluster) listInto(ctx context.Context, query backend.Query, out *model.Listing) ([]*model.Job, error) {
	if err := c.poll(ctx, query, out); err != nil {
		return nil, err
	}
	return c.explained(ctx, out)
}

// explained splits the mixed rows of a listing, and gives its errored jobs their causes.
func (c *Cluster) explained(ctx context.Context, out *model.Listing) ([]*model.Job, error) {
	splits{}.apply(ctx, c.taskSource(), out, &budget{})
	c.causes.of(ctx, c.causeSource(), out.Jobs, out.Details).explain(out.Jobs)
	return out.Jobs, incompleteness(out)
}

// ended reads the history. A record that does not say how its job ended is Unknown.
func (c *Cluster) ended(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	asked := widened(query)
	if len(asked.Like) < len(query.Like) {
		asked.Since = 24 * time.Hour
	}
	out := c.newListing()
	if err := c.readHistory(ctx, asked, out); err != nil {
		return nil, err
	}
	c.noteShown(model.OthersHistory, out.Jobs)
	return slices.DeleteFunc(narrow(out.Jobs, query), isLive), incompleteness(out)
}

// endedLately reads a window of the history, and counts the requests that this took.
func (c *Cluster) endedLately(ctx context.Context, window backend.Window) ([]*model.Job, int, error) {
	out := c.newListing()
	requests, err := c.readRecent(ctx, window, out)
	if err != nil {
		return nil, requests, err
	}
	return only(narrow(out.Jobs, backend.Query{User: window.User}), hasEnded), requests, incompleteness(out)
}

type incomplete struct{ error }

func (incomplete) Is(target error) bool { return target == ErrIncomplete }

func incompleteness(out *model.Listing) error {
	if err := out.Incomplete(); err != nil {
		return incomplete{err}
	}
	return nil
}

func unlessIncomplete(err error) error {
	if errors.Is(err, ErrIncomplete) {
		return nil
	}
	return err
}
