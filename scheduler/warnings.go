package scheduler

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/warn"
)

const (
	lookAtLogsEvery = 5 * time.Minute
	// A look at a hung file system may leave a process behind, so the next one waits.
	hungLogsRest  = time.Hour
	maxLookedLogs = 100 // jobs
	// The details of a job that gives no cause for worry are fetched this seldom, while the user is there or away.
	describeEvery, describeEveryAway = time.Minute, 10 * time.Minute
	describeAgainAfter               = time.Hour
	// This outlasts the wait for the next list, so that a warning does not go in between.
	nodesStaleAfter = 2 * longestGivingWay
)

// warner is what a poller keeps for the warnings of its jobs. The Watch's lock guards it.
type warner struct {
	running   []*model.Job // the user's, or those of the one user whose jobs are listed
	lost      warn.Lost
	lostAt    model.Time // when the nodes were asked for
	told      map[toldWarning]bool
	hasOpened bool // a first listing has been looked through

	// Only the poller's goroutine uses these.
	described time.Time // when a job's details were last fetched
	nextLook  time.Time // at all the logs
	hungUntil time.Time // no log is looked at before then
}

// toldWarning stands for an array as for one job.
type toldWarning struct {
	base string
	kind model.WarningKind
}

func (c *Cluster) warningFacts(job *model.Job, use model.Trend, now model.Time) warn.Facts {
	note, _ := c.runs.of(job)
	return warn.Facts{
		Job: job, Now: now, Zone: time.Local, Contact: c.policy.contact,
		Use: use, Log: note.log, LogAwaitsLook: note.awaitsFirstLook(), IsBatch: note.isBatch,
	}
}

// warningsOf is for a job whose diagnosis has just been gathered.
func (c *Cluster) warningsOf(ctx context.Context, subject *diagnose.Case) []model.JobWarning {
	job := subject.Job
	if job.Shape == model.Whole {
		return c.warningsOfParts(subject)
	}
	c.runs.learn(job, subject.Detail)
	if warn.Concerns(job) && warn.HasSettled(job) {
		_ = c.lookAtLogs(ctx, []*model.Job{job}) // a log that cannot be seen gives no warning
	}
	facts := c.warningFacts(job, subject.Use, c.Now())
	facts.Down = subject.Down
	return warn.Of(facts, c.warningsOff)
}

// warningsOfParts has no samples to go on, since each would take a request.
func (c *Cluster) warningsOfParts(subject *diagnose.Case) []model.JobWarning {
	lost := warn.LostAmong(c.Scheduler, subject.Down)
	var groups model.WarningGroups
	for _, part := range subject.Parts {
		facts := c.warningFacts(part, nil, c.Now())
		facts.Down = lost.Under(part)
		groups.Add(warn.Of(facts, c.warningsOff))
	}
	return groups.Warnings()
}

func (p *poller) warningFacts(job *model.Job) warn.Facts {
	s, w := &p.snapshot, &p.warner
	facts := s.Cluster.warningFacts(job, s.UseOf(job), s.AsOf)
	// A job that started after the nodes were listed shows that its own have come back.
	nodesTell := job.Started < w.lostAt && s.AsOf-w.lostAt <= seconds(nodesStaleAfter)
	if nodesTell {
		facts.Down = w.lost.Under(job)
	}
	return facts
}

// warn brings the snapshot's warnings up to date, and passes on those that have not been told.
func (p *poller) warn() {
	s, w := &p.snapshot, &p.warner
	c := s.Cluster
	whose := cmp.Or(s.Scope.User, c.User)
	w.running = nil
	s.Warnings = map[model.Key][]model.JobWarning{}
	for _, job := range s.Jobs {
		if job.User != whose || !warn.Concerns(job) {
			continue
		}
		w.running = append(w.running, job)
		if warnings := warn.Of(p.warningFacts(job), c.warningsOff); len(warnings) > 0 {
			s.Warnings[job.Key()] = warnings
			p.tell(warnings)
		}
	}
	w.hasOpened = !s.Polled.IsZero()
}

func (p *poller) tell(warnings []model.JobWarning) {
	c := p.snapshot.Cluster
	// The demo opens on many at once, which are there to be seen in their rows.
	isScenery := c.Origin == Simulated && !p.warner.hasOpened
	for _, warning := range warnings {
		key := toldWarning{warning.Job.Base, warning.Kind}
		if warning.Job.User != c.User || p.warner.told[key] {
			continue
		}
		p.warner.told[key] = true
		if !isScenery {
			p.watch.pending.Warned = append(p.watch.pending.Warned, warning)
		}
	}
}

// forgetEnded drops what was kept of the jobs that have left the queue, once a poll has listed all of the user's.
func (p *poller) forgetEnded() {
	t := p.tracker
	listsAllOwn := t.query.Queue == "" && cmp.Or(t.query.User, t.cluster.User) == t.cluster.User
	isComplete := listsAllOwn && len(t.unseen) == 0
	if isComplete || t.cluster.runs.count() > maxFollowed {
		t.cluster.runs.keepOnly(t.index.find)
	}
	if !isComplete || len(p.warner.told) == 0 {
		return
	}
	live := map[string]bool{}
	for _, job := range t.listed {
		if job.Live() && t.isOwn(job) {
			live[job.Base] = true
		}
	}
	maps.DeleteFunc(p.warner.told, func(key toldWarning, _ bool) bool { return !live[key.base] })
}

// undescribed is the job whose details are most worth a request, or nil: one that looks idle, or else the oldest.
func (p *poller) undescribed(now time.Time) (oldest *model.Job, looksIdle bool) {
	p.watch.mu.Lock()
	defer p.watch.mu.Unlock()
	c := p.snapshot.Cluster
	for _, job := range p.warner.running {
		if !warn.HasSettled(job) || !c.runs.lacksDetail(job, now) {
			continue
		}
		if warn.LooksIdle(p.warningFacts(job), c.warningsOff) {
			return job, true
		}
		if oldest == nil || job.Started < oldest.Started {
			oldest = job
		}
	}
	return oldest, false
}

// wantsIdlersDetail reports whether a warning waits only for a job's details.
func (p *poller) wantsIdlersDetail(now time.Time, _ pace) bool {
	_, looksIdle := p.undescribed(now)
	return looksIdle
}

// wantsDetail is for the place of a job's log.
func (p *poller) wantsDetail(now time.Time, current pace) bool {
	rest := pick.If(current.leftAlone(), describeEveryAway, describeEvery)
	if now.Sub(p.warner.described) < rest || slices.Contains(p.tracker.cluster.warningsOff, model.QuietLog) {
		return false
	}
	job, _ := p.undescribed(now)
	return job != nil
}

// fetchDetail asks once for each run of a job, unless it gets no answer.
func (p *poller) fetchDetail(ctx context.Context) {
	job, _ := p.undescribed(time.Now())
	if job == nil {
		return
	}
	c := p.tracker.cluster
	c.runs.change(job, func(note *runNote) { note.askAgain = time.Now().Add(describeAgainAfter) })
	_, _ = c.Detail(ctx, job)
	_ = c.lookAtLogs(ctx, []*model.Job{job})
	p.warner.described = time.Now()
	p.watch.change(p.compose)
}

// lookAtLogs is for the longest-running jobs when it is due, and for a log that has had no look at once.
// The next snapshot shows what it found.
func (p *poller) lookAtLogs(ctx context.Context) {
	if time.Now().Before(p.warner.hungUntil) {
		return
	}
	isDue := !time.Now().Before(p.warner.nextLook)
	c := p.tracker.cluster
	var jobs []*model.Job
	for _, job := range p.tracker.listed {
		if !warn.Concerns(job) || !warn.HasSettled(job) {
			continue
		}
		if isDue && c.Origin == Simulated && p.tracker.isOwn(job) {
			_, _ = c.Detail(ctx, job) // it costs nobody anything
		}
		if note, _ := c.runs.of(job); note.awaitsFirstLook() || isDue && len(note.files) > 0 {
			jobs = append(jobs, job)
		}
	}
	slices.SortStableFunc(jobs, func(a, b *model.Job) int { return cmp.Compare(a.Started, b.Started) })
	err := c.lookAtLogs(ctx, jobs[:min(len(jobs), maxLookedLogs)])
	if isDue {
		p.warner.nextLook = time.Now().Add(lookAtLogsEvery)
	}
	if errors.Is(err, shell.ErrHung) {
		p.warner.hungUntil = time.Now().Add(hungLogsRest)
	}
}
