package tui

import (
	"math"
	"slices"
	"strconv"

	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/views"
)

// The lines of the screen that are not a page's worth of rows.
const pageMargin = 6

// pageBindings is a part's own keys, and those that work anywhere.
func pageBindings(s part.State, front part.Part) []part.Binding {
	pageRows := max(1, s.Height-pageMargin)
	return append(front.Bindings(s), []part.Binding{
		{Action: keys.Up, Run: part.Always(part.Move{By: -1})},
		{Action: keys.Down, Run: part.Always(part.Move{By: 1})},
		{Action: keys.PageUp, Run: part.Always(part.Move{By: -pageRows})},
		{Action: keys.PageDown, Run: part.Always(part.Move{By: pageRows})},
		{Action: keys.Top, Run: part.Always(part.Move{By: -math.MaxInt32})},
		{Action: keys.Bottom, Run: part.Always(part.Move{By: math.MaxInt32})},
		{Action: keys.Back, Run: part.Always(part.Back{})},
		{Action: keys.Undo, Run: part.Always(part.Undo{})},
		{Action: keys.Help, Run: part.Always(part.ToggleHelp{})},
		{Action: keys.Quit, Run: part.Always(part.Quit{})},
	}...)
}

// paneBindings adds the keys to refresh, and to change views.
func paneBindings(s part.State, front part.Part, all []views.View) []part.Binding {
	refresh := part.Binding{Action: keys.Refresh, Run: part.Always(part.Refresh{})}
	return slices.Concat(pageBindings(s, front), []part.Binding{refresh}, numberBindings(all))
}

// viewBindings adds the shortcuts of all the views.
func viewBindings(s part.State, front part.Part, all []views.View) []part.Binding {
	bindings := paneBindings(s, front, all)
	for _, view := range all {
		bindings = append(bindings, view.Info().Shortcuts...)
	}
	return bindings
}

func numberBindings(all []views.View) []part.Binding {
	bindings := make([]part.Binding, len(all))
	for i, view := range all {
		info := view.Info()
		bindings[i] = part.Binding{Action: numberKey(i, info), Run: part.Always(part.ShowView{Name: info.Name})}
	}
	return bindings
}

// numberKey opens the view at a position.
func numberKey(position int, info views.Info) keys.Action {
	return keys.Action{Name: info.Name, Help: info.Help, Defaults: []string{strconv.Itoa(position + 1)}}
}

func actionsOf(bindings []part.Binding) keys.Place {
	actions := make(keys.Place, len(bindings))
	for i, binding := range bindings {
		actions[i] = binding.Action
	}
	return actions
}

// declaredKeys asks fresh parts what they bind: every action once, and which are on offer together.
func declaredKeys() ([]keys.Action, []keys.Place) {
	all, s := views.All(""), part.State{Poll: part.NewPoll(nil)}
	places := []keys.Place{actionsOf(pageBindings(s, helpPage()))}
	var ofViews []part.Binding
	for _, view := range all {
		info := view.Info()
		places = append(places, actionsOf(viewBindings(s, view, all)))
		ofViews = slices.Concat(ofViews, view.Bindings(s), info.Shortcuts)
		if info.Opens != nil {
			places = append(places, actionsOf(paneBindings(s, info.Opens, all)))
			ofViews = append(ofViews, info.Opens.Bindings(s)...)
		}
	}
	return keys.List(actionsOf(append(ofViews, numberBindings(all)...))), places
}

func newKeyMap(chosen map[string][]string) (keys.Map, error) {
	actions, places := declaredKeys()
	return keys.NewMap(actions, places, chosen)
}

// Key describes one action, for the config file and the docs.
type Key struct {
	Name, Help string
	Keys       []string
}

// Keys lists the actions with their default keys.
func Keys() []Key {
	actions, _ := declaredKeys()
	listed := make([]Key, len(actions))
	for i, action := range actions {
		listed[i] = Key{Name: action.Name, Help: action.Help, Keys: action.Defaults}
	}
	return listed
}

// CheckKeys reports a clash among the config file's keys.
func CheckKeys(chosen map[string][]string) error {
	_, err := newKeyMap(chosen)
	return err
}
