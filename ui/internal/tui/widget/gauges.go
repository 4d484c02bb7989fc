package widget

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// WithGauges puts the clusters' use at the right of a line. It reports false if there is no room.
func WithGauges(c part.Canvas, capacity listing.Capacity, left string) (line string, fits bool) {
	for _, barWidth := range []int{8, 0} {
		right := gauge(c.Theme, "CPU", capacity.Used.CPUs, capacity.Total.CPUs, barWidth) +
			gauge(c.Theme, "GPU", capacity.Used.GPUs, capacity.Total.GPUs, barWidth)
		if lipgloss.Width(left+right) < c.Width {
			return theme.Spread(left, right, c.Width), true
		}
	}
	return left, false
}

func gauge(th theme.Theme, name string, used, total, barWidth int) string {
	if total <= 0 {
		return ""
	}
	bar := strings.TrimSpace(name + " " + theme.Bar(float64(used), float64(total), barWidth))
	return fmt.Sprintf(" %s %d/%d ", th.Faint(bar), used, total)
}
