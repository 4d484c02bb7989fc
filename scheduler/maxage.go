package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/share"
)

const (
	// However long an answer may be taken for, a failure stands no longer than this.
	longestFailure = time.Minute
	// Whether a site hides other users' jobs is one of its rules, and is believed as long as they are.
	privacyLasts = rulesEvery
	// A prompt may not have waited for an answer that took this long.
	slowAnswer = time.Second
)

// WithMaxAge lets the cache answer for the scheduler, with what any of the user's processes asked within that time.
// What has to be asked is left there for others. It is for listing jobs, nodes, queues and shares: nothing that
// changes a job, or waits for one, may be given its context.
func WithMaxAge(ctx context.Context, age time.Duration) context.Context {
	now := time.Now()
	return share.With(ctx, share.Terms{
		Since: now.Add(-age), FailuresSince: now.Add(-min(age, longestFailure)), Patience: DefaultTimeout,
		SlowFrom: max(age/2, slowAnswer),
	})
}

// WithDeputy keeps the questions of a context of WithMaxAge from waiting long. When the cache lacks an answer, run is
// called, once, to put the same questions in a process that can outlive this one, and to wait for its end.
// unanswered gives an error if any question was given up.
func WithDeputy(ctx context.Context, run func()) (_ context.Context, unanswered func() error) {
	terms, _ := share.TermsOf(ctx)
	terms.Deputy = share.NewDeputy(run)
	return share.With(ctx, terms), func() error { return pick.If(terms.Deputy.GaveUp(), share.ErrStillAsking, nil) }
}

// hasMaxAge tells a command's terms from a window's.
func hasMaxAge(ctx context.Context) bool {
	terms, _ := share.TermsOf(ctx)
	return terms.TakesFailures()
}

// lasting lets a context of WithMaxAge take an older answer, about something that seldom changes.
func lasting(ctx context.Context, age time.Duration) context.Context {
	terms, _ := share.TermsOf(ctx)
	oldest := time.Now().Add(-age)
	if hasMaxAge(ctx) && oldest.Before(terms.Since) {
		terms.Since = oldest
	}
	return share.With(ctx, terms)
}

// AskForCauses says whether later calls of Jobs are to tell why jobs are errored, where that costs a request.
// They do unless told otherwise.
func (c *Cluster) AskForCauses(wanted bool) { c.skipsCauses.Store(!wanted) }

// AsOf is when the last answer of Jobs was true, on the cluster's clock. That is Now, unless it came from the cache.
func (c *Cluster) AsOf() model.Time {
	if began := c.takenPoll.Load(); began != nil {
		return c.timeAt(*began)
	}
	return c.Now()
}

// pollWithin is a poll that keeps to WithMaxAge, if its context has that.
func (c *Cluster) pollWithin(ctx context.Context, query backend.Query, out *model.Listing) error {
	c.takenPoll.Store(nil)
	if !hasMaxAge(ctx) || c.cache == nil {
		return c.poll(ctx, query, out)
	}
	withAccounts := c.wantsAccounts.Load()
	header, taken, err := c.takeOrPoll(ctx, sharedPoll{
		query: query, withAccounts: withAccounts,
		suits: func(_ cache.Header, left *model.Listing) bool { return !c.lostItsTimes(left) },
		ask:   func(ctx context.Context, out *model.Listing) error { return c.pollForWindows(ctx, query, out) },
	}, out)
	if taken {
		c.takenPoll.Store(&header.Began)
	}
	if _, mustBeAsked := c.backend.(backend.AccountAsker); mustBeAsked && !withAccounts {
		untellAccounts(out.Jobs)
	}
	return err
}

// pollForWindows brings the readings too, so that a window which takes the poll lacks nothing.
func (c *Cluster) pollForWindows(ctx context.Context, query backend.Query, out *model.Listing) error {
	out.Readings = map[model.Key]model.Reading{}
	if err := c.poll(ctx, query, out); err != nil || !c.lostItsTimes(out) {
		return err
	}
	*out = *c.newListing()
	return c.poll(ctx, query, out)
}

// lostItsTimes is true of a listing from one of the versions that leave the times out when they are asked for more.
func (c *Cluster) lostItsTimes(out *model.Listing) bool {
	_, listsMore := c.backend.(backend.AccountAsker)
	lacksStart := func(job *model.Job) bool { return job.State == model.Running && !job.Started.Known() }
	return listsMore && slices.ContainsFunc(out.Jobs, lacksStart)
}

// untellAccounts drops those that came with the readings, so that a command prints the same with the cache as without.
func untellAccounts(jobs []*model.Job) {
	for i, job := range jobs {
		if !job.AccountUntold {
			jobs[i] = new(*job)
			jobs[i].Account = ""
			jobs[i].AccountUntold = true
		}
	}
}
