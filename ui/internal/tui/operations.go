package tui

import (
	"fmt"
	"slices"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// operation is a plan that has been sent.
type operation struct {
	jobs []*model.Job
	sent atomic.Int64
}

func (a *app) send(plan *scheduler.Plan) tea.Cmd {
	op := &operation{jobs: plan.Jobs()}
	a.operations = append(a.operations, op)
	return func() tea.Msg {
		var outcomes []model.Outcome
		for _, report := range plan.Apply(a.ctx, func(sent int) { op.sent.Store(int64(sent)) }) {
			a.watch.Apply(report)
			outcomes = append(outcomes, report.Outcomes...)
		}
		return reply(func(a *app) tea.Cmd {
			a.operations = slices.DeleteFunc(a.operations, func(other *operation) bool { return other == op })
			if a.report(outcomes); a.quitting && len(a.operations) == 0 {
				return tea.Quit
			}
			return nil
		})
	}
}

func (a *app) progressText() string {
	switch {
	case len(a.countdowns) > 0:
		job := a.countdowns[len(a.countdowns)-1].job
		return fmt.Sprintf("cancelling %s in %ds · %s to undo", listing.Title(job), a.countdownFor(job), a.keyFor("undo"))
	case len(a.operations) == 0:
		return ""
	}
	op := a.operations[0]
	if sent := int(op.sent.Load()); sent < len(op.jobs) {
		return fmt.Sprintf("sending: %d of %s…", sent, model.Plural(len(op.jobs), "job"))
	}
	return "sent; checking what the scheduler did…"
}

// report tells the results of an action. Of several, it lists each that was not done.
func (a *app) report(outcomes []model.Outcome) {
	if len(outcomes) == 0 {
		return
	}
	var undone []string
	for _, outcome := range outcomes {
		if outcome.Result != model.Done {
			undone = append(undone, outcome.String())
		}
	}
	text := outcomes[0].String()
	if len(outcomes) > 1 {
		text = fmt.Sprintf("%d of %d %s", len(outcomes)-len(undone), len(outcomes), outcomes[0].Change.Action.Done())
	}
	switch {
	case a.quitting:
		a.lastWords = slices.Compact(slices.Concat(a.lastWords, []string{text}, undone))
	case len(undone) == 0:
		a.tell(model.Running, text)
	case len(outcomes) == 1:
		a.warn(text)
	default:
		a.warn(text)
		a.page = &page{title: text, content: paragraphs(undone)}
	}
}

// quit sends the cancels that are counting down, and stays until their results are known.
func (a *app) quit() tea.Cmd {
	var cmds []tea.Cmd
	for _, c := range a.countdowns {
		cmds = append(cmds, a.send(c.plan))
	}
	if a.countdowns, a.quitting = nil, true; len(a.operations) == 0 {
		return tea.Quit
	}
	return tea.Batch(cmds...)
}

// farewell is what the user must know once the screen is gone.
func (a *app) farewell() []string {
	words := a.lastWords
	if dropped := a.dropCountdowns(); dropped != "" {
		words = append(words, dropped)
	}
	for _, op := range a.operations {
		words = append(words, "outcome unknown for "+listing.Census(op.jobs)+": hpcq was stopped before it could check")
	}
	return words
}
