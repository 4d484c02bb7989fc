package scheduler

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/share"
	"hpcq/scheduler/internal/shell"
)

// poller polls one cluster.
type poller struct {
	watch *Watch
	host  *host
	wake  chan struct{}

	// Only its own goroutine uses these.
	tracker *tracker
	stuck   *stuckMarks
	saved   savedMarks
	budget  budget
	turns   turns
	round   pace // as it was when the poll began

	window    uint64 // tells it from the others in their ledger
	launched  time.Time
	listed    cache.Header // of the last listing, its own or another window's
	isCrowded bool         // at the last look, the idle windows had used up their common allowance

	allChores                   []*chore
	secondLook                  <-chan time.Time
	listNodes, listReservations *chore
	lastNodes                   lastFetch
	published                   diaryPage
	diaryNews                   chan struct{}

	// The Watch's lock guards the rest.
	snapshot Snapshot
	rows     []*model.Job // as polled
	arrived  *Remembered  // of the first listing, while it is read
	polled   Scope        // what they answer
	secret   secret       // whether they lack other users'
	reports  []Report     // of actions that no poll has seen yet
	forced   bool
	tried    Scope
	ended    time.Time
	restFrom time.Time // when the last poll ended or, if it was another window's, began
	took     time.Duration
	cost     time.Duration // of its own last poll, which is less than it took if the link is slow
	failures int
	warner   warner
	comeback comeback

	awaitsOther   bool // the round that is under way may take, or has taken, another window's poll
	triedAccounts bool // the last poll asked for them

	nodesAreStale  atomic.Bool // an action has changed some since they were listed
	nodesAreWanted atomic.Bool // before their time, as soon as the pace allows
}

func (w *Watch) newPoller(h *host, first Snapshot) *poller {
	return &poller{
		watch: w, host: h, wake: make(chan struct{}, 1), snapshot: first,
		tracker: newTracker(first.Cluster), stuck: newStuckMarks(first.Cluster),
		warner: warner{told: map[toldWarning]bool{}},
		turns:  turns{asked: map[model.Key]time.Time{}, began: time.Now()},
		window: rand.Uint64(), launched: time.Now(),
	}
}

func (p *poller) run(ctx context.Context) {
	defer p.watch.survivePanic()
	p.allChores = p.chores()
	p.diaryNews = make(chan struct{}, 1)
	p.tracker.cluster.diary.tell(p.diaryNews)
	for {
		scope, current, forced := p.begin()
		p.secondLook = nil
		if forced {
			p.tracker.cluster.secrets.forgetDoubts()
		}
		p.round = current
		p.noteRequests(ctx, p.tracker.cluster.loan.settle(&p.budget))
		p.budget.earn(time.Now(), current.leftAlone())
		p.turns.areBehind = p.turnsAreBehind(time.Now(), current)
		p.tracker.cluster.loan.offer(&p.budget, p.turns.areBehind)
		if p.isCrowded && p.budget.binding {
			p.tracker.cluster.loan.withdraw()
		}
		err := p.poll(ctx, scope, forced)
		p.finish(err)
		// Saved output may hold nodes and no jobs.
		if err == nil || errors.Is(err, errors.ErrUnsupported) {
			p.doChores(ctx, current)
			p.secondLook = p.secondLookAlarm()
		}
		if !p.rest(ctx) {
			return
		}
	}
}

func (p *poller) begin() (scope Scope, current pace, forced bool) {
	p.watch.change(func() {
		scope = p.watch.scope
		current = p.pace()
		p.snapshot.Asking = time.Now()
		if p.forced {
			clear(p.tracker.splits)
			p.stuck.doubt()
		}
		forced = p.forced
		p.forced = false
		p.restFrom = time.Time{}
		p.tried = scope
		p.triedAccounts = p.watch.wantsAccounts
		if c := p.snapshot.Cluster; c != nil {
			c.AskForAccounts(p.triedAccounts)
			p.awaitsOther = c.cache != nil && !forced
		}
	})
	return scope, current, forced
}

func (p *poller) poll(ctx context.Context, scope Scope, forced bool) error {
	t := p.tracker
	c := t.cluster
	query := c.query(scope)
	t.setQuery(query)
	out := c.newListing()
	out.Previous = p.previousJobs()
	out.Readings = map[model.Key]model.Reading{}
	stopShowing := p.showArrivals(out, scope, query)
	header, taken, err := p.list(ctx, query, out, forced)
	stopShowing()
	if err != nil {
		return err
	}
	p.listed = header
	start := header.Began
	tally := &share.Tally{}
	ctx = p.besidePoll(ctx, tally)
	seen := p.reportsBefore(start)
	t.takeListing(ctx, out, start, seen, &p.budget)
	p.keepCauses(query)
	p.stuck.follow(t.listed, query)
	p.saved = c.savedMarksOf(ctx, t.listed)
	p.lookAtLogs(ctx)
	p.takeSamples(ctx, start)
	use := p.followUse(out.Readings)
	var known secret
	if c.mayLack(model.OthersJobs, scope) {
		known = c.secretOf(ctx, model.OthersJobs)
	}
	p.noteRequests(ctx, tally.Requests())
	warning := out.Warning
	if err := out.Incomplete(); err != nil {
		warning = err.Error()
	}
	p.watch.change(func() {
		p.snapshot.Warning = warning
		p.secret = known
		p.snapshot.Err = nil
		p.snapshot.Use = use
		p.polled = scope
		p.timePoll(header, taken)
		p.reports = p.reports[len(seen):]
		p.watch.pending.Settled = append(p.watch.pending.Settled, settled(seen, out, query)...)
		p.forgetEnded()
		p.showReservations()
		p.publish()
	})
	return nil
}

// timePoll dates the snapshot. A poll is as old as its start. Another window's never slows this one's pace:
// that window may have been stopped halfway, or be on a worse link. The same goes for its own, if it was stopped.
func (p *poller) timePoll(header cache.Header, taken bool) {
	p.snapshot.Polled = header.Began
	if taken || p.tracker.cluster.stops.anySince(header.Began) {
		p.restFrom = header.Began
		p.took = min(p.took, header.Took)
	} else {
		p.took = header.Took
	}
	p.snapshot.AsOf = p.tracker.cluster.timeAt(p.snapshot.Polled)
}

// reportsBefore returns the reports that a poll begun at start has seen the effects of.
func (p *poller) reportsBefore(start time.Time) []Report {
	p.watch.mu.Lock()
	defer p.watch.mu.Unlock()
	n := 0
	for n < len(p.reports) && p.reports[n].finished.Before(start) {
		n++
	}
	return slices.Clone(p.reports[:n])
}

func (p *poller) publish() {
	p.rows = p.saved.mark(p.stuck.mark(p.tracker.rows(), p.snapshot.Nodes))
	p.watch.pending.Changed = append(p.watch.pending.Changed, p.tracker.takeChanged(p.cancelling())...)
	p.compose()
}

// compose makes the snapshot's jobs of the polled rows, and of what actions have found since.
func (p *poller) compose() {
	s := &p.snapshot
	s.Scope = p.polled
	s.Jobs = p.rows
	// A listing of everyone's jobs answers any scope, with no other poll.
	if p.polled == (Scope{All: true}) && p.watch.scope != p.polled {
		s.Scope = p.watch.scope
		s.Jobs = narrow(slices.Clone(s.Jobs), s.Cluster.query(s.Scope))
	}
	for _, report := range p.reports {
		s.Jobs = report.layOver(s.Jobs, s.Cluster.query(s.Scope))
	}
	s.Hidden = s.Cluster.hiddenFrom(s.Scope, model.OthersJobs, p.secret)
	s.HidesOthers = s.Hidden.isCertain()
	p.warn()
	s.Version++
}

func (p *poller) finish(err error) {
	p.watch.change(func() {
		if err == nil {
			p.failures = 0
		} else {
			p.failures++
		}
		p.comeback.notePoll(p.host.remote, err)
		p.arrived = nil
		p.ended = time.Now()
		p.restFrom = cmp.Or(p.restFrom, p.ended)
		p.snapshot.Asking = time.Time{}
		p.snapshot.Err = err
		p.snapshot.NextTry = p.due()
	})
}

func (p *poller) pace() pace {
	idle := max(0, p.ended.Sub(p.watch.touched))
	current := pace{fixed: p.watch.interval, idle: idle, took: min(p.took, p.cost), failures: p.failures}
	if c := p.snapshot.Cluster; c != nil {
		current.floor = c.policy.minInterval
	}
	return current
}

// lacksAccounts reports whether accounts are wanted, and only another poll would bring them.
func (p *poller) lacksAccounts() bool {
	c := p.snapshot.Cluster
	if c == nil || p.triedAccounts || !p.watch.wantsAccounts {
		return false
	}
	_, mustBeAsked := c.backend.(backend.AccountAsker)
	return mustBeAsked
}

// due is when the next poll starts. It is zero if only the user can ask for one.
func (p *poller) due() time.Time {
	link, isLink := errors.AsType[*shell.LinkError](p.snapshot.Err)
	newScope := p.snapshot.Scope != p.watch.scope && p.tried != p.watch.scope
	c := p.snapshot.Cluster
	current := p.pace()
	switch {
	case p.forced:
		return p.ended
	case isLink && link.Final:
		return time.Time{}
	case p.comeback.hasCome, (newScope || p.lacksAccounts()) && p.failures == 0:
		return p.ended.Add(current.shortest())
	case c != nil && c.Origin == Saved:
		return time.Time{}
	case c != nil && c.Origin == Simulated && current.fixed == 0:
		return p.ended.Add(current.interval() / 5) // it costs nobody anything, and should be seen to move
	}
	return p.restFrom.Add(current.interval())
}

// rest waits until the next poll is due. It reports false if the context ended first.
func (p *poller) rest(ctx context.Context) bool {
	for ctx.Err() == nil {
		p.watch.mu.Lock()
		due := p.due()
		p.snapshot.NextTry = due
		p.watch.mu.Unlock()
		var alarm <-chan time.Time
		if !due.IsZero() {
			alarm = time.After(time.Until(due))
		}
		select {
		case <-alarm:
			return true
		case <-p.focusAlarm():
			p.sampleFocus(ctx)
		case <-p.secondLook:
			p.lookAgain(ctx)
		case <-p.diaryNews:
			p.followDiary(ctx)
		case <-p.comeback.connected:
			p.watch.change(p.comeback.arrive)
		case <-p.wake:
		case <-ctx.Done():
		}
	}
	return false
}
