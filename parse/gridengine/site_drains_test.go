package gridengine

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

func TestADrainIsToldFromADisabledQueue(t *testing.T) {
	const closed = "queue a.q is disabled, and starts no jobs"
	of := func(queues ...string) map[string]Drain {
		return map[string]Drain{"n1": {Reason: "fan", Queues: queues}}
	}
	for _, c := range []struct {
		hosts  string // the states of a.q and b.q on each
		drains map[string]Drain
		want   string
	}{
		{"d", nil, closed},
		{"d", of("a.q"), "drained: fan"},
		{"d,d", nil, "disabled"},
		{"d,d", of("a.q"), "drained: fan"},
		{"d,d", of("b.q"), closed},
		{"d,d d,", nil, closed},
		{"d,", of("a.q", "b.q"), closed},
	} {
		text := "<qhost>"
		for i, host := range strings.Fields(c.hosts) {
			text += fmt.Sprintf("<host name='n%d'>", i+1)
			for q, letters := range strings.Split(host, ",") {
				const format = "<queue name='%c.q'><queuevalue name='state_string'>%s</queuevalue></queue>"
				text += fmt.Sprintf(format, 'a'+q, letters)
			}
			text += "</host>"
		}
		site := NewSite("")
		if err := site.ReadHosts(strings.NewReader(text + "</qhost>")); err != nil {
			t.Fatal(err)
		}
		site.NoteDrains(c.drains)
		ask := rules.AskFor(model.Request{})
		ask.Queues = []string{"a.q"}
		terms := site.Book().Terms(ask)[0]
		got := terms.Hosts[0].Outage
		if len(terms.Refusals) > 0 {
			got = terms.Refusals[0].Words
		}
		if got != c.want {
			t.Errorf("%s with %v: got %q, want %q", c.hosts, c.drains, got, c.want)
		}
	}
}
