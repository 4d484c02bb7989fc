package listing

import (
	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// QueueUse is how full a queue's nodes are, as far as the list of nodes tells.
type QueueUse struct {
	Cluster, Name string
	Capacity      // of the nodes that are not down
	Down          int
}

// QueueUses adds nodes up by queue, in the order in which they name them. A node counts in each of its queues.
func QueueUses(nodes []model.Node) []QueueUse {
	type key struct{ cluster, queue string }
	var uses []QueueUse
	places := map[key]int{}
	for i := range nodes {
		node := &nodes[i]
		for _, queue := range node.Queues {
			at, isListed := places[key{node.Cluster, queue}]
			if !isListed {
				at = len(uses)
				places[key{node.Cluster, queue}] = at
				uses = append(uses, QueueUse{Cluster: node.Cluster, Name: queue})
			}
			if node.State == model.NodeDown {
				uses[at].Down++
			} else {
				uses[at].Add(node, queue)
			}
		}
	}
	return uses
}

// QueueUseColumns have bars of a width.
func (tc TableContext) QueueUseColumns(width int) []Column[QueueUse] {
	meter := func(title string, drop int, read func(model.Resources) int) Column[QueueUse] {
		return gaugeColumn(title, drop, width, func(q QueueUse) gauge {
			used, total := model.Some(read(q.Used)), model.Some(read(q.Total))
			return gauge{used: used.String(), total: positiveText(total), share: shareOf(used, total)}
		})
	}
	return []Column[QueueUse]{
		{Title: "QUEUE", Min: 12, Text: func(q QueueUse) string { return q.Name }},
		ClusterColumn(tc, func(q QueueUse) string { return q.Cluster }),
		meter("CPU IN USE", 0, func(r model.Resources) int { return r.CPUs }),
		meter("GPU IN USE", 1, func(r model.Resources) int { return r.GPUs }),
		{
			Title: "NODES UP", Drop: 4, Right: true,
			Text: func(q QueueUse) string { return outOf(q.Nodes-q.NodesDown, q.Nodes+q.Down) },
		},
	}
}

// NodeUseColumns are few enough for several tables to stand side by side.
func NodeUseColumns() []Column[*model.Node] {
	// An empty bar would make a node that takes no jobs look free.
	meter := func(title string, drop int, read func(*model.Node) gauge) Column[*model.Node] {
		return gaugeColumn(title, drop, barWidth, func(n *model.Node) gauge {
			return pick.If(n.State.Usable(), read(n), gauge{})
		})
	}
	cpus := meter("CPU", 0, cpuGauge)
	orState := func(text func(*model.Node) string) func(*model.Node) string {
		return func(n *model.Node) string { return pick.If(n.State.Usable(), text(n), nodeStateText(n)) }
	}
	cpus.Text, cpus.Brief = orState(cpus.Text), orState(cpus.Brief)
	cpus.State = func(n *model.Node) model.State { return pick.If(n.State.Usable(), model.Unknown, NodeTone(n.State)) }
	return []Column[*model.Node]{
		{Title: "NODE", Text: func(n *model.Node) string { return n.Name }},
		cpus,
		meter("MEMORY", dropBeforeBrief+1, memoryGauge),
		meter("GPU", dropBeforeBrief, gpuGauge),
	}
}
