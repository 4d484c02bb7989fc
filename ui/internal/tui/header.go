package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
)

var viewNames = []struct {
	place
	action, title string
}{{inJobs, "jobs", "Jobs"}, {inHistory, "history", "History"}, {inNodes, "nodes", "Nodes"}, {inQueues, "queues", "Queues"}, {inUsers, "users", "Users"}}

func (a *app) titleLine() string {
	tabs := func(brief bool) string {
		line := " " + a.Theme.Bold("hpcq") + " "
		for _, view := range viewNames {
			switch label := a.keyFor(view.action); {
			case view.place == a.view:
				line += a.Theme.Reversed(" " + label + " " + view.title + " ")
			case brief:
				line += a.Theme.Faint(" " + label + " ")
			default:
				line += a.Theme.Faint(" " + label + " " + view.title + " ")
			}
		}
		return line
	}
	who, where, age := a.whoText(), a.whereText(), a.ageText()
	join := func(parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ") + " "
	}
	// The names of the views matter more to a newcomer than their own name does.
	others := pick.If(a.wantedScope().All || a.Scope.User != "", who, "")
	for _, attempt := range [][2]string{{tabs(false), join(who, where, age)}, {tabs(false), join(others, where, age)}, {tabs(true), join(who, where, age)}} {
		if ansi.StringWidth(attempt[0]+attempt[1]) < a.width {
			return spread(attempt[0], attempt[1], a.width)
		}
	}
	return spread(tabs(true), ansi.Truncate(join(who, age, where), a.width-ansi.StringWidth(tabs(true))-1, "…"), a.width)
}

func (a *app) whoText() string {
	switch scope, clusters := a.wantedScope(), a.clusters(); {
	case a.Saved || len(clusters) == 0:
		return ""
	case scope.User != "":
		return model.Printable(scope.User)
	case scope.All:
		return "everyone"
	default:
		return model.Printable(clusters[0].User)
	}
}

func (a *app) whereText() string {
	var hosts []string
	for _, s := range a.snapshots {
		if host, _, _ := strings.Cut(s.Name, "/"); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	text := model.Abridge(hosts, 2)
	switch clusters := a.clusters(); {
	case len(clusters) == 0:
	case clusters[0].Origin == scheduler.Simulated:
		text = "simulated"
	case clusters[0].Origin == scheduler.Saved:
		text = "saved: " + text
	case a.readOnly():
		text += ", read-only"
	case len(a.snapshots) == 1:
		text += " (" + clusters[0].Scheduler.String() + ")"
	}
	if a.Scope.Queue != "" {
		text += ", queue " + a.Scope.Queue
	}
	return model.Printable(text)
}

// ageText is the age of the oldest rows, leaving out those that a status line says are stale.
func (a *app) ageText() string {
	var oldest time.Time
	for _, s := range a.snapshots {
		if s.Err == nil && !s.Polled.IsZero() && (oldest.IsZero() || s.Polled.Before(oldest)) {
			oldest = s.Polled
		}
	}
	if a.view == inHistory {
		oldest = a.past.fetched
	}
	if oldest.IsZero() || a.Saved {
		return ""
	}
	return a.ago(oldest)
}

func (a *app) ago(t time.Time) string {
	if a.attended() {
		return model.Span(max(0, a.now().Sub(t))) + " ago"
	}
	return t.Format("15:04:05")
}

// counts gives up the states that are over before it gives up the words.
func (a *app) counts() string {
	counts := a.cluster.index.Counts
	if a.view == inHistory && a.history.index != nil {
		counts = a.history.index.Counts
	}
	brief := ""
	for _, state := range model.States() {
		if counts[state] > 0 {
			brief += " " + a.Theme.Paint(state, fmt.Sprintf("%s %d", theme.Glyph(state), counts[state])) + " "
		}
	}
	all := " " + strings.Join(a.Theme.Counts(counts), "  ")
	counts[model.Completed], counts[model.Cancelled] = 0, 0
	for _, line := range []string{all, " " + strings.Join(a.Theme.Counts(counts), "  ")} {
		if ansi.StringWidth(line) <= a.width {
			return line
		}
	}
	return brief
}

// withGauges puts the cluster's use at the right of a line. It reports false if there is no room.
func (a *app) withGauges(left string) (string, bool) {
	c := a.cluster.capacity
	for _, bar := range []int{8, 0} {
		right := ""
		for _, gauge := range []struct {
			name        string
			used, total int
		}{{"CPU", c.Used.CPUs, c.Total.CPUs}, {"GPU", c.Used.GPUs, c.Total.GPUs}} {
			if gauge.total > 0 {
				right += " " + a.Theme.Faint(strings.TrimSpace(gauge.name+" "+theme.Bar(float64(gauge.used), float64(gauge.total), bar))) + fmt.Sprintf(" %d/%d ", gauge.used, gauge.total)
			}
		}
		if ansi.StringWidth(left+right) < a.width {
			return spread(left, right, a.width), true
		}
	}
	return left, false
}
