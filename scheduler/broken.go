package scheduler

import (
	"context"
	"errors"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/broken"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/warn"
)

// failuresSpan is how far back everyone's history is read for nodes on which jobs keep failing.
const failuresSpan = 3 * time.Hour

// lateEndsKeptFor is how long that history serves the surveys that nobody has asked for.
const lateEndsKeptFor = 10 * time.Minute

// lateEnds is everyone's jobs that ended lately, or why they are not known.
type lateEnds struct {
	jobs       []*model.Job
	downDaemon string
	err        error
	read       time.Time
}

// askForLateEnds returns at once, so that a slow accounting is waited for beside other commands.
func (c *Cluster) askForLateEnds(ctx context.Context, keptFor time.Duration) <-chan lateEnds {
	answer := make(chan lateEnds, 1)
	// A daemon that is down has nothing to read, and must not be called down once it is back.
	if last := c.lastEnds.Load(); last != nil && last.downDaemon == "" && time.Since(last.read) < keptFor {
		answer <- *last
		return answer
	}
	go func() {
		found := c.lateEnds(ctx)
		found.read = time.Now()
		if ctx.Err() == nil {
			c.lastEnds.Store(&found)
		}
		answer <- found
	}()
	return answer
}

func (c *Cluster) lateEnds(ctx context.Context) lateEnds {
	if c.Origin == Saved {
		return lateEnds{}
	}
	from := c.Now() - model.Time(failuresSpan/time.Second)
	bounded, stop := shell.WithTimeout(ctx, backend.DaemonPatience)
	defer stop()
	jobs, _, err := c.endedLately(bounded, backend.Window{EndedFrom: from, StartedFrom: from})
	if unlessIncomplete(err) == nil {
		return lateEnds{jobs: only(jobs, func(job *model.Job) bool { return !(Period{From: from}).Excludes(job) })}
	}
	if lacksHistory(err) {
		return lateEnds{}
	}
	if daemon, isDown := backend.DaemonDown(ctx, c.backend, err); isDown {
		return lateEnds{downDaemon: daemon}
	}
	if bounded.Err() != nil && errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("accounting took over " + model.Span(backend.DaemonPatience))
	}
	return lateEnds{err: err}
}

// addFaults takes everyone's jobs, since a node is judged by them all.
func (s *Survey) addFaults(c *Cluster, everyones []*model.Job, late lateEnds) {
	if late.downDaemon != "" {
		s.Faults = append(s.Faults, model.Fault{
			Kind:    model.AccountingDown,
			Cause:   late.downDaemon + " does not answer",
			Summary: "accounting is down: " + late.downDaemon + " does not answer",
		})
	}
	if late.err != nil {
		s.Unchecked = "nodes on which jobs keep failing were not looked for: " + late.err.Error()
	}
	s.Faults = append(s.Faults, broken.FailingNodes(late.jobs, everyones, s.Nodes)...)
	s.Faults = append(s.Faults, broken.Completing(s.Jobs, warn.LostAmong(c.Scheduler, s.Nodes), c.Now())...)
}
