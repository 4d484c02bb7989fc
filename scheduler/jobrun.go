package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const (
	// No command is started on a listing that is older than this.
	checkLasts = 5 * time.Second
	// A plan of so few connections does not queue behind large ones.
	maxUnqueued = 12
	// Until so many jobs have been sent, the time has gone mostly to listings.
	minSentToJudgeSpeed = 20
)

var errStopped = errors.New("nothing was sent, as the action was stopped")

func unchecked(err error) error {
	return fmt.Errorf("nothing was sent, as it could not be checked: %w", err)
}

// jobRun is a jobBatch on its way to the scheduler.
type jobRun struct {
	*jobBatch
	pacer   *backend.Pacer
	pending []portion
	refused []Exclusion // by what was known before the run

	queues  bool // it is large, and takes its turn with other such
	atOnce  int  // how many portions go together; more than one where they have been quick
	sent    int  // jobs, or pieces of them
	started time.Time
}

func (b *jobBatch) newRun() *jobRun {
	c := b.cluster
	r := &jobRun{jobBatch: b, pacer: backend.PacerOf(c.backend), atOnce: 1}
	var suited []target
	for _, t := range b.targets {
		if err := cmp.Or(c.ReadOnly, c.objection(b.change.Action, t.job)); err != nil {
			r.refused = append(r.refused, Exclusion{t.job, err})
		} else {
			suited = append(suited, t)
		}
	}
	r.putFirst(b.inSendingOrder(suited))
	return r
}

// putFirst adds targets before all that is pending. A run may turn out large only once its jobs have been listed.
func (r *jobRun) putFirst(targets []target) {
	r.pending = slices.Concat(r.divide(targets), r.pending)
	r.queues = r.queues || r.left().connections > maxUnqueued
}

// remainder is the size of what has yet to be sent.
type remainder struct{ targets, tasks, connections int }

func (r *jobRun) left() remainder {
	var left remainder
	for _, p := range r.pending {
		left.targets += len(p.targets)
		left.tasks += CountTasks(jobsOf(p.targets))
		left.connections += p.connections + listingsInPortion
	}
	return left
}

// headway goes by the pacer, or by the run's own speed so far if that is slower.
func (r *jobRun) headway() Headway {
	left := r.left()
	total := CountTasks(jobsOf(r.targets))
	h := Headway{Sent: max(0, total-left.tasks), Total: total, sentJobs: max(0, len(r.targets)-left.targets)}
	if r.queues && left.targets > 0 {
		h.Left = r.pacer.BulkTime(left.connections)
	}
	if r.sent >= minSentToJudgeSpeed {
		h.Left = max(h.Left, time.Since(r.started)/time.Duration(r.sent)*time.Duration(left.targets))
	}
	return h
}

func (r *jobRun) apply(ctx context.Context, seen overseer) Report {
	r.started = time.Now()
	whole := Report{cluster: r.cluster.Name, begun: r.started, finished: r.started}
	for _, excluded := range r.refused {
		whole.refuse(r.change, excluded.Err, excluded.Job)
	}
	for len(r.pending) > 0 {
		report := Report{cluster: r.cluster.Name, begun: time.Now()}
		if err := r.applyNext(ctx, seen, &report); err != nil {
			r.giveUp(err, &report)
		}
		report.finished = time.Now()
		seen.portion(report)
		whole.absorb(report)
	}
	whole.Outcomes = rejoin(whole.Outcomes, r.wasDivided())
	return whole
}

// applyNext checks, sends and verifies the next portion. If it fails, it has sent nothing, and the portion is pending.
func (r *jobRun) applyNext(ctx context.Context, seen overseer, report *Report) error {
	count := min(r.atOnce, len(r.pending))
	next := merged(r.pending[:count])
	if r.queues && r.pacer.AwaitBulk(seen.wanted, next.connections+listingsInPortion) != nil {
		return errStopped
	}
	jobs, err := r.stillWanted(seen.wanted, next.targets, report)
	if err != nil {
		return err
	}
	checked := time.Now()
	r.pending = r.pending[count:]
	steps, err := r.steps(jobs)
	if err != nil {
		report.refuse(r.change, err, jobs...)
		return nil
	}
	spent := 0
	replies, unsent := r.cluster.send(ctx, steps, func(step backend.Step, isFirst bool) bool {
		spent += step.Connections
		mayFollow := time.Since(checked) < checkLasts && spent <= next.connections
		return seen.wanted.Err() == nil && ctx.Err() == nil && (isFirst || mayFollow)
	})
	r.adjustStride(time.Since(checked))
	if len(unsent) > 0 {
		r.putFirst(indexTargets(next.targets).targetsOf(jobsOfSteps(unsent))) // to be checked again
	}
	sent := jobsOfSteps(steps[:len(steps)-len(unsent)])
	r.sent += len(sent)
	seen.headway(r.headway())
	if len(sent) > 0 {
		report.forget(sent)
		spared := len(report.Outcomes)
		r.cluster.verify(ctx, r.change, sent, replies, report)
		confirmed := r.confirmByRecords(ctx, report.Outcomes[spared:], report)
		report.Outcomes = append(report.Outcomes[:spared], confirmed...)
		r.confirmFixes(ctx, report.Outcomes[spared:], report)
	}
	if len(r.pending) > 0 && ctx.Err() != nil {
		return errStopped
	}
	return nil
}

func merged(portions []portion) portion {
	var all portion
	for _, p := range portions {
		all.targets = append(all.targets, p.targets...)
		all.connections += p.connections
	}
	return all
}

// jobsOfSteps lists each job once, though several steps may have it.
func jobsOfSteps(steps []backend.Step) []*model.Job {
	var jobs []*model.Job
	listed := map[*model.Job]bool{}
	for _, step := range steps {
		for _, job := range step.Jobs {
			if !listed[job] {
				listed[job] = true
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

// adjustStride sends more on one check where commands are quick, since a large queue is costly to list.
func (r *jobRun) adjustStride(took time.Duration) {
	switch {
	case r.pacer != nil:
	case took < checkLasts/2:
		r.atOnce = min(2*r.atOnce, max(1, len(r.pending)))
	case took > checkLasts:
		r.atOnce = max(1, r.atOnce/2)
	}
}

// giveUp reports all that is pending as not sent.
func (r *jobRun) giveUp(why error, report *Report) {
	report.add(r.change, model.NotSent, why, jobsOf(merged(r.pending).targets)...)
	r.pending = nil
}

// wasDivided picks out the arrays that may have been sent a span at a time.
func (r *jobRun) wasDivided() func(base string) bool {
	wide := indexTargets(r.targets).wide
	return func(base string) bool { return r.pacer != nil && len(wide[base]) > 0 }
}

// stillWanted lists the targets again, and returns what is still as the user chose it. It reports the rest as spared.
func (r *jobRun) stillWanted(ctx context.Context, targets []target, report *Report) ([]*model.Job, error) {
	if ctx.Err() != nil {
		return nil, errStopped
	}
	leaders := r.leadersOf(targets)
	listed, err := r.cluster.list(ctx, backend.Query{Like: jobsOf(slices.Concat(targets, leaders))})
	switch {
	case ctx.Err() != nil:
		return nil, errStopped
	case unlessIncomplete(err) != nil:
		return nil, unchecked(err)
	}
	parts := backend.IndexParts(listed)
	fresh := recheckAll(r.change, leaders, targets, parts)
	reached, beyond := r.cluster.withinReach(r.change.Action, fresh.kept, parts)
	reached, unstuck := r.stillInNeed(ctx, reached, fresh.reasonMoved)
	reached, altered, unread := r.stillAsShown(ctx, reached)
	if unread != nil {
		return nil, unchecked(unread)
	}
	for _, spared := range slices.Concat(fresh.spared, beyond, unstuck, altered) {
		// A job that a damaged listing lacks may be one of its unreadable records.
		if err != nil && errors.Is(spared.Err, errLeftQueue) {
			spared.Err = unchecked(err)
		}
		report.refuse(r.change, spared.Err, spared.Job)
	}
	report.learn(listed)
	return reached, nil
}
