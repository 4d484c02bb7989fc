package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Origin is where a cluster's jobs come from.
type Origin uint8

// The origins of a Cluster.
const (
	Live Origin = iota
	Simulated
	Saved
)

// Cluster is one scheduler on one host. Its methods may be called concurrently.
type Cluster struct {
	Name      string
	Scheduler model.Scheduler
	User      string // who hpcq is on the cluster; empty for saved output
	Origin    Origin
	ReadOnly  error // why actions are off, if they are

	backend backend.Backend
	shell   shell.Shell
	policy  policy
	now     func() time.Time

	askPrivacy sync.Once
	private    bool
}

// Scope says whose jobs to list. The zero Scope is the user's own.
type Scope struct {
	All   bool
	User  string
	Queue string
}

// ErrNoHistory means that a cluster keeps no record of ended jobs.
var ErrNoHistory = backend.ErrNoHistory

// ErrIncomplete marks an answer that is good apart from some records that could not be read.
var ErrIncomplete = errors.New("the listing is incomplete")

// Now is the time on the cluster's clock. It is unknown for saved output.
func (c *Cluster) Now() model.Time {
	if c.Origin == Saved {
		return 0
	}
	return model.TimeOf(c.now())
}

func (c *Cluster) query(scope Scope) backend.Query {
	if scope.All {
		return backend.Query{User: scope.User, Queue: scope.Queue}
	}
	return backend.Query{User: cmp.Or(scope.User, c.User), Queue: scope.Queue}
}

func (c *Cluster) newListing() *model.Listing {
	return &model.Listing{Cluster: c.Name, Scheduler: c.Scheduler}
}

// narrow drops what a backend returned beyond the query.
func narrow(jobs []*model.Job, query backend.Query) []*model.Job {
	bases := map[string]bool{}
	for _, job := range query.Like {
		bases[job.Base] = true
	}
	return slices.DeleteFunc(jobs, func(job *model.Job) bool {
		return query.User != "" && job.User != query.User ||
			query.Queue != "" && job.Queue != query.Queue && !sharesItem(job.Queue, query.Queue) ||
			len(bases) > 0 && !bases[job.Base]
	})
}

func sharesItem(list, other string) bool {
	items := strings.Split(other, ",")
	return slices.ContainsFunc(strings.Split(list, ","), func(item string) bool { return slices.Contains(items, item) })
}

// Past this many jobs, naming them costs more than listing everything.
const maxNamed = 200

// poll runs the one listing command.
func (c *Cluster) poll(ctx context.Context, query backend.Query, out *model.Listing) error {
	if err := c.backend.Jobs(ctx, widened(query), out); err != nil {
		return err
	}
	out.Jobs = narrow(out.Jobs, query)
	separateRanges(out.Jobs)
	return nil
}

func widened(query backend.Query) backend.Query {
	if len(backend.Bases(query.Like)) > maxNamed {
		query.User, query.Like = backend.Owner(query.Like), nil
	}
	return query
}

type incomplete struct{ error }

func (incomplete) Is(target error) bool { return target == ErrIncomplete }

func incompleteness(out *model.Listing) error {
	if err := out.Incomplete(); err != nil {
		return incomplete{err}
	}
	return nil
}

func (c *Cluster) list(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	return c.listInto(ctx, query, c.newListing())
}

func (c *Cluster) listInto(ctx context.Context, query backend.Query, out *model.Listing) ([]*model.Job, error) {
	if err := c.poll(ctx, query, out); err != nil {
		return nil, err
	}
	return causes{}.explain(ctx, c.backend, out.Jobs), incompleteness(out)
}

// Jobs lists the queue, with any warning that the scheduler gave. With ErrIncomplete it still returns the jobs that could be read.
func (c *Cluster) Jobs(ctx context.Context, scope Scope) (jobs []*model.Job, warning string, err error) {
	out := c.newListing()
	jobs, err = c.listInto(ctx, c.query(scope), out)
	return jobs, pick.If(err == nil, out.Warning, ""), err
}

// HidesOthers reports whether jobs, a listing of everyone's, lacks other users' because the site keeps them private.
func (c *Cluster) HidesOthers(ctx context.Context, jobs []*model.Job) bool {
	if slices.ContainsFunc(jobs, func(job *model.Job) bool { return job.User != c.User }) {
		return false
	}
	c.askPrivacy.Do(func() { c.private = c.backend.HidesOthers(ctx) })
	return c.private
}

func (c *Cluster) ended(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	out := c.newListing()
	asked := widened(query)
	if len(asked.Like) < len(query.Like) {
		asked.Since = 24 * time.Hour
	}
	if err := c.backend.History(ctx, asked, out); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(narrow(out.Jobs, query), func(job *model.Job) bool { return !job.State.Ended() }), incompleteness(out)
}

// History lists the jobs that ended within the span. It may fail with ErrNoHistory.
func (c *Cluster) History(ctx context.Context, scope Scope, span time.Duration) ([]*model.Job, error) {
	query := c.query(scope)
	query.Since = span
	jobs, err := c.ended(ctx, query)
	from := c.Now() - model.Time(span/time.Second)
	return slices.DeleteFunc(jobs, func(job *model.Job) bool { return job.Ended.Known() && job.Ended < from }), err
}

// Nodes lists each node once. With ErrIncomplete it still returns those that could be read.
func (c *Cluster) Nodes(ctx context.Context) ([]model.Node, error) {
	out := c.newListing()
	if err := c.backend.Nodes(ctx, out); err != nil {
		return nil, err
	}
	return out.Nodes, incompleteness(out)
}

// Queues lists the queues with their limits.
func (c *Cluster) Queues(ctx context.Context) ([]model.Queue, error) {
	queues, err := c.backend.Queues(ctx)
	for i := range queues {
		queues[i].Cluster = c.Name
	}
	return queues, err
}

// Shares gives each user's fair share, from 0 to 1. It is empty where the cluster has none or does not tell.
func (c *Cluster) Shares(ctx context.Context) map[string]float64 {
	shares, _ := c.backend.Shares(ctx)
	return shares
}
