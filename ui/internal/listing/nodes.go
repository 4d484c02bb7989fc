package listing

import (
	"fmt"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// NodeTone is the job state whose colour a node's state borrows.
func NodeTone(state model.NodeState) model.State {
	return map[model.NodeState]model.State{
		model.NodeIdle: model.Completed, model.NodeMixed: model.Suspended, model.NodeFull: model.Running, model.NodeDraining: model.Pending, model.NodeDown: model.Errored,
	}[state]
}

// NodeGlyph is a node's cell on the map.
func NodeGlyph(state model.NodeState) string {
	return [...]string{"?", "·", "▄", "█", "▲", "✗"}[state]
}

func gauge(title string, drop int, read func(*model.Node) (used, total string, share float64)) Column[*model.Node] {
	text := func(bar bool) func(*model.Node) string {
		return func(node *model.Node) string {
			used, total, share := read(node)
			switch {
			case total == "" || used == "":
				return total
			case bar:
				return theme.Bar(share, 1, 8) + " " + used + "/" + total
			}
			return used + "/" + total
		}
	}
	return Column[*model.Node]{Title: title, Drop: drop, Text: text(true), Brief: text(false)}
}

// NodeColumns are the columns of nodes.
func (s TableContext) NodeColumns() []Column[*model.Node] {
	return []Column[*model.Node]{
		{Title: "NODE", Text: func(n *model.Node) string { return n.Name }},
		ClusterColumn(s, func(n *model.Node) string { return n.Cluster }),
		{Title: "STATE", Text: func(n *model.Node) string { return NodeGlyph(n.State) + " " + n.State.String() }, State: func(n *model.Node) model.State { return NodeTone(n.State) }},
		{Title: "QUEUES", Drop: 6, Min: 10, Text: func(n *model.Node) string { return strings.Join(n.Queues, ",") }},
		gauge("CPU", 0, func(n *model.Node) (string, string, float64) {
			return n.CPUsUsed.String(), n.CPUs.String(), float64(n.CPUsUsed.Or(0)) / float64(max(1, n.CPUs.Or(0)))
		}),
		gauge("GPU", 1, func(n *model.Node) (string, string, float64) {
			return n.GPUsUsed.String(), strings.TrimSpace(positive(n.GPUs) + " " + n.GPUType), float64(n.GPUsUsed.Or(0)) / float64(max(1, n.GPUs.Or(0)))
		}),
		gauge("MEMORY", 2, func(n *model.Node) (string, string, float64) {
			return bytesText(n.MemoryUsed), bytesText(n.Memory), float64(n.MemoryUsed.Or(0)) / float64(max(1, n.Memory.Or(0)))
		}),
		{Title: "LOAD", Drop: 5, Right: true, Text: func(n *model.Node) string {
			if load, ok := n.LoadPercent.Get(); ok {
				return fmt.Sprintf("%.1f", float64(load)/100)
			}
			return ""
		}},
		{Title: "REASON", Min: 16, Text: s.NodeReason},
	}
}

// NodeReason is why a node is out of service, and for how long it has been.
func (s TableContext) NodeReason(node *model.Node) string {
	if age, ok := s.AsOf[node.Cluster].Since(node.Since).Get(); ok && node.Reason != "" {
		return node.Reason + " (" + model.Span(age) + ")"
	}
	return node.Reason
}

// SortNodes puts those that are out of service first.
func SortNodes(nodes []model.Node) []*model.Node {
	var out, working []*model.Node
	for i := range nodes {
		if nodes[i].State.Usable() {
			working = append(working, &nodes[i])
		} else {
			out = append(out, &nodes[i])
		}
	}
	return append(out, working...)
}
