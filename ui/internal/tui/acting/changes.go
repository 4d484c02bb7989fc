// Package acting takes a change from the key that asks for it to its result: question or countdown, sending, report.
package acting

import (
	"context"
	"fmt"
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// Changes is what the user has asked to change, until its result is known.
type Changes struct {
	watch      *scheduler.Watch
	checking   part.Latest
	preparing  part.Latest // of a fix or an edit
	rerunStep  step
	countdowns []*countdown
	inFlight   []*sending
	quitting   bool
	lastWords  []string
}

// New returns Changes that show their results through the watch at once, without waiting for a poll.
func New(watch *scheduler.Watch) *Changes { return &Changes{watch: watch} }

// send is the only way in which the screen applies a plan.
func (c *Changes) send(plan *scheduler.Plan) part.Request {
	flight := newSending(plan)
	c.inFlight = append(c.inFlight, flight)
	watch := c.watch
	return part.Do(func(ctx context.Context) part.Finish {
		flight.apply(ctx, plan, watch)
		if slices.ContainsFunc(flight.outcomes, madeJob) || len(flight.ofNodes) > 0 {
			watch.Refresh() // only a poll brings a new job, or a node's row
		}
		return func(part.State) part.Request {
			c.inFlight = slices.DeleteFunc(c.inFlight, func(other *sending) bool { return other == flight })
			return part.Batch{c.Report(flight.outcomes), c.reportOnNodes(flight.ofNodes), c.exitIfDone()}
		}
	})
}

// Progress says what is under way, if anything is.
func (c *Changes) Progress(s part.State) string {
	var text string
	switch {
	case c.CountingDown():
		text = c.countdowns[len(c.countdowns)-1].progress(s)
	case c.Sending():
		text = c.inFlight[max(0, slices.IndexFunc(c.inFlight, (*sending).long))].progress(s)
	case c.PreparingRerun():
		text = c.rerunStep.doing + s.Keys.Phrase(" · %s to stop", keys.Back)
	}
	if c.quitting && (c.CountingDown() || c.SendingAtLength()) {
		return "hpcq quits when this is done · " + text
	}
	return text
}

// Sending reports whether any result is still to come.
func (c *Changes) Sending() bool { return len(c.inFlight) > 0 }

// SendingAtLength reports whether a plan is under way that will take a while yet, and can be stopped.
func (c *Changes) SendingAtLength() bool { return slices.ContainsFunc(c.inFlight, (*sending).long) }

// stopSending keeps back what has not been sent, and reports whether there was any.
func (c *Changes) stopSending() bool {
	stopped := false
	for _, flight := range c.inFlight {
		if flight.stoppable() {
			flight.stop()
			stopped = true
		}
	}
	return stopped
}

// Report tells the results of a change. Of several, it lists each that made a job or was not done.
func (c *Changes) Report(outcomes []model.Outcome) part.Request {
	if len(outcomes) == 0 {
		return nil
	}
	text, undone := headline(outcomes), scheduler.DescribeUndone(outcomes)
	notice := part.Notice{Text: text, Tone: pick.If(len(undone) == 0, model.Running, model.Errored)}
	listed := particulars(outcomes)
	switch {
	case c.quitting:
		c.lastWords = slices.Compact(slices.Concat(c.lastWords, []string{text}, listed))
		return nil
	case len(outcomes) == 1 || len(listed) == 0:
		return notice
	}
	return part.Batch{notice, part.ShowText{Title: text, Paragraphs: listed}}
}

func madeJob(outcome model.Outcome) bool { return outcome.NewID != "" }

// particulars is what a count of the outcomes would hide: the new ids, and what was not done.
func particulars(outcomes []model.Outcome) []string {
	var lines []string
	for _, outcome := range outcomes {
		if outcome.Result == model.Done && madeJob(outcome) {
			lines = append(lines, scheduler.Describe(outcome))
		}
	}
	return append(lines, scheduler.DescribeUndone(outcomes)...)
}

func headline(outcomes []model.Outcome) string {
	if len(outcomes) == 1 {
		return scheduler.Describe(outcomes[0])
	}
	done, all := 0, 0
	for _, outcome := range outcomes {
		count := pick.If(outcome.Job.IsRange(), outcome.Job.Tasks.Or(1), 1)
		all += count
		if outcome.Result == model.Done {
			done += count
		}
	}
	return fmt.Sprintf("%d of %d %s", done, all, scheduler.WordsOf(outcomes[0].Change.Action).Done)
}

// Quit cuts the countdowns short, and exits once all results are known. A cancel still waits to hear what else it
// touches. Asked a second time, Quit drops such a cancel, and stops what would take long.
func (c *Changes) Quit() part.Request {
	if c.quitting && c.CountingDown() {
		c.lastWords = append(c.lastWords, notCancelled(c.stopCountdowns()))
	}
	if c.quitting && c.SendingAtLength() {
		c.stopSending()
	}
	c.quitting = true
	var requests part.Batch
	for _, running := range slices.Clone(c.countdowns) {
		running.elapsed = true
		requests = append(requests, c.sendIfReady(running))
	}
	return append(requests, c.exitIfDone())
}

func (c *Changes) exitIfDone() part.Request {
	if c.quitting && !c.Sending() && !c.CountingDown() {
		return part.Exit{}
	}
	return nil
}

// Farewell stops what is still being sent, and returns what the user must know once the screen is gone.
func (c *Changes) Farewell() []string {
	words := slices.Clone(c.lastWords)
	if len(c.countdowns) > 0 {
		words = append(words, notCancelled(c.countdowns))
	}
	c.stopSending()
	for _, flight := range c.inFlight {
		switch {
		case !flight.end():
			words = append(words, "outcome unknown for "+flight.subject()+": hpcq was stopped before it could check")
		case flight.forNodes:
			done, undone := scheduler.DescribeNodes(flight.ofNodes)
			words = slices.Concat(words, done, undone)
		default:
			words = slices.Concat(words, []string{headline(flight.outcomes)}, particulars(flight.outcomes))
		}
	}
	return slices.Compact(words)
}
