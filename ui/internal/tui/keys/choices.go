package keys

import (
	"fmt"
	"slices"
	"strings"
)

// Choices is the keys that the config files give, by the name of their action.
type Choices struct{ Users, Sites map[string][]string }

// origin is who gave an action its keys. Where two actions want one key, the later origin has it.
type origin uint8

const (
	byDefault origin = iota
	bySite
	byUser
)

// wanted is the keys that an action has unless others take them.
func (c Choices) wanted(action Action) ([]string, origin) {
	if keys, chosen := c.Users[action.Name]; chosen {
		return keys, byUser
	}
	if keys, chosen := c.Sites[action.Name]; chosen {
		return keys, bySite
	}
	return action.Defaults, byDefault
}

// rival is the other action with the strongest claim to a key in a place. It is zero if no file gives the key to one.
func (c Choices) rival(action Action, key string, place Place) (rival Action, claim origin) {
	for _, other := range place.Actions {
		keys, from := c.wanted(other)
		if !other.Is(action) && from > claim && slices.Contains(keys, key) {
			rival, claim = other, from
		}
	}
	return rival, claim
}

// keysIn is the keys that an action is left with in a place.
func (c Choices) keysIn(place Place, action Action) []string {
	keys, from := c.wanted(action)
	isTaken := func(key string) bool {
		_, claim := c.rival(action, key, place)
		return claim > from
	}
	return slices.DeleteFunc(slices.Clone(keys), isTaken)
}

// checkClashes refuses a key that one file gives to the action and to another that is on offer with it.
func (c Choices) checkClashes(action Action, places []Place) error {
	keys, from := c.wanted(action)
	for _, place := range placesOf(action, places) {
		for _, key := range keys {
			rival, claim := c.rival(action, key, place)
			if from != byDefault && claim == from {
				const clash = "the config file gives the key %q to both %s and %s; " +
					"under [keys], give one of them another"
				return fmt.Errorf(clash, key, action.Name, rival.Name)
			}
		}
	}
	return nil
}

// loss says where others have taken all of an action's keys. It is empty if that is nowhere.
func (c Choices) loss(action Action, places []Place) string {
	keys, _ := c.wanted(action)
	var where, takers []string
	for _, place := range placesOf(action, places) {
		if len(c.keysIn(place, action)) > 0 {
			continue
		}
		for _, key := range keys {
			rival, _ := c.rival(action, key, place)
			where = appendOnce(where, place.Name)
			takers = appendOnce(takers, fmt.Sprintf("%q is given to %s", key, rival.Name))
		}
	}
	if len(where) == 0 {
		return ""
	}
	return action.Name + " has no key in " + strings.Join(where, ", ") + ", since " + strings.Join(takers, " and ")
}

func appendOnce(words []string, word string) []string {
	if slices.Contains(words, word) {
		return words
	}
	return append(words, word)
}
