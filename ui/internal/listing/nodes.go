package listing

import (
	"fmt"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// NodeColumns are the columns of nodes.
func (tc TableContext) NodeColumns() []Column[*model.Node] {
	return []Column[*model.Node]{
		{Title: "NODE", Text: func(n *model.Node) string { return n.Name }},
		ClusterColumn(tc, func(n *model.Node) string { return n.Cluster }),
		{
			Title: "STATE",
			Text:  nodeStateText,
			State: func(n *model.Node) model.State { return NodeLookOf(n).Tone() },
		},
		{Title: "QUEUES", Drop: 6, Min: 10, Text: func(n *model.Node) string { return strings.Join(n.Queues, ",") }},
		gaugeColumn("CPU", 0, barWidth, cpuGauge),
		gpuColumn(),
		gaugeColumn("MEMORY", 2, barWidth, memoryGauge),
		{Title: "LOAD", Drop: 5, Right: true, Text: loadText},
		{
			Title: "FEATURES", Drop: 7, Min: 10,
			Text: func(n *model.Node) string { return strings.Join(n.Features, ",") },
		},
		{Title: "REASON", Min: 16, Text: tc.NodeReason},
	}
}

// gauge is how much of a resource is in use. A text is empty where the amount is unknown.
type gauge struct {
	used, total string
	share       float64
}

func cpuGauge(n *model.Node) gauge {
	return gauge{used: n.CPUsUsed.String(), total: n.CPUs.String(), share: shareOf(n.CPUsUsed, n.CPUs)}
}

func gpuGauge(n *model.Node) gauge {
	total := joinKnown(positiveText(n.GPUs), " ", pick.If(len(n.GPUGroups) > 1, "", n.GPUType))
	return gauge{used: n.GPUsUsed.String(), total: total, share: shareOf(n.GPUsUsed, n.GPUs)}
}

func memoryGauge(n *model.Node) gauge {
	return gauge{used: bytesText(n.MemoryUsed), total: bytesText(n.Memory), share: shareOf(n.MemoryUsed, n.Memory)}
}

func shareOf[T int | model.Bytes](used, total model.Opt[T]) float64 {
	return float64(used.Or(0)) / float64(max(1, total.Or(0)))
}

func (g gauge) known() bool { return g.used != "" && g.total != "" }

func (g gauge) brief() string {
	if !g.known() {
		return g.total
	}
	return g.used + "/" + g.total
}

func (g gauge) withBar(width int) string {
	if !g.known() {
		return g.total
	}
	return theme.Bar(g.share, 1, width) + " " + g.used + "/" + g.total
}

func gaugeColumn[T any](title string, drop, width int, read func(T) gauge) Column[T] {
	return Column[T]{
		Title: title,
		Drop:  drop,
		Text:  func(row T) string { return read(row).withBar(width) },
		Brief: func(row T) string { return read(row).brief() },
		Style: theme.Theme.Meter,
	}
}

func loadText(node *model.Node) string {
	percent, known := node.LoadPercent.Get()
	if !known {
		return ""
	}
	return fmt.Sprintf("%.1f", float64(percent)/100)
}

// NodeReason is why a node is out of service, who said so and how long ago, and any reservation that has it.
func (tc TableContext) NodeReason(node *model.Node) string {
	return joinKnown(tc.outageReason(node), "; ", reservedReason(node))
}

func (tc TableContext) outageReason(node *model.Node) string {
	age := tc.AsOf[node.Cluster].Since(node.Since)
	origin := joinKnown(node.ReasonBy, ", ", spanText(age))
	switch {
	case node.Reason == "" && node.Power == model.PowerDownIsDue:
		return node.Power.String()
	case node.Reason == "" || origin == "":
		return node.Reason
	}
	return node.Reason + " (" + origin + ")"
}

// SortNodes puts those that are out of service first.
func SortNodes(nodes []model.Node) []*model.Node {
	var outOfService, working []*model.Node
	for i := range nodes {
		if nodes[i].State.Usable() || nodes[i].Resting() {
			working = append(working, &nodes[i])
		} else {
			outOfService = append(outOfService, &nodes[i])
		}
	}
	return append(outOfService, working...)
}
