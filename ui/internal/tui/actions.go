package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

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
