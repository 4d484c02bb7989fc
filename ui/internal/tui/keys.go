package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
)

// binding is one action. Dispatch, the footer, the help screen, the config file and the docs all read this table.
type binding struct {
	name    string // in the config file
	keys    []string
	in      place
	help    string
	footer  string // its label in the footer, if it has one
	mutates bool
	run     func(*app) tea.Cmd
}

func moving(by func(*app) int) func(*app) tea.Cmd {
	return func(a *app) tea.Cmd {
		a.move(by(a))
		return nil
	}
}

func steps(n int) func(*app) tea.Cmd { return moving(func(*app) int { return n }) }

func pages(n int) func(*app) tea.Cmd {
	return moving(func(a *app) int { return n * a.pageSize() })
}

func switching(view place) func(*app) tea.Cmd {
	return func(a *app) tea.Cmd { return a.switchTo(view) }
}

func defaultBindings() []binding {
	const onJob = inJobs | inDetail
	return []binding{
		{name: "up", keys: []string{"up", "k"}, in: anywhere, help: "move up", run: steps(-1)},
		{name: "down", keys: []string{"down", "j"}, in: anywhere, help: "move down", run: steps(1)},
		{name: "page_up", keys: []string{"pgup"}, in: anywhere, help: "a page up", run: pages(-1)},
		{name: "page_down", keys: []string{"pgdown"}, in: anywhere, help: "a page down", run: pages(1)},
		{name: "top", keys: []string{"g", "home"}, in: anywhere, help: "to the top", run: steps(-math.MaxInt32)},
		{name: "bottom", keys: []string{"G", "end"}, in: anywhere, help: "to the bottom, and follow output", run: steps(math.MaxInt32)},
		{name: "open", keys: []string{"enter"}, in: inViews, help: "open a job; list the jobs of a node, queue or user", footer: "open", run: (*app).open},
		{name: "back", keys: []string{"esc"}, in: anywhere, help: "go back; drop a cancel, the marks or the filter", footer: "back", run: (*app).back},
		{name: "next_tab", keys: []string{"tab"}, in: inJobLists | inDetail, help: "next tab: Why, Details, Output, Script", footer: "next tab", run: func(a *app) tea.Cmd { return a.turnTab(1) }},
		{name: "previous_tab", keys: []string{"shift+tab"}, in: inDetail, help: "previous tab", run: func(a *app) tea.Cmd { return a.turnTab(-1) }},
		{name: "unfold", keys: []string{"right", "l"}, in: inJobLists | inNodes | inDetail, help: "unfold an array", run: func(a *app) tea.Cmd { return a.sideways(1) }},
		{name: "fold", keys: []string{"left", "h"}, in: inJobLists | inNodes | inDetail, help: "fold an array", run: func(a *app) tea.Cmd { return a.sideways(-1) }},
		{name: "cancel", keys: []string{"x"}, in: onJob, help: "cancel the job, or the marked ones", footer: "cancel", mutates: true, run: (*app).cancel},
		{name: "undo", keys: []string{"u"}, in: anywhere, help: "take a cancel back, within 3 seconds", run: (*app).undo},
		{name: "fix", keys: []string{"f"}, in: onJob, help: "apply the offered fix", footer: "fix", mutates: true, run: (*app).fix},
		{name: "hold", keys: []string{"p"}, in: onJob, help: "hold or release", mutates: true, run: (*app).holdOrRelease},
		{name: "requeue", keys: []string{"R"}, in: onJob, help: "stop the job and queue it again", mutates: true, run: (*app).requeue},
		{name: "mark", keys: []string{"space"}, in: inJobs, help: "mark or unmark the job", run: (*app).mark},
		{name: "mark_all", keys: []string{"*"}, in: inJobs, help: "mark or unmark all that are shown", run: (*app).markAll},
		{name: "filter", keys: []string{"/"}, in: inJobLists | inDetail, help: "filter jobs; search a tab", footer: "filter", run: (*app).askFilter},
		{name: "next_match", keys: []string{"n"}, in: inDetail, help: "next match", run: func(a *app) tea.Cmd { return a.findNext(1) }},
		{name: "previous_match", keys: []string{"N"}, in: inDetail, help: "previous match", run: func(a *app) tea.Cmd { return a.findNext(-1) }},
		{name: "state", keys: []string{"s"}, in: inJobLists, help: "show one state at a time", run: func(a *app) tea.Cmd { return a.list().nextState(a) }},
		{name: "stream", keys: []string{"s"}, in: inDetail, help: "switch between stdout and stderr", footer: "stdout/stderr", run: (*app).switchStream},
		{name: "sort", keys: []string{"o"}, in: inJobLists, help: "sort by the next column", run: func(a *app) tea.Cmd { return a.list().nextSort(a) }},
		{name: "reverse", keys: []string{"O"}, in: inJobLists, help: "reverse the order", run: func(a *app) tea.Cmd { return a.list().reverse(a) }},
		{name: "all_users", keys: []string{"a"}, in: inJobLists, help: "your jobs or everyone's", footer: "all users", run: func(a *app) tea.Cmd { return a.setAll(!a.Scope.All) }},
		{name: "copy", keys: []string{"y"}, in: inJobLists | inDetail, help: "copy the id", run: (*app).copyID},
		{name: "pager", keys: []string{"e"}, in: inJobLists | inDetail, help: "output in $PAGER", footer: "pager", run: (*app).openPager},
		{name: "shell", keys: []string{"t"}, in: onJob, help: "shell on the job's node", mutates: true, run: (*app).nodeShell},
		{name: "map", keys: []string{"m"}, in: inViews, help: "map of the nodes", footer: "map", run: (*app).toggleMap},
		{name: "jobs", keys: []string{"1"}, in: inViews | inDetail, help: "Jobs", run: switching(inJobs)},
		{name: "history", keys: []string{"2"}, in: inViews | inDetail, help: "History of the last 24 hours", run: switching(inHistory)},
		{name: "nodes", keys: []string{"3"}, in: inViews | inDetail, help: "Nodes", run: switching(inNodes)},
		{name: "queues", keys: []string{"4"}, in: inViews | inDetail, help: "Queues", run: switching(inQueues)},
		{name: "users", keys: []string{"5"}, in: inViews | inDetail, help: "Users", run: switching(inUsers)},
		{name: "refresh", keys: []string{"r"}, in: inViews | inDetail, help: "refresh now; log in again", footer: "refresh", run: (*app).refresh},
		{name: "help", keys: []string{"?"}, in: anywhere, help: "this help", footer: "help", run: (*app).toggleHelp},
		{name: "quit", keys: []string{"q"}, in: anywhere, help: "quit, sending any cancel first", footer: "quit", run: (*app).quit},
	}
}

// Key describes one binding, for the config file and the docs.
type Key struct {
	Name, Help string
	Keys       []string
}

// Keys lists the default bindings.
func Keys() []Key {
	var keys []Key
	for _, b := range defaultBindings() {
		keys = append(keys, Key{b.name, b.help, b.keys})
	}
	return keys
}

// rebound applies the config file's keys. One key for two actions is refused, since the wrong one could cancel a job.
func rebound(chosen map[string][]string) ([]binding, error) {
	bindings := defaultBindings()
	for i, b := range bindings {
		if keys, ok := chosen[b.name]; ok {
			bindings[i].keys = keys
		}
		for _, earlier := range bindings[:i] {
			at := slices.IndexFunc(bindings[i].keys, func(key string) bool { return slices.Contains(earlier.keys, key) })
			if at >= 0 && earlier.in&b.in != 0 {
				return nil, fmt.Errorf("the config file gives the key %q to both %s and %s; under [keys], give one of them another", bindings[i].keys[at], earlier.name, b.name)
			}
		}
	}
	return bindings, nil
}

// CheckKeys reports a conflict among the config file's keys.
func CheckKeys(chosen map[string][]string) error {
	_, err := rebound(chosen)
	return err
}

var keyLabels = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", "pgdown": "pgdn"}

func (b binding) label() string {
	labels := slices.Clone(b.keys)
	for i, key := range labels {
		if label, ok := keyLabels[key]; ok {
			labels[i] = label
		}
	}
	return model.Printable(strings.Join(labels, " "))
}

// keyFor is how an action's key is written in a hint.
func (a *app) keyFor(name string) string {
	b := a.bindings[slices.IndexFunc(a.bindings, func(b binding) bool { return b.name == name })]
	label, _, _ := strings.Cut(b.label(), " ")
	return label
}

func (a *app) press(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "ctrl+c":
		return tea.Quit
	case "ctrl+z":
		return a.suspend()
	}
	if len(a.dialogs) > 0 {
		return a.dialogs[0].handle(a, key)
	}
	if a.now().Sub(a.notice.since) > 2*time.Second {
		a.notice = notice{}
	}
	for _, b := range a.bindings {
		if b.in&a.where() == 0 || !slices.Contains(b.keys, key.String()) {
			continue
		}
		if objection := a.unsafeToAct(); b.mutates && objection != "" {
			return a.warn(objection)
		}
		return b.run(a)
	}
	return nil
}
