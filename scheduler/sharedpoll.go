package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/share"
)

// sharedPoll is one poll, which another process's may stand for.
type sharedPoll struct {
	query        backend.Query
	withAccounts bool
	suits        func(cache.Header, *model.Listing) bool
	ask          func(ctx context.Context, out *model.Listing) error
}

// takeOrPoll fills out with a poll that the context's terms admit, or else makes one and leaves it for the others.
func (c *Cluster) takeOrPoll(
	ctx context.Context, poll sharedPoll, out *model.Listing,
) (header cache.Header, taken bool, err error) {
	terms, _ := share.TermsOf(ctx)
	board := share.Board{Store: c.cache, Key: c.pollKey(poll.query, poll.withAccounts)}
	turn, err := board.TakeOrAsk(ctx, func() bool {
		left := *out
		left.Readings = map[model.Key]model.Reading{}
		var found bool
		header, found = c.cache.ReadListing(ctx, board.Key, &left)
		willDo := found && terms.Admit(header) && poll.suits(header, &left)
		if willDo {
			*out = left
			c.noteListed(out.Jobs)
		}
		return willDo
	})
	if turn == nil {
		return header, err == nil, err
	}
	began := time.Now()
	if err := poll.ask(share.Alone(ctx), out); err != nil {
		turn.Fail(ctx, err)
		return cache.Header{}, false, err
	}
	header = cache.NewHeader(began, time.Since(began))
	c.cache.KeepListing(board.Key, header, out, turn.Claim)
	c.confirmSurvey(ctx, began)
	return header, false, nil
}

// A window waits at least this long for another that is running and asking, and longer where polls are slow.
const leastPatience = 5 * time.Second

func (p *poller) patience() time.Duration { return max(leastPatience, 2*p.took) }

// list gets the round's listing: another window's if that will do, and otherwise its own.
func (p *poller) list(
	ctx context.Context, query backend.Query, out *model.Listing, forced bool,
) (header cache.Header, taken bool, err error) {
	c := p.tracker.cluster
	terms := share.Terms{Since: p.oldestToTake(), Patience: p.patience()}
	// A poll that is under way is of no use to these: it has begun too soon.
	isFirst := p.listed.Began.IsZero()
	if forced || isFirst {
		terms.Patience = 0
	}
	if forced {
		terms.Since = time.Now()
	}
	return c.takeOrPoll(share.With(ctx, terms), sharedPoll{
		query: query, withAccounts: p.triedAccounts,
		suits: func(left cache.Header, _ *model.Listing) bool { return !forced && left.ID != p.listed.ID },
		ask: func(ctx context.Context, out *model.Listing) error {
			p.askItself()
			began := time.Now()
			ctx, cost := MeasureCost(ctx)
			err := c.poll(ctx, query, out)
			if err == nil && !c.stops.anySince(began) {
				p.noteCost(cost())
			}
			return err
		},
	}, out)
}

// askItself tells Refresh that the round which is under way does ask the scheduler.
func (p *poller) askItself() {
	p.watch.mu.Lock()
	defer p.watch.mu.Unlock()
	p.awaitsOther = false
}

func (p *poller) noteCost(cost time.Duration) {
	p.watch.mu.Lock()
	defer p.watch.mu.Unlock()
	p.cost = cost
}

// oldestToTake is the earliest that another's poll may have begun. It keeps the window to its own pace, and from
// showing what was before its launch, its last poll or its last action.
func (p *poller) oldestToTake() time.Time {
	p.watch.mu.Lock()
	defer p.watch.mu.Unlock()
	unhurt := p.round
	unhurt.failures = 0
	bounds := []time.Time{time.Now().Add(-unhurt.interval()), p.launched, p.listed.Began.Add(p.listed.Took)}
	for _, report := range p.reports {
		bounds = append(bounds, report.finished)
	}
	return slices.MaxFunc(bounds, time.Time.Compare)
}

// besidePoll gives the terms of what explains a listing. Any answer since it began is as good as the window's own.
func (p *poller) besidePoll(ctx context.Context, tally *share.Tally) context.Context {
	return share.With(ctx, share.Terms{Since: p.listed.Began, Patience: p.patience(), Tally: tally})
}
