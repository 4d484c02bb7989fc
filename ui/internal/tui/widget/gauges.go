package widget

import (
	"fmt"

	"charm.land/lipgloss/v2"

	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// WithGauges puts the clusters' use at the right of a line. It reports false if there is no room.
func WithGauges(c part.Canvas, capacity listing.Capacity, left string) (line string, fits bool) {
	right, fits := gauges(c.Theme, capacity, c.Width-lipgloss.Width(left)-3)
	if !fits {
		return left, false
	}
	return theme.Spread(left, right+" ", c.Width), true
}

// GaugesBeside is the note for a pane's title, where the header had no room for the clusters' use.
func GaugesBeside(f part.Frame, title string, box Box) string {
	if !f.NeedsGauges {
		return ""
	}
	note, _ := gauges(f.Theme, f.Poll.Capacity, box.Width-lipgloss.Width(title)-edgeAround)
	return note
}

// gauges gives up the bars before the numbers.
func gauges(th theme.Theme, capacity listing.Capacity, room int) (text string, fits bool) {
	for _, barWidth := range []int{20, 8, 0} {
		text = Join("  ",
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
