package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// modifierPrefixes are the ways in which people write a modifier, in lower case.
var modifierPrefixes = []struct {
	modifier tea.KeyMod
	prefixes []string
}{
	{tea.ModCtrl, []string{"ctrl+", "ctrl-", "ctrl ", "control+", "control-", "c-", "^"}},
	{tea.ModAlt, []string{"alt+", "alt-", "alt ", "option+", "option-", "m-"}},
	{tea.ModShift, []string{"shift+", "shift-", "shift "}},
	{tea.ModMeta, []string{"meta+", "meta-"}},
	{tea.ModHyper, []string{"hyper+", "hyper-"}},
	{tea.ModSuper, []string{"super+", "super-"}},
}

// keyAliases are other words for a key, in lower case and with no separators.
var keyAliases = map[string]rune{
	"return": tea.KeyEnter, "escape": tea.KeyEscape, "spacebar": tea.KeySpace, "del": tea.KeyDelete,
	"ins": tea.KeyInsert, "pageup": tea.KeyPgUp, "pagedown": tea.KeyPgDown, "pgdn": tea.KeyPgDown,
	"↑": tea.KeyUp, "↓": tea.KeyDown, "←": tea.KeyLeft, "→": tea.KeyRight,
}

// takenKeys says why a key that can be spelled never reaches an action.
var takenKeys = map[string]string{
	"ctrl+c": "it always quits",
	"ctrl+z": "it always suspends hpcq",
	"ctrl+i": "most terminals send it as tab",
	"ctrl+m": "most terminals send it as enter",
	"ctrl+[": "most terminals send it as esc",
}

// spellKey gives the name under which a key arrives: ctrl+x for Ctrl-X. It is empty if no key is written so.
func spellKey(written string) string {
	modifiers, rest := cutModifiers(written)
	if code, isNamed := namedKey(rest); isNamed {
		return tea.Key{Mod: modifiers, Code: code}.Keystroke()
	}
	code, _ := utf8.DecodeRuneInString(rest)
	first, _ := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
	isOneCharacter := rest != "" && first == rest && unicode.IsPrint(code)
	switch {
	case !isOneCharacter:
		return ""
	case modifiers == 0:
		return rest
	case modifiers != tea.ModShift:
		return tea.Key{Mod: modifiers, Code: unicode.ToLower(code)}.Keystroke()
	case unicode.IsLetter(code):
		return strings.ToUpper(rest)
	}
	// What shift makes of a digit or a sign depends on the keyboard.
	return ""
}

func cutModifiers(written string) (tea.KeyMod, string) {
	for _, kind := range modifierPrefixes {
		for _, prefix := range kind.prefixes {
			if len(written) > len(prefix) && strings.EqualFold(written[:len(prefix)], prefix) {
				others, rest := cutModifiers(written[len(prefix):])
				return kind.modifier | others, rest
			}
		}
	}
	return 0, written
}

var withoutSeparators = strings.NewReplacer(" ", "", "-", "", "_", "")

// namedKey finds a key that has a word for a name.
func namedKey(written string) (rune, bool) {
	if written == " " {
		return tea.KeySpace, true
	}
	word := withoutSeparators.Replace(strings.ToLower(written))
	if code, isAlias := keyAliases[word]; isAlias {
		return code, true
	}
	codes := []rune{tea.KeyEnter, tea.KeyTab, tea.KeyBackspace, tea.KeyEscape, tea.KeySpace}
	for code := tea.KeyUp; code <= tea.KeyIsoLevel5Shift; code++ {
		codes = append(codes, code)
	}
	at := slices.IndexFunc(codes, func(code rune) bool { return tea.Key{Code: code}.Keystroke() == word })
	if isKeypadDigit := len(word) == 1; at < 0 || isKeypadDigit {
		return 0, false
	}
	return codes[at], true
}

// respellKeys gives the keys of one file under the names with which they arrive.
// A key that the file gives to another action under another spelling stays as written, so that the file still opens.
func respellKeys(written map[string][]string) map[string][]string {
	if written == nil {
		return nil
	}
	respelled := map[string][]string{}
	for action, keys := range written {
		respelled[action] = []string{}
		for _, key := range keys {
			if otherHolder(written, action, key) == "" {
				key = cmp.Or(spellKey(key), key)
			}
			respelled[action] = append(respelled[action], key)
		}
	}
	return respelled
}

// otherHolder is the action that has the same key under another spelling. It is empty if none has.
func otherHolder(keys map[string][]string, action, key string) string {
	name := spellKey(key)
	isSameKey := func(other string) bool { return name != "" && other != key && spellKey(other) == name }
	for _, other := range sortedKeys(keys) {
		if other != action && slices.ContainsFunc(keys[other], isSameKey) {
			return other
		}
	}
	return ""
}

// DeadKeys tells of each key in the config files that can never reach its action,
// and of each action that only some terminals can reach.
func (c Config) DeadKeys() []string {
	var dead []string
	for _, action := range sortedKeys(c.Keys) {
		for _, key := range c.Keys[action] {
			if why := c.whyDead(action, key); why != "" {
				dead = append(dead, fmt.Sprintf("%s cannot have the key %.40q, since %s", action, key, why))
			}
		}
		if key, isAtRisk := c.onlyRareKeys(action); isAtRisk {
			const words = "%s has only keys such as %.40q, which many terminals cannot send"
			dead = append(dead, fmt.Sprintf(words, action, key))
		}
	}
	return dead
}

func (c Config) whyDead(action, key string) string {
	switch name := spellKey(key); {
	case name == "":
		return `no key has that name (write "x", "X", "ctrl+x", "enter" or "f5")`
	case name != key:
		return "it is also given to " + cmp.Or(otherHolder(c.Keys, action, key), "another action")
	case action == "quit" && name == "ctrl+c":
		return ""
	}
	return takenKeys[key]
}

// onlyRareKeys gives the first of an action's keys, if all of them are rare.
func (c Config) onlyRareKeys(action string) (first string, found bool) {
	keys := c.Keys[action]
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return !isRare(key) }) {
		return "", false
	}
	return keys[0], true
}

// isRare reports whether a key has no code in ASCII or in xterm's sequences, and so takes a newer keyboard protocol.
func isRare(key string) bool {
	modifiers, rest := cutModifiers(key)
	hasCtrl, hasShift := modifiers.Contains(tea.ModCtrl), modifiers.Contains(tea.ModShift)
	switch {
	case spellKey(key) != key:
		return false // it is dead
	case modifiers&(tea.ModHyper|tea.ModSuper) != 0:
		return true
	case rest == "enter" || rest == "esc" || rest == "backspace":
		return hasCtrl || hasShift
	case rest == "tab":
		return hasCtrl
	case utf8.RuneCountInString(rest) > 1:
		return false
	}
	const hasControlCode = `abcdefghijklmnopqrstuvwxyz[\]^_`
	return hasCtrl && (hasShift || !strings.Contains(hasControlCode, rest))
}
