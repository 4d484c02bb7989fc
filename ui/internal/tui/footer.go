package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
)

func (a *app) bottomLines() []string {
	if len(a.dialogs) > 0 {
		return a.dialogs[0].lines(a)
	}
	shown := a.notice
	if progress := a.progressText(); progress != "" {
		shown = notice{text: progress, tone: model.Pending}
	}
	wrapped := theme.Wrap(model.Printable(shown.text), a.width-2, "")
	var lines []string
	for _, line := range wrapped[:min(len(wrapped), 3)] {
		lines = append(lines, " "+a.Theme.Paint(shown.tone, line))
	}
	return append(lines, a.footer())
}

// readOnly reports whether no cluster allows actions.
func (a *app) readOnly() bool {
	clusters := a.clusters()
	return len(clusters) > 0 && !slices.ContainsFunc(clusters, func(c *scheduler.Cluster) bool { return c.ReadOnly == nil })
}

// footerActions lists what is worth a hint here, the most useful first.
func (a *app) footerActions() []string {
	switch where := a.where(); {
	case where == inPage:
		return []string{"back"}
	case where == inDetail && a.detail.tab == outputTab:
		return []string{"back", "next_tab", "stream", "filter", "pager"}
	case where == inDetail:
		return []string{"back", "next_tab", "cancel", "fix", "refresh"}
	case where == inJobs:
		return []string{"open", "cancel", "fix", "filter", "all_users"}
	case where == inHistory:
		return []string{"open", "filter", "all_users", "refresh"}
	case where == inNodes:
		return []string{"open", "map", "back"}
	}
	return []string{"open", "refresh", "back"}
}

func (a *app) footer() string {
	hint := func(name string) string {
		b := a.bindings[slices.IndexFunc(a.bindings, func(b binding) bool { return b.name == name })]
		switch {
		case len(b.keys) == 0 || b.mutates && a.readOnly() || name == "all_users" && a.Saved:
			return ""
		case name == "all_users" && a.Scope.All:
			b.footer = "mine"
		case name == "filter" && a.detail != nil:
			b.footer = "search"
		case name == "open" && a.view&inJobLists == 0:
			b.footer = "its jobs"
		case name == "map" && a.cluster.mapped:
			b.footer = "list"
		}
		return " " + a.Theme.Bold(a.keyFor(name)) + " " + a.Theme.Faint(b.footer) + "  "
	}
	line, last := "", hint("help")+hint("quit")
	for _, name := range a.footerActions() {
		if ansi.StringWidth(line+hint(name)+last) <= a.width+2 {
			line += hint(name)
		}
	}
	return strings.TrimRight(line+last, " ")
}
