package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/scheduler"
)

func withKeys(chosen map[string][]string) func(*scheduler.Options, *Options) {
	return func(_ *scheduler.Options, options *Options) { options.Config.Keys = chosen }
}

func TestKeysCanBeRebound(t *testing.T) {
	withScreen(t, withKeys(map[string][]string{"cancel": {"D"}}), func(d *driver) {
		d.press("j x")
		d.sees("D cancel", "!cancelling")
		d.press("D")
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

func TestTwoOfTheUsersKeysMayNotClash(t *testing.T) {
	for _, c := range []struct {
		chosen map[string][]string
		want   string
	}{
		{map[string][]string{"cancel": {"j"}, "down": {"j"}}, `"j" to both down and cancel`},
		{map[string][]string{"map": {"z"}, "mark": {"z"}}, `"z" to both mark and map`},
		{map[string][]string{"users": {"z"}, "stream": {"z"}}, `"z" to both stream and users`},
		{map[string][]string{"sort": {"z"}, "stream": {"z"}}, "<nil>"},
		{map[string][]string{"cancel": {"j"}}, "<nil>"},
	} {
		if err := CheckKeys(c.chosen); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%v gave %v, want %s", c.chosen, err, c.want)
		}
	}
}

func TestNoDefaultKeysClash(t *testing.T) {
	defaults := map[string][]string{}
	for _, key := range Keys() {
		defaults[key.Name] = key.Keys
	}
	if err := CheckKeys(defaults); err != nil {
		t.Error(err)
	}
}

func TestEveryActionIsBoundSomewhere(t *testing.T) {
	actions, places := declaredKeys()
	bound := map[string]string{}
	for _, place := range places {
		for _, action := range place {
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
		"queue. Press a for everyone's, or 2 for those that ended.": nil,
		"queue. Press 2 for those that ended.":                      {"sort": {"a"}},
		"queue. Press a for everyone's.":                            {"sort": {"2"}},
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
