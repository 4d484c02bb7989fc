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

// titleLine has the tabs, and whose jobs these are, from where and when. It shortens them until they fit.
func titleLine(s part.State, all []views.View, open views.Info) (line string, shown widget.Tabs) {
	full, brief := tabs(s, all, open)
	lead := func(shown widget.Tabs) string { return s.Theme.Title(brand) + strings.Join(shown.Labels, "") }
	who, where, age := whoText(s), whereText(s), ageText(s, open)
	who = withHidden(who, hiddenFrom(s, open))
	join := func(phrases ...string) string { return widget.Join(" · ", phrases...) + " " }
	// The names of the views matter more to a newcomer than their own name does.
	whoIfOthers := pick.If(s.PolledScope.All || s.Scope.User != "", who, "")
	for _, attempt := range []struct {
		tabs  widget.Tabs
		right string
	}{
		{full, join(who, where, age)},
		{full, join(whoIfOthers, where, age)},
		{brief, join(who, where, age)},
	} {
		if left := lead(attempt.tabs); lipgloss.Width(left+attempt.right) < s.Width {
			return theme.Spread(left, attempt.right, s.Width), attempt.tabs
		}
	}
	left := lead(brief)
	return theme.Spread(left, theme.Cut(join(who, age, where), s.Width-lipgloss.Width(left)-1), s.Width), brief
}

const brand = " hpcq "

// tabs names every view, or briefly only the open one.
func tabs(s part.State, all []views.View, open views.Info) (full, brief widget.Tabs) {
	full.X, brief.X = len(brand), len(brand)
	for i, view := range all {
		info := view.Info()
		key := s.Keys.Label(numberKey(i, info))
		named := " " + widget.Join(" ", s.Theme.Accent(key), s.Theme.Faint(info.Title)) + " "
		short := " " + s.Theme.Accent(key) + " "
		if info.Name == open.Name {
			named = s.Theme.Reversed(s.Theme.Title(" " + widget.Join(" ", key, info.Title) + " "))
			short = named
		}
		full.Labels = append(full.Labels, named)
		brief.Labels = append(brief.Labels, short)
	}
	return full, brief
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
		text += " (" + clusters[0].Scheduler.String() + ")"
	}
	if s.Scope.Queue != "" {
		text += ", queue " + s.Scope.Queue
	}
	return model.Printable(text)
}

func ageText(s part.State, open views.Info) string {
	fetched := oldestGoodPoll(s.Snapshots)
	if open.OwnJobs != nil {
		fetched = open.OwnJobs.Fetched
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
	notable := counts
	notable[model.Completed], notable[model.Cancelled] = 0, 0
	for _, shown := range []model.Counts{counts, notable} {
		if line := " " + strings.Join(s.Theme.Counts(shown), "  "); lipgloss.Width(line) <= s.Width {
			return line
		}
	}
	brief := ""
	for _, state := range model.States() {
		if counts[state] > 0 {
			brief += " " + s.Theme.Paint(state, fmt.Sprintf("%s %d", theme.Glyph(state), counts[state])) + " "
		}
	}
	return brief
}
