package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

const undoWindow = 3 * time.Second

// countdown is a cancel that can still be taken back.
type countdown struct {
	plan *scheduler.Plan
	job  *model.Job
	ends time.Time
}

// operation is a plan that has been sent.
type operation struct {
	jobs []*model.Job
	sent atomic.Int64
}

// actions is the state of what the user has asked to change.
type actions struct {
	countdowns []*countdown
	operations []*operation
	quitting   bool
	lastWords  []string
}

// unsafeToAct says why a key that changes a job could now hit one that the user did not mean.
func (a *app) unsafeToAct() string {
	switch {
	case a.detail != nil:
	case a.jobs.outdated:
		return "the list is still being filtered; nothing was changed"
	case len(a.jobs.marks) == 0 && a.now().Sub(a.jobs.slipped) < time.Second:
		return "the job under the cursor has just changed; nothing was done"
	}
	return ""
}

// rowsToActOn is the marked rows, or else the current one.
func (a *app) rowsToActOn() []listing.Row {
	if a.where() == inJobs && len(a.jobs.marks) > 0 {
		return a.jobs.marked()
	}
	if row, ok := a.current(); ok {
		return []listing.Row{row}
	}
	return nil
}

func (a *app) targets() []*model.Job {
	var jobs []*model.Job
	for _, row := range a.rowsToActOn() {
		jobs = append(jobs, row.Targets()...)
	}
	return jobs
}

// plan leaves out the jobs that the action makes no sense for. It is nil, and the user has been told, if that leaves none.
func (a *app) plan(change model.Change, jobs []*model.Job) *scheduler.Plan {
	action := change.Action
	plan, refusal := &scheduler.Plan{}, "there is no job to "+action.Verb()
	for _, job := range jobs {
		if err := scheduler.Objection(action, job); err != nil {
			refusal = "cannot " + action.Verb() + " " + job.ID + ": " + err.Error()
		} else {
			plan.Add(a.fleet.Cluster(job.Cluster), change, job)
		}
	}
	if _, err := plan.Commands(); err != nil {
		refusal = "cannot " + action.Verb() + ": " + err.Error()
	} else if len(plan.Jobs()) > 0 {
		return plan
	}
	a.warn(refusal)
	return nil
}

func (a *app) cancel() tea.Cmd {
	plan := a.plan(model.Change{Action: model.Cancel}, a.targets())
	if plan == nil {
		return nil
	}
	if plan.Routine() {
		return a.countDown(plan)
	}
	q := a.confirm("Cancel", plan)
	var waiting []*model.Job
	started := false
	for _, row := range a.rowsToActOn() {
		for _, part := range row.LiveParts() {
			if started = started || part.InArray() && !part.State.Waiting(); part.State.Waiting() {
				waiting = append(waiting, part)
			}
		}
	}
	if started && len(waiting) > 0 {
		tasks, spare := 0, a.plan(model.Change{Action: model.Cancel, OnlyWaiting: true}, waiting)
		for _, part := range waiting {
			tasks += part.Tasks.Or(1)
		}
		q.choices[0].label = "all of it"
		q.choices = append(q.choices, choice{"p", fmt.Sprintf("only the %d that have not started", tasks), func(a *app) tea.Cmd { return a.accept(spare) }})
	}
	return nil
}

// confirm asks before a plan is sent, saying how many jobs it changes, whose, and with what commands.
func (a *app) confirm(verb string, plan *scheduler.Plan, notes ...string) *question {
	commands, _ := plan.Commands() // the caller has checked
	for _, command := range commands[:min(len(commands), 3)] {
		notes = append(notes, "$ "+ansi.Truncate(command, 2*a.width-20, "…"))
	}
	q := &question{heading{text: append([]string{verb + " " + listing.Census(plan.Jobs()) + "?"}, notes...), title: "Confirm"}, []choice{
		{"y", "yes", func(a *app) tea.Cmd { return a.accept(plan) }},
	}}
	a.dialogs = append(a.dialogs, q)
	return q
}

func (a *app) propose(action model.Action, jobs []*model.Job) tea.Cmd {
	switch plan := a.plan(model.Change{Action: action}, jobs); {
	case plan == nil:
	case plan.Routine():
		return a.accept(plan)
	case action == model.Requeue:
		a.confirm("Requeue", plan, "What is running is stopped, and starts again from the beginning.")
	default:
		a.confirm(strings.ToUpper(action.Verb()[:1])+action.Verb()[1:], plan)
	}
	return nil
}

func (a *app) requeue() tea.Cmd {
	var jobs []*model.Job
	for _, row := range a.rowsToActOn() {
		// Named as a whole, an array would also run its finished tasks again.
		if parts := row.LiveParts(); len(parts) > 0 && parts[0].InArray() {
			jobs = append(jobs, parts...)
		} else {
			jobs = append(jobs, row.Job)
		}
	}
	return a.propose(model.Requeue, jobs)
}

// holdOrRelease releases if all that has yet to start is held, and otherwise holds.
func (a *app) holdOrRelease() tea.Cmd {
	var waiting []*model.Job
	for _, row := range a.rowsToActOn() {
		waiting = append(waiting, slices.DeleteFunc(row.LiveParts(), func(job *model.Job) bool { return !job.State.Waiting() })...)
	}
	switch {
	case len(waiting) == 0:
		return a.propose(model.Hold, a.targets())
	case slices.ContainsFunc(waiting, func(job *model.Job) bool { return scheduler.Objection(model.Release, job) != nil }):
		return a.propose(model.Hold, waiting)
	}
	return a.propose(model.Release, waiting)
}

func (a *app) countDown(plan *scheduler.Plan) tea.Cmd {
	c := &countdown{plan, plan.Jobs()[0], a.now().Add(undoWindow)}
	if a.countdownFor(c.job) > 0 {
		return nil
	}
	a.countdowns = append(a.countdowns, c)
	a.useUpMarks()
	redraw := func(*app) tea.Cmd { return nil }
	return tea.Batch(after(time.Second, redraw), after(2*time.Second, redraw), after(undoWindow, func(a *app) tea.Cmd {
		if at := slices.Index(a.countdowns, c); at >= 0 {
			a.countdowns = slices.Delete(a.countdowns, at, at+1)
			return a.send(plan)
		}
		return nil
	}))
}

// countdownFor is the seconds until the job is cancelled, or 0.
func (a *app) countdownFor(job *model.Job) int {
	for _, c := range a.countdowns {
		if c.job.Key() == job.Key() {
			return max(1, int(math.Ceil(c.ends.Sub(a.now()).Seconds())))
		}
	}
	return 0
}

func (a *app) undo() tea.Cmd {
	if len(a.countdowns) == 0 {
		return a.inform("there is nothing to undo: a cancel can be taken back only during its countdown")
	}
	last := a.countdowns[len(a.countdowns)-1]
	a.countdowns = a.countdowns[:len(a.countdowns)-1]
	return a.inform(last.job.ID + " was not cancelled")
}

func (a *app) dropCountdowns() string {
	var ids []string
	for _, c := range a.countdowns {
		ids = append(ids, c.job.ID)
	}
	if a.countdowns = nil; len(ids) == 0 {
		return ""
	}
	a.inform(model.Abridge(ids, 8) + map[bool]string{true: " was", false: " were"}[len(ids) == 1] + " not cancelled")
	return a.notice.text
}

// useUpMarks is for the moment at which the user acts on them. Marks made later belong to the next action.
func (a *app) useUpMarks() {
	if a.where() == inJobs {
		clear(a.jobs.marks)
	}
}

func (a *app) accept(plan *scheduler.Plan) tea.Cmd {
	a.useUpMarks()
	return a.send(plan)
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
