package tui

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"hpcq/internal/pick"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/views"
)

// The lines of the screen that are not a page's worth of rows.
const pageMargin = 6

// sharedBindings is the keys that a part has without binding them, by the kind of part.
type sharedBindings struct {
	ofPages []part.Binding // those that work anywhere
	ofPanes []part.Binding // also those to refresh, and to change views
	ofViews []part.Binding // also the shortcuts of all the views
}

func newSharedBindings(all []views.View) sharedBindings {
	anywhere := []part.Binding{
		{Action: keys.Up, Run: part.Always(part.Move{By: -1})},
		{Action: keys.Down, Run: part.Always(part.Move{By: 1})},
		{Action: keys.PageUp, Run: movePages(-1)},
		{Action: keys.PageDown, Run: movePages(1)},
		{Action: keys.Top, Run: part.Always(part.Move{By: -math.MaxInt32})},
		{Action: keys.Bottom, Run: part.Always(part.Move{By: math.MaxInt32})},
		{Action: keys.Back, Run: part.Always(part.Back{})},
		{Action: keys.Undo, Run: part.Always(part.Undo{})},
		{Action: keys.Mouse, Run: part.Always(part.ToggleMouse{})},
		{Action: keys.Help, Run: part.Always(part.ToggleHelp{})},
		{Action: keys.Quit, Run: part.Always(part.Quit{})},
	}
	refresh := []part.Binding{{Action: keys.Refresh, Run: part.Always(part.Refresh{})}}
	var shortcuts []part.Binding
	for _, view := range all {
		shortcuts = append(shortcuts, view.Info().Shortcuts...)
	}
	ofPanes := slices.Concat(anywhere, refresh, numberBindings(all))
	return sharedBindings{ofPages: anywhere, ofPanes: ofPanes, ofViews: slices.Concat(ofPanes, shortcuts)}
}

func movePages(pages int) func(part.State) part.Request {
	return func(s part.State) part.Request { return part.Move{By: pages * max(1, s.Height-pageMargin)} }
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

func actionsOf(lists ...[]part.Binding) []keys.Action {
	bindings := slices.Concat(lists...)
	actions := make([]keys.Action, len(bindings))
	for i, binding := range bindings {
		actions[i] = binding.Action
	}
	return actions
}

// declaredKeys asks fresh parts what they bind: every action once, and which are on offer together.
var declaredKeys = sync.OnceValues(findDeclaredKeys)

func findDeclaredKeys() ([]keys.Action, []keys.Place) {
	all, s := views.All(""), part.State{Poll: part.NewPoll(nil)}
	shared := newSharedBindings(all)
	places := []keys.Place{{Name: "the help", Actions: actionsOf(new(page).Bindings(s), shared.ofPages)}}
	var ofViews []part.Binding
	for _, view := range all {
		info := view.Info()
		places = append(places, keys.Place{Name: info.Title, Actions: actionsOf(view.Bindings(s), shared.ofViews)})
		ofViews = slices.Concat(ofViews, view.Bindings(s), info.Shortcuts)
		if info.Opens != nil {
			ofPane := info.Opens().Bindings(s)
			places = append(places, keys.Place{Name: "an open job", Actions: actionsOf(ofPane, shared.ofPanes)})
			ofViews = append(ofViews, ofPane...)
		}
	}
	return keys.List(actionsOf(ofViews, numberBindings(all))), places
}

func newKeyMap(settings config.Config) (keys.Map, error) {
	actions, places := declaredKeys()
	return keys.NewMap(actions, places, keys.Choices{Users: settings.UsersKeys(), Sites: settings.SitesKeys()})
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

// CheckKeys fails for a clash among the config files' keys. It warns of dead keys, and of actions left without one.
func CheckKeys(settings config.Config) (warning string, err error) {
	keyMap, err := newKeyMap(settings)
	return keysWarning(settings, keyMap), err
}

func keysWarning(settings config.Config, keyMap keys.Map) string {
	losses := append(settings.DeadKeys(), keyMap.Losses()...)
	if len(losses) == 0 {
		return ""
	}
	advice := pick.If(len(losses) == 1, "give it another", "give each another")
	return strings.Join(losses, "; ") + ". Under [keys] in the config file, " + advice + ", or [] for none"
}
