package views

import (
	"cmp"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/detail"
	"hpcq/ui/internal/tui/joblist"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// jobs is the queue, under what is broken in it.
type jobs struct {
	list  *joblist.List
	ended lastEnded
}

func newJobs(filter string) Visitable {
	v := &jobs{list: joblist.New(joblist.Options{Sort: listing.ByState, Filter: filter, InQueue: true})}
	v.list.InPlaceOfRows = v.ended.lines
	return v
}

func (v *jobs) Info() Info {
	return Info{
		Name: "jobs", Title: "Jobs", Help: "Jobs", Opens: detail.Blank, NeedsAccounts: v.list.NeedsAccounts(),
		ShowsRemembered: true,
	}
}

// Bindings names no key for a job in an empty queue, where it could seem to be for the ended ones.
func (v *jobs) Bindings(s part.State) []part.Binding {
	bindings := v.list.Bindings(s)
	if !isQueueEmpty(s) {
		return bindings
	}
	for i, binding := range bindings {
		if binding.Action.Acts || binding.Action.Is(keys.Open) {
			bindings[i].Hint = ""
		}
	}
	return bindings
}

func (v *jobs) Attend(s part.State, inFront bool) part.Request {
	requests := part.Batch{v.list.Attend(s, inFront), v.list.FollowArrays(s)}
	if inFront {
		requests = append(requests, v.ended.attend(s))
	}
	return requests
}

func (v *jobs) Focus() *model.Job { return v.list.Focus() }

func (v *jobs) Move(by int) { v.list.Move(by) }

func (v *jobs) Click(s part.State, at part.Point) part.Request { return v.list.Click(s, at) }

func (v *jobs) UnsafeToAct(s part.State) string { return v.list.UnsafeToAct(s) }

func (v *jobs) Visit(s part.State, filter string) part.Request { return v.list.Visit(s, filter) }

func (v *jobs) EndVisit(s part.State) part.Request { return v.list.EndVisit(s) }

func (v *jobs) FollowPoll(s part.State) part.Request {
	return part.Batch{v.list.ShowWithRemembered(s), v.ended.followPoll(s)}
}

// Update has little to do, since the rows come with the poll.
func (v *jobs) Update(_ part.State, event part.Event) part.Request {
	if event == part.Refreshed {
		v.ended.refresh()
	}
	return nil
}

func (v *jobs) Draw(f part.Frame) []string {
	f.State = f.WithRemembered()
	f.Tables.Progress = v.list.Progress()
	var problems []string
	if f.Scope.All && !v.list.Narrowed() {
		problems = problemsPane(f)
	}
	f.Top += len(problems)
	f.Room -= len(problems)
	return append(problems, v.list.Draw(f, f.Tables.JobColumns(), emptyQueueText(f))...)
}

// problemsPane has a frame only where that takes no rows that would be missed.
func problemsPane(f part.Frame) []string {
	pane := widget.Pane{Box: widget.Whole(f), Title: f.Theme.Title("Problems"), Flush: true}
	if !pane.Framed || !widget.IsRoomy(f) || len(f.Poll.Problems) == 0 {
		return problemLines(f.State, f.Room/8)
	}
	pane.Body = problemLines(pane.Inside(f).State, f.Room/8)
	pane.Height = len(pane.Body) + 2
	return pane.Draw(f.Theme)
}

func problemLines(s part.State, most int) []string {
	problems := s.Poll.Problems
	var lines []string
	for _, problem := range problems[:min(len(problems), most)] {
		glyph := s.Theme.Paint(problem.Tone(), theme.Glyph(problem.Tone()))
		lines = append(lines, " "+glyph+" "+model.Printable(problem.Words()))
	}
	more := len(problems) - most
	if more <= 0 || most == 0 {
		return lines
	}
	note := fmt.Sprintf("%d more: %s ", more, model.Printable(s.Fleet.Suggest("problems")))
	if len(note) > s.Width/2 { // a command that is cut cannot be pasted
		return append(lines, "   "+s.Theme.Faint(note))
	}
	lines[most-1] = theme.Spread(lines[most-1], s.Theme.Faint(note), s.Width)
	return lines
}

// emptyQueueText tells apart no jobs, no answer yet and a failure.
func emptyQueueText(f part.Frame) string {
	switch {
	case slices.ContainsFunc(f.Snapshots, func(s scheduler.Snapshot) bool { return s.Err != nil }):
		return joblist.Unanswered
	case f.AwaitingScope():
		return joblist.Asking
	case len(f.Hidden()) > 0:
		return noneVisible
	case f.Saved:
		return noJobsIn(scheduler.Scope{All: true, Queue: f.Scope.Queue})
	case f.Scope.All || f.Scope.User != "":
		return noJobsIn(f.Scope)
	}
	text := noJobsIn(f.Scope)
	offers := append([]string{f.Keys.Phrase("%s for everyone's", keys.AllUsers)}, f.Elsewhere...)
	if offered := widget.Join(", or ", offers...); offered != "" {
		text += " Press " + offered + "."
	}
	return text
}

// noJobsIn names the scope's queue, since there may be jobs in others.
func noJobsIn(scope scheduler.Scope) string {
	where := cmp.Or(model.Printable(scope.Queue), "the queue")
	switch {
	case scope.User != "":
		return model.Printable(scope.User) + " has no jobs in " + where + "."
	case !scope.All:
		return "You have no jobs in " + where + "."
	case scope.Queue != "":
		return "There are no jobs in " + where + "."
	}
	return "The queue is empty."
}
