package acting

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

const undoWindow = 3 * time.Second

// countdown is a cancel that can still be taken back.
type countdown struct {
	plan *scheduler.Plan
	job  *model.Job
	ends time.Time

	timer, check part.Latest
	// It is sent once its time has elapsed and it is known to touch nothing else.
	elapsed, harmless bool
}

func (c *countdown) stop() {
	c.timer.Drop()
	c.check.Drop()
}

func (c *countdown) secondsLeft(now time.Time) int {
	return max(1, int(math.Ceil(c.ends.Sub(now).Seconds())))
}

func (c *countdown) progress(s part.State) string {
	undo := s.Keys.Phrase(" · %s to undo", keys.Undo)
	if c.elapsed {
		return "checking what else cancelling " + c.job.ID + " touches…" + undo
	}
	return fmt.Sprintf("cancelling %s in %ds%s", listing.Title(c.job), c.secondsLeft(s.Now), undo)
}

func (c *Changes) countDown(now time.Time, q confirmation) part.Request {
	plan := q.proposal.Plan
	started := &countdown{plan: plan, job: plan.Jobs()[0], ends: now.Add(undoWindow)}
	if _, already := c.Countdowns(now)[started.job.Key()]; already {
		return nil
	}
	c.countdowns = append(c.countdowns, started)
	markAccepted(q.selection)
	q.selection.Accepted = nil
	timer := started.timer.After(undoWindow, func(part.State) part.Request {
		started.elapsed = true
		return c.sendIfReady(started)
	})
	check := started.check.Fetch(func(ctx context.Context) part.Finish {
		q.consequences = plan.Consequences(ctx)
		return func(s part.State) part.Request {
			if q.consequences.Matter() {
				c.end(started)
				c.quitting = false // there is a question to answer first
				return c.confirm(s.Canvas, q)
			}
			started.harmless = true
			return c.sendIfReady(started)
		}
	})
	requests := part.Batch{timer, check}
	// Each of these only has the screen drawn, just as the number changes.
	for passed := time.Second; passed < undoWindow; passed += time.Second {
		requests = append(requests, part.After(passed, nil))
	}
	return requests
}

func (c *Changes) sendIfReady(running *countdown) part.Request {
	if !running.elapsed || !running.harmless {
		return nil
	}
	c.end(running)
	return c.send(running.plan)
}

func (c *Changes) end(running *countdown) {
	running.stop()
	c.countdowns = slices.DeleteFunc(c.countdowns, func(other *countdown) bool { return other == running })
}

// CountingDown reports whether there is a cancel that can be taken back.
func (c *Changes) CountingDown() bool { return len(c.countdowns) > 0 }

// Countdowns is the seconds until each job is cancelled.
func (c *Changes) Countdowns(now time.Time) map[model.Key]int {
	seconds := map[model.Key]int{}
	for _, running := range c.countdowns {
		seconds[running.job.Key()] = running.secondsLeft(now)
	}
	return seconds
}

// Undo takes the last cancel back or, with none, stops what is being sent.
func (c *Changes) Undo() part.Request {
	if len(c.countdowns) == 0 {
		if c.stopSending() {
			return nil
		}
		return part.Inform("there is nothing to undo: a cancel can be taken back only during its countdown")
	}
	last := c.countdowns[len(c.countdowns)-1]
	c.end(last)
	c.quitting = false
	return part.Inform(notCancelled([]*countdown{last}))
}

// UndoAll takes every cancel back.
func (c *Changes) UndoAll() part.Request {
	if len(c.countdowns) == 0 {
		return nil
	}
	c.quitting = false
	return part.Inform(notCancelled(c.stopCountdowns()))
}

func (c *Changes) stopCountdowns() []*countdown {
	stopped := c.countdowns
	c.countdowns = nil
	for _, running := range stopped {
		running.stop()
	}
	return stopped
}

func notCancelled(countdowns []*countdown) string {
	var ids []string
	for _, stopped := range countdowns {
		ids = append(ids, stopped.job.ID)
	}
	return model.Abridge(ids, 8) + pick.If(len(ids) == 1, " was", " were") + " not cancelled"
}
