package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/views"
	"hpcq/ui/internal/tui/widget"
)

// title is the top of the screen.
type title struct {
	line string
	tabs widget.Tabs
	// leftOver is the notice of maintenance, if the line has no room for it.
	leftOver maintenanceNotice
}

// titleOf has the tabs, any maintenance, and whose jobs these are, from where and when.
func titleOf(s part.State, all []views.View, open views.Info) title {
	notice := noticeOfMaintenance(s)
	if shown, fits := fitTitle(s, all, open, notice); fits {
		return shown
	}
	shown, _ := fitTitle(s, all, open, nil)
	shown.leftOver = notice
	return shown
}

// fitTitle gives up the names of the views, from the last. If that is not enough it cuts the rest, and reports false.
func fitTitle(s part.State, all []views.View, open views.Info, notice maintenanceNotice) (shown title, fits bool) {
	who, where, age := whoText(s), whereText(s), ageText(s, open)
	if hidden := hiddenFrom(s, open); s.SeesOnlyOwn(hidden) {
		who = "others hidden"
	} else {
		who = withHidden(who, hidden)
	}
	join := func(phrases ...string) string { return widget.Join(" · ", phrases...) + " " }
	// The names of the views matter more to a newcomer than their own name does.
	whoIfOthers := pick.If(s.PolledScope.All || s.Scope.User != "", who, "")
	var left string
	for named := len(all); named >= 0; named-- {
		shown.tabs = tabs(s, all, open, named)
		left = s.Theme.Title(brand) + strings.Join(shown.tabs.Labels, "")
		for _, right := range []string{join(who, where, age), join(whoIfOthers, where, age)} {
			const gap = "  "
			room := s.Width - lipgloss.Width(left+gap+right) - 1
			right = widget.Join(gap, notice.within(room), right)
			if lipgloss.Width(left+right) < s.Width {
				shown.line = theme.Spread(left, right, s.Width)
				return shown, true
			}
		}
	}
	room := s.Width - lipgloss.Width(left) - 1
	if lipgloss.Width(join(who, age, where)) > room {
		where = strings.Replace(where, schedulerText(s), "", 1)
	}
	shown.line = theme.Spread(left, theme.Cut(strings.TrimSpace(join(who, age, where)), room), s.Width)
	return shown, false
}

const brand = " hpcq "

// tabs names so many of the first views, and the open one. The rest have only their keys.
func tabs(s part.State, all []views.View, open views.Info, named int) widget.Tabs {
	shown := widget.Tabs{X: len(brand)}
	for i, view := range all {
		info := view.Info()
		key := s.Keys.Label(numberKey(i, info))
		label := " " + s.Theme.Accent(key) + " "
		switch {
		case info.Name == open.Name:
			label = s.Theme.Reversed(s.Theme.Title(" " + widget.Join(" ", key, info.Title) + " "))
		case i < named:
			label = " " + widget.Join(" ", s.Theme.Accent(key), s.Theme.Faint(info.Title)) + " "
		}
		shown.Labels = append(shown.Labels, label)
	}
	return shown
}

func whoText(s part.State) string {
	clusters := s.Clusters()
	switch {
	case s.Saved || len(clusters) == 0:
		return ""
	case s.PolledScope.User != "":
		return model.Printable(s.PolledScope.User)
	case s.PolledScope.All:
		return "everyone"
	}
	return model.Printable(clusters[0].User)
}

// withHidden qualifies a total, or the name of whose it is.
func withHidden(text string, hidden []scheduler.Hidden) string {
	if len(hidden) == 0 {
		return text
	}
	return text + " (" + hidden[0].Brief() + ")"
}

func whereText(s part.State) string {
	var hosts []string
	for _, snapshot := range s.Snapshots {
		if host, _, _ := strings.Cut(snapshot.Name, "/"); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	text := model.Abridge(hosts, 2)
	switch clusters := s.Clusters(); {
	case len(clusters) == 0:
	case clusters[0].Origin == scheduler.Simulated:
		text = "simulated"
	case clusters[0].Origin == scheduler.Saved:
		text = "saved: " + text
	case s.ReadOnly():
		text += ", read-only"
	case len(s.Snapshots) == 1:
		text += schedulerText(s)
	}
	if s.Scope.Queue != "" {
		text += ", queue " + s.Scope.Queue
	}
	return model.Printable(text)
}

// schedulerText follows the name of a lone cluster, and is the first thing to go from a title that is too long.
func schedulerText(s part.State) string {
	clusters := s.Clusters()
	if len(clusters) == 0 {
		return ""
	}
	return " (" + clusters[0].Scheduler.String() + ")"
}

func ageText(s part.State, open views.Info) string {
	fetched := oldestGoodPoll(s.Snapshots)
	if open.OwnJobs != nil {
		fetched = open.OwnJobs.Fetched
	}
	if listed := s.NodesListed(); open.NeedsNodes && !listed.IsZero() && listed.Before(fetched) {
		fetched = listed
	}
	if fetched.IsZero() || s.Saved {
		return ""
	}
	return ago(s, fetched)
}

// oldestGoodPoll leaves out the clusters that a status line says are stale.
func oldestGoodPoll(snapshots []scheduler.Snapshot) time.Time {
	var oldest time.Time
	for _, snapshot := range snapshots {
		good := snapshot.Err == nil && !snapshot.Polled.IsZero()
		if good && (oldest.IsZero() || snapshot.Polled.Before(oldest)) {
			oldest = snapshot.Polled
		}
	}
	return oldest
}

// countsLine gives up the states that are over before it gives up the words.
func countsLine(s part.State, open views.Info) string {
	counts := s.Poll.Index.Counts
	if open.OwnJobs != nil && open.OwnJobs.Index != nil {
		counts = open.OwnJobs.Index.Counts
	}
	lead := pick.If(open.ShowsRemembered && part.IsArriving(s.Snapshots), " so far:", "")
	notable := counts
	notable[model.Completed], notable[model.Cancelled] = 0, 0
	for _, shown := range []model.Counts{counts, notable} {
		if line := lead + " " + strings.Join(s.Theme.Counts(shown), "  "); lipgloss.Width(line) <= s.Width {
			return line
		}
	}
	brief := lead
	for _, state := range model.States() {
		if counts[state] > 0 {
			brief += " " + s.Theme.Paint(state, fmt.Sprintf("%s %d", theme.Glyph(state), counts[state])) + " "
		}
	}
	return brief
}
