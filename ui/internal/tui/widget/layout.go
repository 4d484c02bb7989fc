package widget

import (
	"hpcq/internal/pick"
	"hpcq/ui/internal/tui/part"
)

// LogSize is how much of the screen the log of the current job takes.
type LogSize uint8

// The sizes of the log.
const (
	LogNormal LogSize = iota
	LogEnlarged
	LogHidden // also for a job that has no log to show
)

// Needs is what a list of jobs has to show.
type Needs struct {
	Rows    int // of its table
	Remarks int // lines above its table
	Log     LogSize
	Cluster bool // there are nodes, to fill what room is left
}

// Layout is where the panes of a list go. They tile its room, and any but the List may be the zero Box.
type Layout struct{ List, Why, Log, Cluster Box }

const (
	besideWidth    = 210 // from here, the other panes stand beside the table
	pairWidth      = 72  // from here, the explanation and the log can share their lines
	roomyPairWidth = 120 // from here, they do so even if there is room to stack them
	roomyHeight    = 28  // from here, each pane has a frame of its own, and stays while a dialog is open

	minRowsForPreview = 8
	minListRows       = 3
	maxPreviewHeight  = 14 // while rows are left out for it
	whyHeight         = 12 // where another pane is below it
	minStackedHeight  = 14
	minClusterHeight  = 8
)

// IsRoomy reports whether there are lines enough for each pane to have a frame of its own.
func IsRoomy(f part.Frame) bool { return f.Room >= roomyHeight }

// Arrange shares a part's room. Whether the current job has a log moves neither the List nor the Cluster.
func Arrange(f part.Frame, needs Needs) Layout {
	whole := Whole(f)
	roomy := IsRoomy(f)
	// The rows are counted as if there were a notice, so that the table does not jump when one comes.
	rowRoom := f.Room - f.Spare - needs.Remarks - 2
	minRows := minRowsForPreview
	if needs.Log == LogEnlarged {
		minRows = 2 * minListRows
	}
	if rowRoom < minRows || f.DialogOpen && !roomy {
		whole.openBelow = needs.Rows >= rowRoom // a job matters more than the edge
		return Layout{List: whole}
	}
	listHeight := func(rows int) int {
		rows = max(min(rows, needs.Rows), minListRows)
		if roomy && whole.Framed {
			rows++ // for its own bottom edge
		}
		return rows + needs.Remarks + 2
	}

	var layout Layout
	switch {
	case needs.Log == LogEnlarged:
		layout.List, layout.Log = whole.splitDown(listHeight(rowRoom / 5))
	case f.Width >= besideWidth && roomy:
		layout = arrangeBeside(whole, listHeight(rowRoom), needs)
	default:
		list, rest := whole.splitDown(listHeight(rowRoom - min(max(rowRoom/3, 3), maxPreviewHeight)))
		layout = arrangeBelow(rest, needs)
		layout.List = list
	}
	if !roomy {
		layout.shareEdges(whole)
	}
	return layout
}

// ArrangeTable shares the room of a view that is one table. The cluster has what the rows leave.
func ArrangeTable(f part.Frame, rows int) Layout {
	layout := Layout{List: Whole(f)}
	height := max(rows, minListRows) + 3
	switch {
	case len(f.Poll.Nodes) == 0 || !f.Framed():
	case f.Room-f.Spare-height >= minClusterHeight:
		layout.List, layout.Cluster = layout.List.splitDown(height)
	case f.Width >= besideWidth:
		layout.List, layout.Cluster = layout.List.splitAcross(f.Width * 2 / 3)
	}
	return layout
}

// arrangeBeside has the table and the cluster at the left, and the explanation and the log at the right.
func arrangeBeside(whole Box, listHeight int, needs Needs) Layout {
	var layout Layout
	layout.List, layout.Why = whole.splitAcross(whole.Width * 2 / 3)
	topHeight := max(listHeight, whole.Height/3)
	if needs.Cluster && whole.Height-topHeight >= minClusterHeight {
		layout.List, layout.Cluster = layout.List.splitDown(topHeight)
	}
	if needs.Log != LogHidden {
		layout.Why, layout.Log = layout.Why.splitDown(min(topHeight, whole.Height/2))
	}
	return layout
}

// arrangeBelow shares what the table leaves under it.
func arrangeBelow(rest Box, needs Needs) Layout {
	var layout Layout
	pairsUp := rest.Width >= roomyPairWidth || rest.Width >= pairWidth && rest.Height < minStackedHeight
	forJob := max(pick.If(pairsUp, whyHeight, 2*whyHeight), rest.Height/2)
	if needs.Cluster && rest.Height-forJob >= minClusterHeight {
		rest, layout.Cluster = rest.splitDown(forJob)
	}
	layout.Why = rest
	switch {
	case needs.Log == LogHidden:
	case pairsUp:
		layout.Why, layout.Log = rest.splitAcross(rest.Width / 2)
	case rest.Height >= minStackedHeight || !rest.Framed && rest.Height >= minRowsForPreview:
		layout.Why, layout.Log = rest.splitDown(min(rest.Height/2, whyHeight))
	}
	return layout
}

// shareEdges saves a line wherever one pane is above another.
func (l *Layout) shareEdges(whole Box) {
	for _, box := range []*Box{&l.List, &l.Why, &l.Log, &l.Cluster} {
		if box.Height > 0 {
			box.openBelow = box.Y+box.Height < whole.Height
			box.joinsLeft = box.Y > 0 && box.X == 0
			box.joinsRight = box.Y > 0 && box.X+box.Width == whole.Width
		}
	}
}

func (b Box) splitDown(height int) (upper, lower Box) {
	upper, lower = b, b
	upper.Height = height
	lower.Y += height
	lower.Height -= height
	return upper, lower
}

func (b Box) splitAcross(width int) (left, right Box) {
	left, right = b, b
	left.Width = width
	right.X += width
	right.Width -= width
	return left, right
}
