package config

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
)

func TestEachKindOfWarningCanBeTurnedOff(t *testing.T) {
	const site = "[warnings]\nquiet_log = false\none_core = false\n"
	c, err := load(t, site, "[warnings]\nOne_Core = true\nmemory = false\n")
	if got := fmt.Sprint(model.Names(c.WarningsOff())); err != nil || got != "[memory quiet_log]" {
		t.Errorf("got %s, %v", got, err)
	}
	again, err := load(t, "", printed(t, c))
	if got := fmt.Sprint(model.Names(again.WarningsOff())); err != nil || got != "[memory quiet_log]" {
		t.Errorf("as printed: got %s, %v", got, err)
	}
	for text, want := range map[string]string{
		"[warnings]\nidle_cpu = false": `:2: there is no warning "idle_cpu"; did you mean "idle_cpus"?`,
		"[warnings]\nmemory = 'off'":   ":2: this value must be true or false",
		"warnings = false":             ":1: this value must be a [section]",
	} {
		if _, err := load(t, "", text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
