package tui

import (
	"math"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
)

const undoWindow = 3 * time.Second

// countdown is a cancel that can still be taken back.
type countdown struct {
	plan *scheduler.Plan
	job  *model.Job
	ends time.Time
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
	a.inform(model.Abridge(ids, 8) + pick.If(len(ids) == 1, " was", " were") + " not cancelled")
	return a.notice.text
}
