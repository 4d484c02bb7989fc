package keys

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
)

// Map is the keys that each action really has. It is never changed.
type Map struct {
	actions  []Action
	bindings map[string]key.Binding
}

// NewMap lays the user's keys, by the name of their action, over the defaults.
// A default gives way to a key of the user's, so that a new action cannot break a config file.
// Two of the user's own that clash are refused, since the wrong one could cancel a job.
func NewMap(actions []Action, places []Place, chosen map[string][]string) (Map, error) {
	m := Map{actions: actions, bindings: map[string]key.Binding{}}
	for _, action := range actions {
		taken := takenFrom(action, places, chosen)
		keys, isChosen := chosen[action.Name]
		if !isChosen {
			keys = slices.DeleteFunc(slices.Clone(action.Defaults), func(key string) bool { return taken[key] != "" })
		}
		for _, key := range keys {
			if rival := taken[key]; rival != "" {
				const clash = "the config file gives the key %q to both %s and %s; " +
					"under [keys], give one of them another"
				return Map{}, fmt.Errorf(clash, key, action.Name, rival)
			}
		}
		if len(keys) > 0 {
			m.bindings[action.Name] = key.NewBinding(key.WithKeys(keys...), key.WithHelp(labels(keys), action.Help))
		}
	}
	return m, nil
}

// takenFrom maps the keys that the user gave to others, where the action is on offer too, to the name of that other.
func takenFrom(action Action, places []Place, chosen map[string][]string) map[string]string {
	taken := map[string]string{}
	for _, place := range places {
		if !place.has(action) {
			continue
		}
		for _, other := range place {
			if other.Name == action.Name {
				continue
			}
			for _, key := range chosen[other.Name] {
				taken[key] = other.Name
			}
		}
	}
	return taken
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
	return key.Matches(pressed, m.bindings[action.Name])
}

// Label is how the action's first key is written. It is empty if the action has none.
func (m Map) Label(action Action) string {
	keys := m.bindings[action.Name].Keys()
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
	binding := m.bindings[action.Name]
	binding.SetHelp(m.Label(action), text)
	return binding
}

// Help lists the actions that have a key. Those for moving are needed least, and come last.
func (m Map) Help(readOnly bool) []key.Binding {
	var listed []key.Binding
	for _, action := range slices.Concat(m.actions[len(moving):], m.actions[:len(moving)]) {
		binding := m.bindings[action.Name]
		hidden := action.Acts && readOnly
		if binding.Enabled() && !hidden {
			listed = append(listed, binding)
		}
	}
	return listed
}
