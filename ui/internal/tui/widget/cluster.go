package widget

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// ClusterPane shows how full each queue is and then each node, in as much detail as fits. It asks nothing.
func ClusterPane(f part.Frame, box Box) Pane {
	width, nodes := box.TextWidth(), f.Poll.NodesInOrder
	body := queueMeters(f.State, width, box.Lines())
	if len(body) > 0 {
		body = append(body, "")
	}
	room := box.Lines() - len(body)
	if meters, fit := nodeMeters(f.Theme, nodes, width, room); fit {
		body = append(body, meters...)
	} else if len(nodes) <= width*room {
		body = append(body, nodeCells(f.Theme, nodes, width, room)...)
	}
	return Pane{Box: box, Title: f.Theme.Title("Cluster"), Note: NodeLegend(f.Theme, nodes), Body: body}
}

func queueMeters(s part.State, width, height int) []string {
	queues := s.Poll.Queues
	if len(queues) == 0 || height < 3 {
		return nil
	}
	shown := queues
	if len(queues) >= height {
		shown = queues[:height-2]
	}
	table := listing.Table[listing.QueueUse]{Columns: s.Tables.QueueUseColumns(min(max(8, (width-56)/2), 32))}
	lines := table.Lines(shown, width, s.Theme)
	if more := len(queues) - len(shown); more > 0 {
		lines = append(lines, s.Theme.Faint(fmt.Sprintf("and %d more", more)))
	}
	return lines
}

const (
	minNodeBar, maxNodeBar = 5, 24
	nodeGap                = "   "
)

// nodeMeters flows every node down columns, with a bar of its CPUs, or else reports that they do not fit.
func nodeMeters(th theme.Theme, nodes []*model.Node, width, height int) (lines []string, fit bool) {
	if height <= 0 || len(nodes) == 0 || len(nodes) > height*width/minNodeBar {
		return nil, false
	}
	nameWidth := 0
	for _, node := range nodes {
		nameWidth = max(nameWidth, ansi.StringWidth(model.Printable(node.Name)))
	}
	beforeBar := nameWidth + len(" x ")
	needed := (len(nodes) + height - 1) / height
	columns := max(needed, (width+len(nodeGap))/(beforeBar+maxNodeBar+len(nodeGap)))
	barWidth := (width+len(nodeGap))/columns - beforeBar - len(nodeGap)
	if barWidth < minNodeBar {
		return nil, false
	}
	lines = make([]string, (len(nodes)+columns-1)/columns)
	signs := NodeSigns(th)
	for i, node := range nodes {
		name := theme.Pad(model.Printable(node.Name), nameWidth)
		gap := pick.If(i < len(lines), "", nodeGap)
		lines[i%len(lines)] += gap + name + " " + nodeMeter(th, node, signs[node.State], barWidth+2)
	}
	return lines, true
}

// nodeMeter has the state in place of the bar for a node that takes no jobs, or whose use is unknown.
func nodeMeter(th theme.Theme, node *model.Node, sign string, width int) string {
	tone := listing.NodeTone(node.State)
	if !node.State.Usable() || !node.CPUsUsed.Known() || !node.CPUs.Known() {
		return theme.Pad(sign+" "+th.Paint(tone, node.State.String()), width)
	}
	return th.Meter(theme.Bar(float64(node.CPUsUsed.Or(0)), float64(node.CPUs.Or(0)), width))
}

// nodeCells has a cell for each node, spaced if there is room.
func nodeCells(th theme.Theme, nodes []*model.Node, width, height int) []string {
	gap := pick.If(len(nodes) <= width/2*height, " ", "")
	perLine, signs := width/(1+len(gap)), NodeSigns(th)
	var lines []string
	for from := 0; from < len(nodes); from += perLine {
		var line strings.Builder
		for _, node := range nodes[from:min(len(nodes), from+perLine)] {
			line.WriteString(signs[node.State] + gap)
		}
		lines = append(lines, line.String())
	}
	return lines
}

const nodeStateCount = model.NodeDown + 1

// NodeSigns has the coloured glyph of each state.
func NodeSigns(th theme.Theme) [nodeStateCount]string {
	var signs [nodeStateCount]string
	for state := range nodeStateCount {
		signs[state] = th.Paint(listing.NodeTone(state), listing.NodeGlyph(state))
	}
	return signs
}

// NodeLegend counts the nodes in each state, after its sign.
func NodeLegend(th theme.Theme, nodes []*model.Node) string {
	var counts [nodeStateCount]int
	for _, node := range nodes {
		counts[node.State]++
	}
	signs := NodeSigns(th)
	var legend []string
	for state := range nodeStateCount {
		if counts[state] > 0 {
			legend = append(legend, fmt.Sprintf("%s %d %s", signs[state], counts[state], state))
		}
	}
	return strings.Join(legend, "  ")
}
