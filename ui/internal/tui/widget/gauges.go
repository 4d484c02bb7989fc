package widget

import (
	"fmt"
	"slices"
	"time"

	"charm.land/lipgloss/v2"

	"hpcq/internal/pick"
	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// WithGauges puts the clusters' use at the right of a line. It reports false if there is no room.
func WithGauges(s part.State, left string) (line string, fits bool) {
	right, fits := gauges(s, s.Width-lipgloss.Width(left)-3)
	if !fits {
		return left, false
	}
	return theme.Spread(left, right+" ", s.Width), true
}

// GaugesBeside is the note for a pane's title, where the header had no room for the clusters' use.
func GaugesBeside(f part.Frame, title string, box Box) string {
	if !f.NeedsGauges {
		return ""
	}
	note, _ := gauges(f.State, box.Width-lipgloss.Width(title)-edgeAround)
	return note
}

// Clusters that are polled together answer within this time of each other.
const sameRound = 5 * time.Second

// gauges gives up the bars before the numbers. They have their own age, unless they are as new as the header says.
func gauges(s part.State, room int) (text string, fits bool) {
	th, capacity := s.Theme, s.Poll.Capacity
	listed := s.NodesListed()
	isNewer := func(snapshot scheduler.Snapshot) bool { return snapshot.Polled.Sub(listed) > sameRound }
	isOlder := capacity.Open().CPUs > 0 && slices.ContainsFunc(s.Snapshots, isNewer)
	age := pick.If(isOlder, nodesAge(s), "")
	for _, barWidth := range []int{20, 8, 0} {
		text = Join("  ", age,
			gauge(th, "CPU", capacity.Used.CPUs, capacity.Open().CPUs, barWidth),
			gauge(th, "GPU", capacity.Used.GPUs, capacity.Open().GPUs, barWidth))
		if lipgloss.Width(text) <= room {
			return text, true
		}
	}
	return "", false
}

func gauge(th theme.Theme, name string, used, total, barWidth int) string {
	if total <= 0 {
		return ""
	}
	bar := theme.Bar(float64(used), float64(total), barWidth)
	return Join(" ", th.Faint(name), th.Meter(bar), fmt.Sprintf("%d/%d", used, total))
}
