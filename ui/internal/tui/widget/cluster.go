package widget

import (
	"fmt"
	"slices"
	"strings"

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
	if len(body) > 0 && box.Lines()-len(body) > 1 {
		body = append(body, "")
	}
	room := box.Lines() - len(body)
	if meters, fit := nodeMeters(f.Theme, nodes, width, room); fit {
		body = append(body, meters...)
	} else if len(nodes) <= width*room {
		body = append(body, nodeCells(f.Theme, nodes, width, room)...)
	}
	title := Join(" · ", f.Theme.Title("Cluster"), nodesAge(f.State))
	return Pane{Box: box, Title: title, Note: NodeLegend(f.Theme, nodes), Body: body}
}

func nodesAge(s part.State) string {
	oldest := s.NodesListed()
	if oldest.IsZero() || s.Saved {
		return ""
	}
	return s.Theme.Faint("as of " + model.Moment(model.TimeOf(oldest), s.Now))
}

// A site can have dozens of queues, and the Queues view has them all.
const maxQueueLines = 12

func queueMeters(s part.State, width, height int) []string {
	queues := s.Poll.Queues
	if len(queues) == 0 || height < 3 {
		return nil
	}
	height = min(height, maxQueueLines)
	shown := queues
	if len(queues) >= height {
		shown = queues[:height-2]
	}
	table := listing.Table[listing.QueueUse]{Columns: s.Tables.QueueUseColumns(min(max(8, (width-60)/2), 32))}
	lines := table.Lines(shown, width, s.Theme)
	if more := len(queues) - len(shown); more > 0 {
		lines = append(lines, s.Theme.Faint(fmt.Sprintf("and %d more queues", more)))
	}
	return lines
}

const flowGap = 4

// nodeMeters flows the nodes down as few columns as it can, or else reports that they do not fit.
func nodeMeters(th theme.Theme, nodes []*model.Node, width, height int) (lines []string, fit bool) {
	const minWidth = 24 // of a name, a bar and its numbers
	if height < 2 || len(nodes) == 0 {
		return nil, false
	}
	count := (len(nodes) + height - 2) / (height - 1)
	each := (width+flowGap)/count - flowGap
	if each < minWidth {
		return nil, false
	}
	table := listing.Table[*model.Node]{Columns: listing.NodeUseColumns()}
	all := table.Lines(nodes, each, th)
	for column := range slices.Chunk(all[1:], (len(nodes)+count-1)/count) {
		column = slices.Concat(all[:1], column)
		lines = theme.Fill(lines, max(len(lines), len(column)))
		for i, line := range column {
			lines[i] += theme.Pad(line, each) + strings.Repeat(" ", flowGap)
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines, true
}

// nodeCells has a cell for each node, spaced if there is room.
func nodeCells(th theme.Theme, nodes []*model.Node, width, height int) []string {
	gap := pick.If(len(nodes) <= width/2*height, " ", "")
	perLine, signs := width/(1+len(gap)), NodeSigns(th)
	var lines []string
	for from := 0; from < len(nodes); from += perLine {
		var line strings.Builder
		for _, node := range nodes[from:min(len(nodes), from+perLine)] {
			line.WriteString(signs[listing.NodeLookOf(node)] + gap)
		}
		lines = append(lines, line.String())
	}
	return lines
}

// NodeSigns has the coloured glyph of each state.
func NodeSigns(th theme.Theme) [listing.NodeLooks]string {
	var signs [listing.NodeLooks]string
	for look := range listing.NodeLooks {
		signs[look] = th.Paint(look.Tone(), look.Glyph())
	}
	return signs
}

// NodeLegend counts the nodes in each state, after its sign.
func NodeLegend(th theme.Theme, nodes []*model.Node) string {
	var counts [listing.NodeLooks]int
	for _, node := range nodes {
		counts[listing.NodeLookOf(node)]++
	}
	signs := NodeSigns(th)
	var legend []string
	for _, look := range listing.LegendOrder {
		if counts[look] > 0 {
			legend = append(legend, fmt.Sprintf("%s %d %s", signs[look], counts[look], look))
		}
	}
	return strings.Join(legend, "  ")
}
