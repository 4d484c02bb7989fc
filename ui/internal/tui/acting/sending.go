package acting

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// sending is a plan that is being applied.
type sending struct {
	jobs     []*model.Job
	forNodes bool

	wanted, awaited context.Context
	stop            context.CancelFunc // sends no more, and verifies what was sent
	abandon         context.CancelFunc // waits no longer for the scheduler

	heard    atomic.Pointer[headwayAt]
	done     chan struct{}
	outcomes []model.Outcome         // to be read once done is closed
	ofNodes  []scheduler.NodeOutcome // likewise
}

type headwayAt struct {
	scheduler.Headway
	at time.Time
}

func newSending(plan *scheduler.Plan) *sending {
	s := &sending{jobs: plan.Jobs(), done: make(chan struct{})}
	s.wanted, s.stop = context.WithCancel(context.Background())
	s.awaited, s.abandon = context.WithCancel(context.Background())
	s.hear(scheduler.Headway{Total: scheduler.CountTasks(s.jobs)})
	if len(s.jobs) == 0 {
		start := plan.Headway()
		s.forNodes = start.Total > 0
		s.hear(start)
	}
	return s
}

func (s *sending) subject() string {
	if s.forNodes {
		return model.Plural(s.heard.Load().Total, "node")
	}
	return listing.Census(s.jobs)
}

func (s *sending) hear(headway scheduler.Headway) { s.heard.Store(&headwayAt{headway, time.Now()}) }

// apply runs off the screen's goroutine.
func (s *sending) apply(ctx context.Context, plan *scheduler.Plan, watch *scheduler.Watch) {
	defer close(s.done)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(s.awaited, cancel)
	oversight := scheduler.Oversight{Stop: s.wanted, Headway: s.hear, Portion: watch.Apply}
	for _, report := range plan.ApplyWith(ctx, oversight) {
		s.outcomes = append(s.outcomes, report.Outcomes...)
		s.ofNodes = append(s.ofNodes, report.Nodes...)
	}
}

func (s *sending) stoppable() bool {
	heard := s.heard.Load()
	return heard.Sent < heard.Total && s.wanted.Err() == nil
}

func (s *sending) long() bool { return s.stoppable() && s.heard.Load().Long() }

func (s *sending) progress(state part.State) string {
	heard := *s.heard.Load()
	noun := pick.If(s.forNodes, "node", "job")
	sent := fmt.Sprintf("sending: %d of %s", heard.Sent, model.Plural(heard.Total, noun))
	switch {
	case s.wanted.Err() != nil:
		return "stopping; checking what was sent…"
	case !s.stoppable():
		return "sent; checking what the scheduler did…"
	case !s.long():
		return sent + "…"
	}
	heard.Left = max(time.Second, heard.Left-state.Now.Sub(heard.at))
	return sent + ", " + heard.TimeLeft() + " left" + state.Keys.Phrase(" · %s to stop", keys.Undo)
}

// Once the screen is gone, the scheduler has this long to show what it did.
const partingWait = 3 * time.Second

// end stops the plan, and reports whether its outcomes are then known.
func (s *sending) end() bool {
	s.stop()
	impatience := time.AfterFunc(partingWait, s.abandon)
	defer impatience.Stop()
	select {
	case <-s.done:
		return true
	case <-time.After(partingWait + time.Second):
		return false
	}
}
