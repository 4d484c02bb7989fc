package keys

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
)

// Map is the keys that each action really has, as seen from one part of the screen. It is never changed.
type Map struct {
	actions []Action
	places  []Place
	chosen  Choices
	here    Place
}

// NewMap lays the user's keys over the site's, and those over the defaults.
// A default gives way to a key of the user's, so that a new action cannot break a config file.
// Two of the user's own that clash are refused, since the wrong one could cancel a job.
func NewMap(actions []Action, places []Place, chosen Choices) (Map, error) {
	for _, action := range actions {
		if err := chosen.checkClashes(action, places); err != nil {
			return Map{}, err
		}
	}
	return Map{actions: actions, places: places, chosen: chosen}, nil
}

// Among is the map for the part of the screen that offers these actions.
func (m Map) Among(offered []Action) Map {
	m.here = Place{Actions: offered}
	return m
}

// Losses tells of each action that the config files leave without a key somewhere, unless they say so themselves.
func (m Map) Losses() []string {
	var losses []string
	for _, action := range m.actions {
		if loss := m.chosen.loss(action, m.places); loss != "" {
			losses = append(losses, loss)
		}
	}
	return losses
}

// keysOf is the action's keys here or, if it is not on offer here, in the first place where it has some.
func (m Map) keysOf(action Action) []string {
	if includes(m.here.Actions, action) {
		return m.chosen.keysIn(m.here, action)
	}
	for _, place := range placesOf(action, m.places) {
		if keys := m.chosen.keysIn(place, action); len(keys) > 0 {
			return keys
		}
	}
	return nil
}

// binding is disabled if the action has no key.
func (m Map) binding(action Action) key.Binding {
	keys := m.keysOf(action)
	if len(keys) == 0 {
		return key.Binding{}
	}
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(labels(keys), action.Help))
}

var shortLabels = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", "pgdown": "pgdn"}

func label(key string) string {
	if short, has := shortLabels[key]; has {
		return short
	}
	return model.Printable(key)
}

func labels(keys []string) string {
	written := make([]string, len(keys))
	for i, key := range keys {
		written[i] = label(key)
	}
	return strings.Join(written, " ")
}

// Matches reports whether the key is one of the action's.
func (m Map) Matches(pressed tea.KeyPressMsg, action Action) bool {
	return slices.Contains(m.keysOf(action), pressed.String())
}

// Label is how the action's first key is written. It is empty if the action has none.
func (m Map) Label(action Action) string {
	keys := m.keysOf(action)
	if len(keys) == 0 {
		return ""
	}
	return label(keys[0])
}

// Phrase puts the action's key for the %s in a format. It is empty if the action has no key to suggest.
func (m Map) Phrase(format string, action Action) string {
	written := m.Label(action)
	if written == "" {
		return ""
	}
	return fmt.Sprintf(format, written)
}

// Hint is the action's first key with a short text. It is disabled if the action has no key.
func (m Map) Hint(action Action, text string) key.Binding {
	binding := m.binding(action)
	binding.SetHelp(m.Label(action), text)
	return binding
}

// Help lists the actions that have a key. Those for moving are needed least, and come last.
func (m Map) Help(readOnly bool) []key.Binding {
	var listed []key.Binding
	for _, action := range slices.Concat(m.actions[len(moving):], m.actions[:len(moving)]) {
		binding := m.binding(action)
		hidden := action.Acts && readOnly
		if binding.Enabled() && !hidden {
			listed = append(listed, binding)
		}
	}
	return listed
}
