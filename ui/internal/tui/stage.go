package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/views"
)

// stage is the middle of the screen: the open view, perhaps a pane over it, and perhaps a page over both.
type stage struct {
	views []views.View
	home  views.Visitable
	nodes views.Visitable
	view  views.View
	pane  part.Pane
	page  *page

	shared sharedBindings
}

func newStage(filter string) stage {
	all := views.All(filter)
	st := stage{views: all, home: all[0].(views.Visitable), view: all[0], shared: newSharedBindings(all)}
	listsNodes := func(view views.View) bool { return view.Info().Name == views.NodesName }
	st.nodes = all[slices.IndexFunc(all, listsNodes)].(views.Visitable)
	return st
}

// front is the part that is drawn, and has the keys.
func (st *stage) front() part.Part {
	switch {
	case st.page != nil:
		return st.page
	case st.pane != nil:
		return st.pane
	}
	return st.view
}

func (st *stage) viewInFront() bool { return st.page == nil && st.pane == nil }

// bindings lists the keys that work now. Of two for one action, the first holds.
func (st *stage) bindings(s part.State) []part.Binding {
	switch {
	case st.page != nil:
		return append(st.page.Bindings(s), st.shared.ofPages...)
	case st.pane != nil:
		return append(st.pane.Bindings(s), st.shared.ofPanes...)
	}
	return append(st.view.Bindings(s), st.shared.ofViews...)
}

// bindingOf is what a key does now, if anything.
func (st *stage) bindingOf(s part.State, pressed tea.KeyPressMsg) (part.Binding, bool) {
	for _, binding := range st.bindings(s) {
		if binding.Run != nil && s.Keys.Matches(pressed, binding.Action) {
			return binding, true
		}
	}
	return part.Binding{}, false
}

// polledScope widens the user's choice for a view that adds up everyone's jobs.
func (st *stage) polledScope(chosen scheduler.Scope) scheduler.Scope {
	if st.view.Info().NeedsEveryone {
		return scheduler.Scope{All: true}
	}
	return chosen
}

func (st *stage) show(name string) {
	st.closePane()
	for _, view := range st.views {
		if view.Info().Name == name {
			st.view = view
		}
	}
}

func (st *stage) showHome() part.Request { return part.ShowView{Name: st.home.Info().Name} }

func (st *stage) open(s part.State, pane part.Pane) part.Request {
	st.closePane()
	st.pane = pane
	return pane.Update(s, part.Opened)
}

func (st *stage) closePane() {
	if closer, closes := st.pane.(part.Closer); closes {
		closer.Close()
	}
	st.pane = nil
}

func (st *stage) back() part.Request {
	switch {
	case st.page != nil:
		st.page = nil
	case st.pane != nil:
		st.closePane()
	default:
		return st.showHome()
	}
	return nil
}

func (st *stage) toggleHelp(keyMap keys.Map) {
	if st.page == nil {
		st.page = helpPage(keyMap)
	} else {
		st.page = nil
	}
}

func (st *stage) refresh(s part.State) part.Request {
	if st.pane != nil {
		return st.pane.Update(s, part.Refreshed)
	}
	return st.view.Update(s, part.Refreshed)
}

// polled tells of new jobs or nodes.
func (st *stage) polled(s part.State) part.Request {
	var requests part.Batch
	for _, view := range st.views {
		if follower, follows := view.(views.Follower); follows {
			requests = append(requests, follower.FollowPoll(s))
		}
	}
	requests = append(requests, st.view.Update(s, part.Polled))
	if st.pane != nil {
		requests = append(requests, st.pane.Update(s, part.Polled))
	}
	return requests
}

// attend tells each view that cares whether it is in front. isCovered says that something else takes its room.
func (st *stage) attend(s part.State, isCovered bool) part.Request {
	var requests part.Batch
	for _, view := range st.views {
		if attentive, attends := view.(part.Attentive); attends {
			requests = append(requests, attentive.Attend(s, view == st.view && st.viewInFront() && !isCovered))
		}
	}
	return requests
}

// offers is what the views have for someone with no jobs, each with its key.
func (st *stage) offers(keyMap keys.Map) []string {
	var offers []string
	for i, view := range st.views {
		info := view.Info()
		if info.Offers == "" {
			continue
		}
		if key := keyMap.Label(numberKey(i, info)); key != "" {
			offers = append(offers, key+" for "+info.Offers)
		}
	}
	return offers
}
