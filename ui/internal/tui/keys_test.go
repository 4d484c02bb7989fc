package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/tui/keys"
)

func withKeys(chosen map[string][]string) func(*scheduler.Options, *Options) {
	return func(_ *scheduler.Options, options *Options) { options.Config.Keys = chosen }
}

func TestKeysCanBeRebound(t *testing.T) {
	withScreen(t, withKeys(map[string][]string{"cancel": {"X"}}), func(d *driver) {
		d.press("j x")
		d.sees("X cancel", "!cancelling")
		d.press("X")
		d.sees("cancelling")
	})
}

func TestAUsersKeyWinsOverADefault(t *testing.T) {
	chosen := map[string][]string{"down": {"x"}, "cancel": {"k"}, "sort": {"f", "s", "u", "2"}}
	withScreen(t, withKeys(chosen), func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 160, Height: 45})
		d.sees("1 Jobs History 3 Nodes", "k cancel / filter", "!Press f")
		d.press("x")
		d.sees("─ 48120 analyse", "!cancelling")
		d.press("k")
		d.sees("cancelling 48120 analyse in 3s", "!to undo")
		d.press("esc f")
		d.sees("48120 was not cancelled", "by id")
		d.press("?")
		d.sees("↑ move up", "x move down", "k cancel the job", "!apply the offered fix", "!one state at a time")
		// Nothing sorts in a job's pane, so there the key is still free.
		d.sees("s switch between stdout and stderr")
	})
}

func TestAKeyIsTakenOnlyWhereItsNewActionIsOnOffer(t *testing.T) {
	withScreen(t, withKeys(map[string][]string{"cancel": {"enter"}, "all_users": {"q"}}), func(d *driver) {
		d.sees("enter cancel", "q all users", "!enter open", "!q quit")
		d.press("5")
		d.pass(5 * time.Second)
		d.sees("enter its jobs", "q quit")
		d.press("enter")
		d.sees("filter user:")
		d.press("3 q")
		if !d.stopped {
			t.Error("q did not quit from Nodes")
		}
	})
}

func TestAnActionThatLosesItsKeysIsToldOf(t *testing.T) {
	type chosen = map[string][]string
	actions, places := declaredKeys()
	for _, c := range []struct {
		users, sites chosen
		want         string
	}{
		{chosen{"map": {"x"}}, nil, `cancel has no key in Jobs, since "x" is given to map`},
		{chosen{"state": {"q"}}, nil, `quit has no key in Jobs, History, since "q" is given to state`},
		{chosen{"mark": {"k"}, "mark_all": {"up"}}, nil,
			`up has no key in Jobs, History, Nodes, since "up" is given to mark_all and "k" is given to mark`},
		{chosen{"mark": {"X"}}, chosen{"cancel": {"X"}}, `cancel has no key in Jobs, since "X" is given to mark`},
		{chosen{"sort": {"Z"}}, chosen{"stream": {"Z"}}, ""},
		{chosen{"cancel": {"k"}}, nil, ""},
		{chosen{"map": {"x"}, "cancel": {"X"}}, nil, ""},
		{chosen{"map": {"x"}, "cancel": {}}, nil, ""},
		{nil, nil, ""},
	} {
		keyMap, err := keys.NewMap(actions, places, keys.Choices{Users: c.users, Sites: c.sites})
		if got := strings.Join(keyMap.Losses(), "; "); err != nil || got != c.want {
			t.Errorf("%v over %v gave %q, %v; want %q", c.users, c.sites, got, err, c.want)
		}
	}
}

func TestALostKeyIsToldOnceAtTheStart(t *testing.T) {
	withScreen(t, withKeys(map[string][]string{"map": {"x"}}), func(d *driver) {
		d.sees("cancel has no key in Jobs", "give it another")
		d.pass(readingTime)
		d.press("j")
		d.pass(time.Minute)
		d.sees("!has no key")
	})
}

func TestTwoOfTheUsersKeysMayNotClash(t *testing.T) {
	for _, c := range []struct {
		chosen map[string][]string
		want   string
	}{
		{map[string][]string{"cancel": {"j"}, "down": {"j"}}, `"j" to both down and cancel`},
		{map[string][]string{"map": {"Z"}, "mark": {"Z"}}, `"Z" to both mark and map`},
		{map[string][]string{"users": {"Z"}, "stream": {"Z"}}, `"Z" to both stream and users`},
		{map[string][]string{"sort": {"Z"}, "stream": {"Z"}}, "<nil>"},
		{map[string][]string{"cancel": {"j"}}, "<nil>"},
	} {
		if _, err := CheckKeys(config.Config{Keys: c.chosen}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%v gave %v, want %s", c.chosen, err, c.want)
		}
	}
}

func TestNoDefaultKeysClash(t *testing.T) {
	defaults := map[string][]string{}
	for _, key := range Keys() {
		defaults[key.Name] = key.Keys
	}
	if _, err := CheckKeys(config.Config{Keys: defaults}); err != nil {
		t.Error(err)
	}
}

func TestEveryActionIsBoundSomewhere(t *testing.T) {
	actions, places := declaredKeys()
	bound := map[string]string{}
	for _, place := range places {
		for _, action := range place.Actions {
			if help, seen := bound[action.Name]; seen && help != action.Help {
				t.Errorf("two actions are named %s", action.Name)
			}
			bound[action.Name] = action.Help
		}
	}
	for _, action := range actions {
		if bound[action.Name] == "" {
			t.Errorf("no part binds %s", action.Name)
		}
	}
}

func TestAnEmptyQueueSuggestsOnlyKeysThatWork(t *testing.T) {
	for want, chosen := range map[string]map[string][]string{
		"unused. Press a for everyone's, or 2 for those that ended.": nil,
		"unused. Press 2 for those that ended.":                      {"sort": {"a"}},
		"unused. Press a for everyone's.":                            {"sort": {"2"}},
	} {
		setUp := func(_ *scheduler.Options, options *Options) {
			options.Config.Keys = chosen
			options.Scope.Queue = "unused"
		}
		withScreen(t, setUp, func(d *driver) {
			d.send(tea.WindowSizeMsg{Width: 120, Height: 24})
			d.pass(time.Second)
			d.sees(want)
		})
	}
}
