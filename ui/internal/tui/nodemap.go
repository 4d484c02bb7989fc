package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

func (a *app) toggleMap() tea.Cmd {
	v := &a.cluster
	before := v.shownNodes()
	if v.mapped = !v.mapped || a.view != inNodes; v.nodeCursor.at < len(before) {
		v.nodeCursor.at = slices.Index(v.shownNodes(), before[v.nodeCursor.at])
	}
	return a.switchTo(inNodes)
}

// shownNodes keeps the scheduler's order on the map, so that a rack that is down shows as a streak.
func (v *clusterViews) shownNodes() []*model.Node {
	if v.mapped {
		return v.nodesInOrder
	}
	return v.nodes
}

func (a *app) nodeMap(height int) []string {
	v := &a.cluster
	nodes, cell := v.shownNodes(), 1
	if 2*len(nodes) < (a.width-2)*(height-4)/2 {
		cell = 2
	}
	v.mapWidth = (a.width - 2) / cell
	v.nodeCursor.move(0, len(nodes))
	rows := cursor{at: v.nodeCursor.at / v.mapWidth, top: v.nodeCursor.top}
	from, to := rows.window((len(nodes)+v.mapWidth-1)/v.mapWidth, height-4)
	v.nodeCursor.top = rows.top
	var counts [model.NodeDown + 1]int
	var cells [model.NodeDown + 1]string
	for _, node := range nodes {
		counts[node.State]++
	}
	legend := ""
	for state := range model.NodeDown + 1 {
		if cells[state] = a.Theme.Paint(listing.NodeTone(state), listing.NodeGlyph(state)); counts[state] > 0 {
			legend += fmt.Sprintf(" %s %d %s ", cells[state], counts[state], state)
		}
	}
	lines := []string{legend, ""}
	for row := from; row < to; row++ {
		var line strings.Builder
		for i := row * v.mapWidth; i < min(len(nodes), (row+1)*v.mapWidth); i++ {
			text := cells[nodes[i].State]
			if i == v.nodeCursor.at {
				text = a.Theme.Reversed(a.Theme.Bold("@"))
			}
			line.WriteString(text + strings.Repeat(" ", cell-1))
		}
		lines = append(lines, " "+line.String())
	}
	table := listing.Table[*model.Node]{Columns: a.setting.NodeColumns()}
	for _, line := range table.Lines(nodes[v.nodeCursor.at:v.nodeCursor.at+1], a.width-2, a.Theme) {
		lines = append(fill(lines, max(len(lines), height-2)), " "+line)
	}
	return lines
}
