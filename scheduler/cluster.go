package scheduler

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/meter"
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

	invocation Invocation    // that reaches it alone
	place      backend.Place // where its own commands are run

	cache    *cache.Store      // nil if there is none
	cacheKey cache.Key         // that those of its entries are made from
	message  *diagnose.Message // nil unless it is Saved
	surveyor *surveyor         // nil unless it is live
	stops    *stops            // the same

	wantsAccounts, skipsCauses atomic.Bool
	takenPoll                  atomic.Pointer[time.Time] // when it began, if Jobs last took one from the cache

	warningsOff []model.WarningKind
	runs        runNotes
	meter       meter.Meter
	looking     atomic.Bool // at a node
	lastEnds    atomic.Pointer[lateEnds]

	causes     causeMemory
	secrets    secrets
	cancelling atomic.Int32 // the cancels that are being sent or verified
	diary      diary
	loan       loan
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

// Jobs lists the queue, with any warning that the scheduler gave.
// With ErrIncomplete it still returns the jobs that could be read.
func (c *Cluster) Jobs(ctx context.Context, scope Scope) (jobs []*model.Job, warning string, err error) {
	out := c.newListing()
	if err := c.pollWithin(ctx, c.query(scope), out); err != nil {
		return nil, "", err
	}
	if c.skipsCauses.Load() {
		splits{}.apply(ctx, c.taskSource(), out, &budget{})
		jobs, err = out.Jobs, incompleteness(out)
	} else {
		jobs, err = c.explained(ctx, out)
	}
	if err != nil {
		return jobs, "", err
	}
	return jobs, out.Warning, nil
}

// HasUser reports whether the cluster's host is known to have an account of that name. It asks the scheduler nothing.
func (c *Cluster) HasUser(ctx context.Context, name string) bool {
	if name == c.User || c.Origin != Live {
		return name == c.User
	}
	command := shell.Command{Args: []string{"id", "-un", "--", name}, Timeout: answerTimeout}
	out, _, err := shell.Output(ctx, c.sharingShell(), command)
	return err == nil && strings.TrimSpace(out) == name
}

// History lists the jobs that ended within the span. It may fail with ErrNoHistory.
func (c *Cluster) History(ctx context.Context, scope Scope, span time.Duration) ([]*model.Job, error) {
	query := c.query(scope)
	query.Since = span
	query.RealExits = true
	jobs, err := c.ended(ctx, query)
	from := c.Now() - model.Time(span/time.Second)
	endedEarlier := func(job *model.Job) bool { return job.Ended.Known() && job.Ended < from }
	return slices.DeleteFunc(jobs, endedEarlier), err
}

// Nodes lists each node once. With ErrIncomplete it still returns those that could be read.
func (c *Cluster) Nodes(ctx context.Context) ([]model.Node, error) {
	out := c.newListing()
	if err := c.listNodes(ctx, out); err != nil {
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

// AskForAccounts says whether later listings are to tell each job's account, where that costs extra.
// Under a Watch, use its SetAccounts.
func (c *Cluster) AskForAccounts(wanted bool) {
	c.wantsAccounts.Store(wanted)
	if asker, mustBeAsked := c.backend.(backend.AccountAsker); mustBeAsked {
		asker.AskForAccounts(wanted)
	}
}

// FairShares gives each user's in each account. It is empty where the cluster has none or does not tell.
func (c *Cluster) FairShares(ctx context.Context) []model.FairShare {
	shares, _ := backend.Shares(ctx, c.backend)
	return shares
}

// Shares gives each user's best fair share, from 0 to 1.
//
// Deprecated: Use FairShares, which keeps each account's.
func (c *Cluster) Shares(ctx context.Context) map[string]float64 {
	best := map[string]float64{}
	for _, share := range c.FairShares(ctx) {
		if share.User != "" {
			best[share.User] = max(best[share.User], share.Factor)
		}
	}
	return best
}
