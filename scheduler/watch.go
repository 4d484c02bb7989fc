package scheduler

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/share"
)

// Snapshot is the last that is known of one cluster, or of a host that has not been reached. It is never changed.
type Snapshot struct {
	Name    string
	Cluster *Cluster // nil until the host is reached
	Version int      // rises whenever Jobs or Nodes change

	Jobs        []*model.Job
	Scope       Scope      // what Jobs answers
	Polled      time.Time  // when Jobs were asked for; zero before the first good poll
	AsOf        model.Time // the same, on the cluster's clock
	Warning     string     // about a poll that worked
	HidesOthers bool       // Hidden is certain

	Nodes       []model.Node
	NodesErr    error
	NodesPolled time.Time // when Nodes were fetched, which is less often than Jobs

	// Reservations are listed at least hourly, so some may be over.
	Reservations []model.Reservation

	Asking  time.Time // when the poll in flight began, if there is one
	Err     error     // why the last poll failed, which makes Jobs stale
	NextTry time.Time // zero if only Refresh will try again

	// Use has the running jobs that have been sampled. Read it with UseOf.
	Use map[model.Key]model.Trend
	// Warnings has those of the user's running jobs, or of the one user's whose jobs are listed.
	Warnings map[model.Key][]model.JobWarning
	// Hidden says whether Jobs lacks other users' because the site keeps them private.
	Hidden Hidden

	// Remembered is what the cache has of the cluster, or of the host's clusters, until the first good poll.
	// Where the cache has nothing, it is the part of that poll that has arrived.
	Remembered []Remembered
}

// Update is what has happened since the last one.
type Update struct {
	Snapshots []Snapshot
	Changed   []*model.Job       // the user's jobs that started, ended or became errored
	Settled   []model.Outcome    // actions whose outcome was unknown until now
	Warned    []model.JobWarning // of the user's jobs, once for each job or array and each kind

	invocation      Invocation
	isWorthWatching bool // a host that is out of reach has remembered rows, or may have
}

// Watch polls a Fleet's clusters, each by itself.
type Watch struct {
	fleet    *Fleet
	interval time.Duration
	news     chan struct{}

	mu      sync.Mutex
	pollers [][]*poller // by host
	scope   Scope
	touched time.Time
	focus   model.Key // the job that the user looks at
	pending Update
	crash   error

	recollections map[*host]*recollection

	sawFederation bool
	wantsAccounts bool
}

// Watch starts polling, until the context ends. An interval of zero lets the pace follow the user's activity.
func (f *Fleet) Watch(ctx context.Context, scope Scope, interval time.Duration) *Watch {
	w := &Watch{fleet: f, interval: interval, news: make(chan struct{}, 1), scope: scope, touched: time.Now()}
	for _, h := range f.hosts {
		w.pollers = append(w.pollers, []*poller{w.newPoller(h, Snapshot{Name: h.name})})
	}
	w.recollections = map[*host]*recollection{}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recall()
	for i, connecting := range slices.Clone(w.pollers) {
		go w.connect(ctx, i, connecting[0])
	}
	return w
}

// connect reaches a host, however long that takes, and then starts a poller for each of its clusters.
func (w *Watch) connect(ctx context.Context, at int, p *poller) {
	defer w.survivePanic()
	for {
		p.begin()
		// It takes nothing from the cache, and leaves there what it detects.
		clusters, err := w.fleet.open(share.With(ctx, share.Terms{Since: time.Now()}), p.host)
		if err == nil {
			w.change(func() {
				w.pollers[at] = nil
				for _, c := range clusters {
					next := w.newPoller(p.host, Snapshot{Name: c.Name, Cluster: c})
					w.pollers[at] = append(w.pollers[at], next)
					go next.run(ctx)
				}
			})
			return
		}
		p.finish(err)
		if !p.rest(ctx) {
			return
		}
	}
}

// survivePanic hands a poller's panic to Next, so that the caller can restore the terminal before it exits.
func (w *Watch) survivePanic() {
	if cause := recover(); cause != nil {
		w.change(func() { w.crash = fmt.Errorf("a bug in hpcq; please report this: %v\n%s", cause, debug.Stack()) })
	}
}

// change runs edit under the lock and tells Next.
func (w *Watch) change(edit func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit()
	signal(w.news)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Next waits for news. What happens while nobody is waiting is merged into one Update.
func (w *Watch) Next(ctx context.Context) (Update, error) {
	select {
	case <-w.news:
	case <-ctx.Done():
		return Update{}, ctx.Err()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	update := w.pending
	w.pending = Update{}
	update.invocation = w.fleet.options.Invocation
	for _, p := range slices.Concat(w.pollers...) {
		update.Snapshots = append(update.Snapshots, p.snapshot)
	}
	w.addRemembered(&update)
	w.addArrivals(&update)
	w.joinFederation(&update)
	return update, w.crash
}

func (w *Watch) each(edit func(*poller)) {
	for _, p := range slices.Concat(w.pollers...) {
		edit(p)
		signal(p.wake)
	}
}

// Touch says that the user is there, which keeps the pace up.
func (w *Watch) Touch() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now := time.Now(); now.Sub(w.touched) > time.Second {
		w.touched = now
		w.each(func(*poller) {})
	}
}

// Refresh polls now, whatever the pace, and allows another login where one was refused.
// A poll of its own that is under way answers it, and none is added. Another window's never does.
func (w *Watch) Refresh() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.each(func(p *poller) {
		p.host.shell.Retry()
		p.forced = p.snapshot.Asking.IsZero() || p.awaitsOther
	})
}

// RefreshWithNodes is Refresh, and has the nodes and their reservations listed after the poll. Those wait for a later
// one if the site's floor, or the cost of their last listing, demands it.
func (w *Watch) RefreshWithNodes() {
	w.mu.Lock()
	w.each(func(p *poller) {
		if c := p.snapshot.Cluster; c != nil {
			p.nodesAreWanted.Store(true)
			c.diary.setDoubt(true)
		}
	})
	w.mu.Unlock()
	w.Refresh()
}

// SetScope changes whose jobs are polled, as soon as the site's floor and the cost of the last poll allow.
func (w *Watch) SetScope(scope Scope) {
	w.change(func() {
		changed := scope != w.scope
		w.scope = scope
		if changed {
			w.recall()
		}
		w.each(func(p *poller) {
			if changed && p.polled == (Scope{All: true}) {
				p.compose()
			}
		})
	})
}

// SetAccounts says whether the polls are to tell each job's account, where that costs extra.
// There the next poll then comes as soon as after SetScope.
func (w *Watch) SetAccounts(wanted bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if wanted != w.wantsAccounts {
		w.wantsAccounts = wanted
		w.each(func(*poller) {})
	}
}

// Apply shows the results of an action at once, without another poll.
func (w *Watch) Apply(report Report) {
	w.change(func() {
		w.each(func(p *poller) {
			if p.snapshot.Name == report.cluster && p.snapshot.Cluster != nil {
				p.reports = append(p.reports, report)
				if len(report.Nodes) > 0 {
					p.nodesAreStale.Store(true)
				}
				p.compose()
			}
		})
	})
}

// Hopeless is the error to quit with when no host has ever been reached, each has failed, and there are no
// remembered rows to show meanwhile. Otherwise it is nil.
func (u Update) Hopeless() error {
	if u.isWorthWatching {
		return nil
	}
	var errs []error
	for _, s := range u.Snapshots {
		if s.Cluster != nil || s.Err == nil {
			return nil
		}
		errs = append(errs, Failure{s.Name, s.Err})
	}
	if len(errs) == 0 {
		return noSuchCluster(u.invocation)
	}
	return errors.Join(errs...)
}
