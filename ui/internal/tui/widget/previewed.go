package widget

import "hpcq/ui/internal/tui/part"

const (
	// A preview needs a line for its title, two for a sentence and one for what to do.
	minPreviewHeight = 4
	minLinesAbove    = 4
)

// ArrangePreviewed shares a room between a list of so many lines and, as the Why, a preview of the current one.
func ArrangePreviewed(f part.Frame, lines int) Layout {
	whole := Whole(f)
	edges := whole.Height - whole.Lines()
	// The room is counted as if there were a notice, so that the list does not jump when one comes.
	room := f.Room - f.Spare
	previewHeight := max(minPreviewHeight+edges-1, room/5)
	listHeight := min(max(lines, minLinesAbove)+edges, room-previewHeight)
	if listHeight < minLinesAbove+edges {
		return Layout{List: whole}
	}
	var layout Layout
	layout.List, layout.Why = whole.splitDown(listHeight)
	if !IsRoomy(f) {
		layout.shareEdges(whole)
	}
	return layout
}
