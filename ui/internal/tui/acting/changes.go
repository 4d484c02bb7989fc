// Package acting takes a change from the key that asks for it to its result: question or countdown, sending, report.
package acting

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// Changes is what the user has asked to change, until its result is known.
type Changes struct {
	watch      *scheduler.Watch
	checking   part.Latest
	countdowns []*countdown
	inFlight   []*sending
	quitting   bool
	lastWords  []string
}

// New returns Changes that show their results through the watch at once, without waiting for a poll.
func New(watch *scheduler.Watch) *Changes { return &Changes{watch: watch} }

// sending is a plan that is being applied.
type sending struct {
	jobs []*model.Job
	sent atomic.Int64
}

// send is the only way in which the screen applies a plan.
func (c *Changes) send(plan *scheduler.Plan) part.Request {
	flight := &sending{jobs: plan.Jobs()}
	c.inFlight = append(c.inFlight, flight)
	watch := c.watch
	return part.Do(func(ctx context.Context) part.Finish {
		var outcomes []model.Outcome
		for _, report := range plan.Apply(ctx, func(sent int) { flight.sent.Store(int64(sent)) }) {
			watch.Apply(report)
			outcomes = append(outcomes, report.Outcomes...)
		}
		return func(part.State) part.Request {
			c.inFlight = slices.DeleteFunc(c.inFlight, func(other *sending) bool { return other == flight })
			return part.Batch{c.Report(outcomes), c.exitIfDone()}
		}
	})
}

// Progress says what is under way, if anything is.
func (c *Changes) Progress(s part.State) string {
	if len(c.countdowns) > 0 {
		last := c.countdowns[len(c.countdowns)-1]
		text := fmt.Sprintf("cancelling %s in %ds", listing.Title(last.job), last.secondsLeft(s.Now))
		return text + s.Keys.Phrase(" · %s to undo", keys.Undo)
	}
	if len(c.inFlight) == 0 {
		return ""
	}
	first := c.inFlight[0]
	if sent := int(first.sent.Load()); sent < len(first.jobs) {
		return fmt.Sprintf("sending: %d of %s…", sent, model.Plural(len(first.jobs), "job"))
	}
	return "sent; checking what the scheduler did…"
}

// Report tells the results of a change. Of several, it lists each that was not done.
func (c *Changes) Report(outcomes []model.Outcome) part.Request {
	if len(outcomes) == 0 {
		return nil
	}
	var undone []string
	for _, outcome := range outcomes {
		if outcome.Result != model.Done {
			undone = append(undone, scheduler.Describe(outcome))
		}
	}
	text := scheduler.Describe(outcomes[0])
	if len(outcomes) > 1 {
		words := scheduler.WordsOf(outcomes[0].Change.Action)
		text = fmt.Sprintf("%d of %d %s", len(outcomes)-len(undone), len(outcomes), words.Done)
	}
	switch {
	case c.quitting:
		c.lastWords = slices.Compact(slices.Concat(c.lastWords, []string{text}, undone))
		return nil
	case len(undone) == 0:
		return part.Notice{Text: text, Tone: model.Running}
	case len(outcomes) == 1:
		return part.Warn(text)
	}
	return part.Batch{part.Warn(text), part.ShowText{Title: text, Paragraphs: undone}}
}

// Quit sends the cancels that are counting down, and exits once all results are known.
func (c *Changes) Quit() part.Request {
	c.quitting = true
	var requests part.Batch
	for _, stopped := range c.stopCountdowns() {
		requests = append(requests, c.send(stopped.plan))
	}
	return append(requests, c.exitIfDone())
}

func (c *Changes) exitIfDone() part.Request {
	if c.quitting && len(c.inFlight) == 0 {
		return part.Exit{}
	}
	return nil
}

// Farewell is what the user must know once the screen is gone.
func (c *Changes) Farewell() []string {
	words := slices.Clone(c.lastWords)
	if len(c.countdowns) > 0 {
		words = append(words, notCancelled(c.countdowns))
	}
	for _, flight := range c.inFlight {
		jobs := listing.Census(flight.jobs)
		words = append(words, "outcome unknown for "+jobs+": hpcq was stopped before it could check")
	}
	return words
}
