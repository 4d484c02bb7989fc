package scheduler

import (
	"context"
	"errors"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/shell"
)

// Remembered is the last poll of a cluster that the cache has. It is only for showing, with its age, until the
// cluster answers: nothing may be done or told on its word. It is never empty.
type Remembered struct {
	Cluster string
	Jobs    []*model.Job
	Scope   Scope
	Polled  time.Time
	AsOf    model.Time // the same, on the cluster's clock
	Warning string
	Hidden  Hidden
	// Partial says that Jobs are instead those that have arrived so far of a first listing, as of Polled.
	Partial bool

	key cache.Key // the cluster's
}

// knownCluster is what it takes to find and show a cluster's last poll before its host is reached.
type knownCluster struct {
	Name, User string
	Scheduler  model.Scheduler
	Other      string // its name for -M
	Skew       time.Duration
	// HidesJobs and Doubt are its secret of other users' jobs.
	HidesJobs bool
	Doubt     string
}

// recollection is what a Watch has from the cache about one host. The Watch's lock guards it.
type recollection struct {
	polls    []Remembered
	clusters []knownCluster // as the cache has them
	kept     time.Time      // when this Watch last wrote those

	reading  chan struct{} // closed when the latest read of the cache has ended
	hadPolls bool          // for some scope
}

// recall reads the last polls of the scope, for each host that has a cluster yet to answer. It needs the lock.
func (w *Watch) recall() {
	for _, pollers := range w.pollers {
		if w.fleet.cache == nil || !slices.ContainsFunc(pollers, (*poller).isUnanswered) {
			continue
		}
		h, scope, reading := pollers[0].host, w.scope, make(chan struct{})
		r := w.recollectionOf(h)
		r.polls, r.reading = nil, reading
		go func() {
			defer w.survivePanic()
			defer close(reading)
			clusters, polls := w.fleet.lastPolls(h, scope)
			w.change(func() {
				if r.reading != reading {
					return
				}
				r.polls, r.reading = polls, nil
				r.hadPolls = r.hadPolls || len(polls) > 0
				if r.kept.IsZero() {
					r.clusters = clusters
				}
			})
		}()
	}
}

func (p *poller) isUnanswered() bool { return p.snapshot.Polled.IsZero() }

func (w *Watch) recollectionOf(h *host) *recollection {
	if w.recollections[h] == nil {
		w.recollections[h] = &recollection{}
	}
	return w.recollections[h]
}

func (f *Fleet) lastPolls(h *host, scope Scope) (clusters []knownCluster, polls []Remembered) {
	hostKey, usable := h.cacheKey()
	if !usable {
		return nil, nil
	}
	clusters, _, _ = cache.Read[[]knownCluster](context.Background(), f.cache, f.clustersKey(h))
	for _, known := range clusters {
		if poll := known.lastPoll(f.cache, hostKey, scope); len(poll.Jobs) > 0 {
			polls = append(polls, poll)
		}
	}
	return clusters, polls
}

func (known knownCluster) lastPoll(store *cache.Store, hostKey cache.Key, scope Scope) Remembered {
	// It has no backend, and is only asked what needs none.
	c := &Cluster{Name: known.Name, Scheduler: known.Scheduler, User: known.User}
	c.cacheKey = clusterKey(hostKey, known.Scheduler, known.Other, known.User)
	ctx, query := context.Background(), c.query(scope)
	key, keyWithAccounts := jobsKey(c.cacheKey, query, false), jobsKey(c.cacheKey, query, true)
	plain, _ := store.Header(ctx, key)
	withAccounts, _ := store.Header(ctx, keyWithAccounts)
	if withAccounts.Began.After(plain.Began) {
		key = keyWithAccounts
	}
	out := c.newListing()
	header, _ := store.ReadListing(ctx, key, out)
	if err := out.Incomplete(); err != nil {
		out.Warning = err.Error()
	}
	lastCauses(store, causesKey(c.cacheKey, query), header.Began).explain(out.Jobs)
	c.noteShown(model.OthersJobs, out.Jobs)
	return Remembered{
		Cluster: c.Name, Jobs: out.Jobs, Scope: scope, Warning: out.Warning, key: c.cacheKey,
		Polled: header.Began, AsOf: model.TimeOf(header.Began.Add(known.Skew)),
		Hidden: c.hiddenFrom(scope, model.OthersJobs, secret{known.HidesJobs, known.Doubt}),
	}
}

// keepCauses leaves the causes of errors beside the poll, which is kept as it was listed.
func (p *poller) keepCauses(query backend.Query) {
	var found []model.Job
	for _, cause := range p.tracker.causes {
		if cause != nil {
			found = append(found, *cause)
		}
	}
	if c := p.tracker.cluster; len(found) > 0 {
		cache.Keep(c.cache, causesKey(c.cacheKey, query), cache.NewHeader(p.listed.Began, 0), found)
	}
}

// lastCauses is those that a window knew at about the time of a poll.
func lastCauses(store *cache.Store, key cache.Key, polled time.Time) causes {
	found, header, _ := cache.Read[[]model.Job](context.Background(), store, key)
	known := causes{}
	if polled.Sub(header.Began).Abs() <= causeTrustedFor {
		for i := range found {
			known[found[i].Base] = &found[i]
		}
	}
	return known
}

// addRemembered gives the snapshots that have no poll yet what the cache had, and lets go of the rest.
func (w *Watch) addRemembered(update *Update) {
	if w.fleet.cache == nil {
		return
	}
	snapshots := update.Snapshots
	for _, pollers := range w.pollers {
		if len(pollers) == 0 {
			continue
		}
		r := w.recollectionOf(pollers[0].host)
		var shown []Remembered
		for i, p := range pollers {
			snapshots[i].Remembered = slices.DeleteFunc(slices.Clone(r.polls), p.hasNoUseFor)
			shown = append(shown, snapshots[i].Remembered...)
		}
		snapshots = snapshots[len(pollers):]
		r.polls = shown
		mayHaveRows := r.hadPolls || r.reading != nil
		update.isWorthWatching = update.isWorthWatching || mayHaveRows && isOutage(pollers[0].snapshot.Err)
		w.keepClusters(r, pollers)
	}
}

func (p *poller) hasNoUseFor(poll Remembered) bool {
	c := p.snapshot.Cluster
	return c != nil && (!p.isUnanswered() || c.cache == nil || c.cacheKey != poll.key || c.Name != poll.Cluster)
}

// isOutage tells a host that cannot be reached from one that has been, and has no such cluster.
func isOutage(err error) bool {
	_, isLink := errors.AsType[*shell.LinkError](err)
	return isLink || errors.Is(err, context.DeadlineExceeded)
}

// keepClusters tells the cache what a host has, when that changes, and often enough for it not to expire.
func (w *Watch) keepClusters(r *recollection, pollers []*poller) {
	if pollers[0].snapshot.Cluster == nil || r.reading != nil {
		return
	}
	var clusters []knownCluster
	for _, p := range pollers {
		if p.snapshot.Cluster.cache != nil {
			clusters = append(clusters, p.known(r.clusters))
		}
	}
	if slices.Equal(clusters, r.clusters) && time.Since(r.kept) < time.Hour {
		return
	}
	r.clusters, r.kept = clusters, time.Now()
	if _, usable := pollers[0].host.cacheKey(); usable {
		cache.Keep(w.fleet.cache, w.fleet.clustersKey(pollers[0].host), cache.NewHeader(r.kept, 0), clusters)
	}
}

// known goes by what was known before, unless this run has asked whether the site hides jobs.
func (p *poller) known(before []knownCluster) knownCluster {
	c := p.snapshot.Cluster
	known := knownCluster{
		Name: c.Name, User: c.User, Scheduler: c.Scheduler, Other: c.place.Cluster,
		Skew: time.Until(c.now()).Round(time.Second), HidesJobs: p.secret.kept, Doubt: p.secret.doubt,
	}
	at := slices.IndexFunc(before, func(earlier knownCluster) bool { return earlier.Name == c.Name })
	if at >= 0 && !c.mayLack(model.OthersJobs, p.polled) {
		known.HidesJobs, known.Doubt = before[at].HidesJobs, before[at].Doubt
	}
	return known
}

// Fewer jobs than this are not worth the time that their index takes at launch.
const worthSharing = 30_000

// previousJobs is those that a poll may share. The first shares the remembered ones, or a big queue would be in
// memory twice; a job is shared only if the scheduler has just said the very same of it.
func (p *poller) previousJobs() map[model.Key]*model.Job {
	if p.tracker.index != nil {
		return p.tracker.index.byKey()
	}
	p.watch.mu.Lock()
	r := p.watch.recollectionOf(p.host)
	reading := r.reading
	p.watch.mu.Unlock()
	if reading != nil {
		<-reading
	}
	p.watch.mu.Lock()
	polls := slices.DeleteFunc(slices.Clone(r.polls), p.hasNoUseFor)
	p.watch.mu.Unlock()
	if len(polls) == 0 || len(polls[0].Jobs) < worthSharing {
		return nil
	}
	return keyed(polls[0].Jobs)
}
