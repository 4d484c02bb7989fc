package views

import (
	"context"
	"errors"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/detail"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

const (
	// A survey is made again unbidden no sooner than keptFor, or than this many times what the last one took.
	surveyRestFactor = 10
	// An action has shown in the queue after this long.
	settlesIn = 10 * time.Second
)

// problems is why the queue is not moving: what is broken, what jobs wait for, and why room is idle.
// A survey takes many requests, so none is made while the user is away.
type problems struct {
	onlyChosen bool // it covers the jobs that the user chose to see, and not everyone's

	fetching part.Serial
	asked    surveyed // what the last fetch was for
	shown    surveyed
	fetched  time.Time
	took     time.Duration
	failures []scheduler.Failure
	hidden   []scheduler.Hidden

	board           board
	members         *members  // of the group that was opened, or nil
	usedAt, actedAt time.Time // when the last key, and the last that acts, was pressed among the members
}

// surveyed is what a survey covers. The zero surveyed is none.
type surveyed struct {
	scope    scheduler.Scope
	clusters int
}

func (v *problems) Info() Info {
	info := Info{
		Name: "problems", Title: "Problems", Help: "Problems: why the queue is not moving",
		Opens:         detail.Blank,
		NeedsEveryone: !v.onlyChosen || v.members != nil && v.members.needsEveryone(),
		NeedsNoJobs:   true,
		Failures:      v.failures,
	}
	if v.members == nil {
		info.OwnJobs = &OwnJobs{Fetched: v.fetched}
		info.Hidden = v.hidden
	}
	return info
}

func (v *problems) Bindings(s part.State) []part.Binding {
	if v.members != nil {
		return v.membersBindings(s)
	}
	open := part.Binding{Action: keys.Open, Run: v.open}
	if group := v.board.current(); group != nil && hasMembers(group) {
		open.Hint = "its " + membersNoun(group)
	}
	whose := part.Binding{Action: keys.AllUsers, Run: v.toggleWhose}
	if !s.Saved {
		whose.Hint = pick.If(s.PolledScope.All, "mine", "all users")
	}
	return []part.Binding{
		open,
		whose,
		part.Hint(keys.Refresh, "refresh"),
		{Action: keys.NextTab, Hint: "next part", Run: v.board.nextSection},
		noFilter("Open a group to filter its jobs or nodes."),
		part.Hint(keys.Back, "back"),
	}
}

// membersBindings keeps what the list asks for within this view, and notes the keys that may change the groups.
func (v *problems) membersBindings(s part.State) []part.Binding {
	bindings := v.members.bindings(s)
	for i, binding := range bindings {
		if binding.Run == nil {
			continue
		}
		bindings[i].Run = func(s part.State) part.Request {
			v.usedAt = s.Now
			if binding.Action.Acts {
				v.actedAt = s.Now
			}
			request := binding.Run(s)
			switch request.(type) {
			case part.Back:
				return v.closeMembers(s)
			case part.ShowView:
				return v.show()
			}
			return request
		}
	}
	return bindings
}

func (v *problems) open(s part.State) part.Request {
	group := v.board.current()
	switch {
	case group == nil:
		return nil
	case !hasMembers(group):
		return part.Inform("this is about the whole cluster, and has no jobs or nodes to list")
	}
	v.members = membersOf(group, v.shown.scope)
	v.usedAt = s.Now
	return v.show()
}

// show has the poll follow a change in whose jobs the view needs.
func (v *problems) show() part.Request { return part.ShowView{Name: v.Info().Name} }

func (v *problems) closeMembers(s part.State) part.Request {
	request := v.members.list().Attend(s, false)
	v.members = nil
	return part.Batch{request, v.show()}
}

func (v *problems) toggleWhose(s part.State) part.Request {
	if !s.Saved {
		v.onlyChosen = s.PolledScope.All
	}
	return part.SetAllUsers{All: !v.onlyChosen}
}

func (v *problems) Move(by int) {
	if v.members != nil {
		v.members.list().Move(by)
		return
	}
	v.board.move(by)
}

func (v *problems) Click(s part.State, at part.Point) part.Request {
	if v.members != nil {
		return v.members.list().Click(s, at)
	}
	return v.board.click(at)
}

// UnsafeToAct implements part.Guarded.
func (v *problems) UnsafeToAct(s part.State) string {
	if v.members == nil {
		return ""
	}
	return v.members.list().UnsafeToAct(s)
}

// Focus implements part.Focused.
func (v *problems) Focus() *model.Job {
	if v.members == nil {
		return nil
	}
	return v.members.list().Focus()
}

func (v *problems) Update(s part.State, event part.Event) part.Request {
	isBackAfter := func(then time.Time) bool { return event == part.Opened && s.Now.Sub(then) >= keptFor }
	wanted := surveyed{scope: s.PolledScope, clusters: len(s.Clusters())}
	switch {
	case v.members != nil && isBackAfter(v.usedAt):
		return v.closeMembers(s)
	case v.members != nil:
		return v.members.followPoll(s)
	case wanted.clusters == 0:
		return nil
	case wanted != v.asked:
		v.fetching.Drop()
		return v.fetch(s, wanted, (*scheduler.Cluster).Resurvey)
	case event == part.Refreshed:
		return v.fetch(s, wanted, (*scheduler.Cluster).Survey)
	case isBackAfter(v.fetched) && !v.fetching.Busy() && !s.Saved:
		return v.fetch(s, wanted, (*scheduler.Cluster).Resurvey)
	}
	return nil
}

// Attend implements part.Attentive.
func (v *problems) Attend(s part.State, inFront bool) part.Request {
	switch {
	case v.members != nil:
		return v.members.list().Attend(s, inFront)
	case inFront && v.outdated(s):
		return v.fetch(s, v.asked, (*scheduler.Cluster).Resurvey)
	}
	return nil
}

// outdated reports whether to ask again unbidden. That waits for a poll, so it is never more often than the site lets
// hpcq poll.
func (v *problems) outdated(s part.State) bool {
	if !s.Attended || s.Saved || v.fetched.IsZero() || v.fetching.Busy() {
		return false
	}
	rest := pick.If(v.fetched.Before(v.actedAt.Add(settlesIn)), settlesIn, keptFor)
	isNewer := func(snapshot scheduler.Snapshot) bool { return snapshot.Polled.After(v.fetched) }
	return s.Now.Sub(v.fetched) >= max(rest, surveyRestFactor*v.took) && slices.ContainsFunc(s.Snapshots, isNewer)
}

// surveyor is Cluster.Survey or Cluster.Resurvey.
type surveyor func(*scheduler.Cluster, context.Context, scheduler.Scope) (*scheduler.Survey, error)

func (v *problems) fetch(s part.State, wanted surveyed, ask surveyor) part.Request {
	clusters := s.Clusters()
	v.asked = wanted
	return v.fetching.Fetch(func(ctx context.Context) part.Finish {
		ctx, cost := scheduler.MeasureCost(ctx)
		surveys, failures := survey(ctx, clusters, wanted.scope, ask)
		report := listing.ReportOf(surveys)
		outages := outagesIn(ctx, report, clusters)
		took := cost()
		hidden := hiddenOn(clusters, func(c *scheduler.Cluster) scheduler.Hidden {
			return c.Hidden(ctx, model.OthersJobs, wanted.scope)
		})
		return func(s part.State) part.Request {
			v.fetched, v.took = s.Now, took
			v.failures, v.hidden = failures, hidden
			v.shown = wanted
			v.board.outages = outages
			v.board.show(report)
			return nil
		}
	})
}

// survey counts what a cluster could not be checked for among the failures.
func survey(
	ctx context.Context, clusters []*scheduler.Cluster, scope scheduler.Scope, ask surveyor,
) ([]*scheduler.Survey, []scheduler.Failure) {
	return scheduler.Gather(clusters, func(c *scheduler.Cluster) ([]*scheduler.Survey, error) {
		found, err := ask(c, ctx, scope)
		if err != nil {
			return nil, err
		}
		if found.Unchecked != "" {
			err = errors.New(found.Unchecked)
		}
		return []*scheduler.Survey{found}, err
	})
}

func (v *problems) Draw(f part.Frame) []string {
	if v.members != nil {
		return v.members.draw(f)
	}
	heading := boardHeading{whose: v.whoseJobs(f.State, v.shown.scope), note: v.ageNote(f.State), empty: v.emptyText(f)}
	if v.fetched.IsZero() {
		heading.whose = v.whoseJobs(f.State, f.PolledScope)
	}
	return v.board.draw(f, heading)
}

func (v *problems) whoseJobs(s part.State, scope scheduler.Scope) string {
	hidden := append(s.Hidden(), v.Info().Hidden...)
	whose := "only your jobs"
	switch {
	case scope.User != "":
		whose = "only the jobs of " + scope.User
	case (scope.All || s.Saved) && !s.SeesOnlyOwn(hidden):
		whose = "everyone's jobs"
	}
	if scope.Queue != "" {
		whose += " in " + scope.Queue
	}
	return model.Printable(whose)
}

// ageNote speaks up where the header's age could be missed: while nothing renews the groups.
func (v *problems) ageNote(s part.State) string {
	switch {
	case v.fetched.IsZero() || s.Saved:
		return ""
	case v.fetching.Busy():
		return "asking…"
	case !s.Attended:
		return "as of " + v.fetched.Format(time.TimeOnly) + s.Keys.Phrase(", %s renews", keys.Refresh)
	}
	return ""
}

func (v *problems) emptyText(f part.Frame) string {
	switch {
	case v.fetched.IsZero():
		return pick.If(v.fetching.Busy(), "Asking the scheduler…", noRowsYet(f))
	case len(v.failures) > 0:
		return "Not everything could be checked." + f.Keys.Phrase(" Press %s to ask again.", keys.Refresh)
	}
	return "Nothing is known to be broken, to wait or to be idle."
}

// noFilter answers the key in a view that has none.
func noFilter(instead string) part.Binding {
	return part.Binding{Action: keys.Filter, Run: part.Always(part.Inform("This view has no filter. " + instead))}
}
