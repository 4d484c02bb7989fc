package scheduler

import (
	"context"
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const (
	// The job that the user looks at is sampled this often.
	focusEvery = activeInterval
	// However the cursor moves, samples are this far apart.
	leastSampleGap = 2 * time.Second
	// Trends are kept for so many running jobs, the user's own first.
	maxFollowed = 2000
	// After this many failures in a row, sampling rests.
	maxFailedSamples = 3
	failedSampleRest = 10 * time.Minute
)

// turns is what a poller knows of whose use to ask for next. Only its own goroutine uses it.
type turns struct {
	followed  []*model.Job
	asked     map[model.Key]time.Time // when each was last asked about
	last      time.Time               // when any was
	began     time.Time               // no job has waited for longer than since then
	areBehind bool                    // as the round began
	restUntil time.Time
	failures  int
}

// Focus names the job that the user looks at, or nil. It is sampled often while someone is at the keys.
func (w *Watch) Focus(job *model.Job) {
	var key model.Key
	if job != nil {
		key = job.Key()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if key != w.focus {
		w.focus = key
		w.each(func(*poller) {})
	}
}

// attention is the running job of this cluster that the user looks at, if any, and when they were last there.
func (p *poller) attention() (focus *model.Job, touched time.Time) {
	p.watch.mu.Lock()
	key, touched := p.watch.focus, p.watch.touched
	p.watch.mu.Unlock()
	if key == (model.Key{}) {
		return nil, touched
	}
	if job := p.tracker.index.find(key); job != nil && job.IsOneRun() {
		focus = job
	}
	return focus, touched
}

// followUse takes in the readings that came with a poll, and gives the trends for its snapshot.
func (p *poller) followUse(readings map[model.Key]model.Reading) map[model.Key]model.Trend {
	t, c := p.tracker, p.tracker.cluster
	var own, others []*model.Job
	for _, job := range t.listed {
		switch {
		case !job.IsOneRun():
		case t.isOwn(job) && len(own) < maxFollowed:
			own = append(own, job)
		case len(others) < maxFollowed:
			others = append(others, job)
		}
	}
	followed := slices.Concat(own, others[:min(len(others), maxFollowed-len(own))])
	if focus, _ := p.attention(); focus != nil && !slices.Contains(followed, focus) {
		followed = append(followed, focus)
	}
	p.turns.followed = followed
	c.record(followed, readings, t.listedAt, t.listedAt)
	if len(t.unseen) == 0 {
		c.meter.KeepOnly(t.index.find)
		maps.DeleteFunc(p.turns.asked, func(key model.Key, _ time.Time) bool { return t.index.find(key) == nil })
	}
	return p.trends()
}

func (p *poller) trends() map[model.Key]model.Trend {
	c := p.tracker.cluster
	trends := c.meter.Trends()
	if keeper, isKeeper := c.backend.(backend.TrendKeeper); isKeeper {
		for _, job := range p.turns.followed {
			if p.tracker.isOwn(job) {
				trends[job.Key()] = keeper.Trend(job)
			}
		}
	}
	return trends
}

// isWorthAsking is false while polls fail, since the job may be gone and the scheduler in trouble.
func (p *poller) isWorthAsking(job *model.Job) bool {
	c := p.tracker.cluster
	return p.failures == 0 && c.maySample(job) && !backend.SamplingOf(c.backend).IsInPoll
}

// focusDue is when to sample the job that the user looks at. The job is nil if they will have gone by then.
func (p *poller) focusDue() (*model.Job, time.Time) {
	job, touched := p.attention()
	if job == nil || !p.isWorthAsking(job) {
		return nil, time.Time{}
	}
	// Like the poll, it eases off as the user stays away, and keeps to the site's floor.
	floor := p.tracker.cluster.policy.minInterval
	asked := p.turns.asked[job.Key()]
	every := max(focusEvery, pace{fixed: p.watch.interval, idle: max(0, asked.Sub(touched))}.interval())
	due := slices.MaxFunc([]time.Time{
		time.Now(), p.turns.restUntil, asked.Add(every), p.turns.last.Add(floor),
	}, time.Time.Compare)
	if due.Sub(touched) >= idleAfter {
		return nil, time.Time{}
	}
	return job, due
}

// focusAlarm is nil, and so never rings, if there is no job to sample.
func (p *poller) focusAlarm() <-chan time.Time {
	job, due := p.focusDue()
	if job == nil {
		return nil
	}
	return time.After(time.Until(due))
}

func (p *poller) sampleFocus(ctx context.Context) {
	if job, due := p.focusDue(); job != nil && !due.After(time.Now()) {
		p.sample(ctx, []*model.Job{job})
	}
}

// sample shows the use of the jobs, and counts the requests that this took.
func (p *poller) sample(ctx context.Context, jobs []*model.Job) int {
	ctx, cost := p.tracker.cluster.stops.measureCost(ctx)
	start := time.Now()
	readings, requests, err := p.tracker.cluster.sample(ctx, jobs, p.tracker.listedAt)
	if err == nil {
		p.leaveSamples(ctx, jobs, readings, start)
	}
	p.turns.note(jobs, start, cost(), err)
	trends := p.trends()
	p.watch.change(func() { p.showUse(trends) })
	return requests
}

// showUse makes a new version only for a change in the warnings, since a long queue is then sorted afresh.
func (p *poller) showUse(trends map[model.Key]model.Trend) {
	before := p.snapshot.Warnings
	p.snapshot.Use = trends
	p.warn()
	if !maps.EqualFunc(before, p.snapshot.Warnings, slices.Equal) {
		p.snapshot.Version++
	}
}

func (t *turns) note(jobs []*model.Job, start time.Time, cost time.Duration, err error) {
	for _, job := range jobs {
		t.asked[job.Key()] = start
	}
	t.last = start
	t.failures++
	if err == nil {
		t.failures = 0
	}
	t.restUntil = restAfter(cost, restFactor).Add(leastSampleGap)
	if t.failures >= maxFailedSamples {
		t.restUntil = t.restUntil.Add(failedSampleRest)
	}
}
