package listing

import (
	"strconv"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// QueueUse is how full a queue's nodes are, as far as the list of nodes tells.
type QueueUse struct {
	Cluster, Name string
	Capacity

	cpusUntold, gpusUntold bool // some node does not say how many are in use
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
			uses[at] = uses[at].with(node)
		}
	}
	return uses
}

func (q QueueUse) with(node *model.Node) QueueUse {
	q.Add(node, q.Name)
	if node.State == model.NodeDown {
		return q
	}
	q.cpusUntold = q.cpusUntold || !node.CPUsUsed.Known()
	q.gpusUntold = q.gpusUntold || node.GPUs.Or(0) > 0 && !node.GPUsUsed.Known()
	return q
}

func (q QueueUse) cpuGauge() gauge { return sumGauge(q.Used.CPUs, q.Open().CPUs, q.cpusUntold) }

func (q QueueUse) gpuGauge() gauge { return sumGauge(q.Used.GPUs, q.Open().GPUs, q.gpusUntold) }

func sumGauge(used, total int, isUntold bool) gauge {
	if isUntold && total > 0 {
		return gauge{total: "?/" + countText(total)}
	}
	return gauge{used: strconv.Itoa(used), total: countText(total), share: float64(used) / float64(max(1, total))}
}

// QueueUseColumns have bars of a width.
func (tc TableContext) QueueUseColumns(width int) []Column[QueueUse] {
	return []Column[QueueUse]{
		{Title: "QUEUE", Min: 12, Text: func(q QueueUse) string { return q.Name }},
		ClusterColumn(tc, func(q QueueUse) string { return q.Cluster }),
		gaugeColumn("CPU IN USE", 0, width, QueueUse.cpuGauge),
		gaugeColumn("GPU IN USE", 1, width, QueueUse.gpuGauge),
		{
			Title: "NODES UP", Drop: 4, Right: true,
			Text: func(q QueueUse) string { return outOf(q.Nodes-q.NodesDown, q.Nodes) },
		},
		{Title: leftOutTitle, Drop: 5, Text: QueueUse.leftOutText},
	}
}

func hasMeter(n *model.Node) bool { return n.State.Usable() && !n.Asleep() && !n.Barred() }

// NodeUseColumns are few enough for several tables to stand side by side.
func NodeUseColumns() []Column[*model.Node] {
	// An empty bar would make a node that takes no jobs look free.
	meter := func(title string, drop int, read func(*model.Node) gauge) Column[*model.Node] {
		return gaugeColumn(title, drop, barWidth, func(n *model.Node) gauge {
			return pick.If(hasMeter(n), read(n), gauge{})
		})
	}
	cpus := meter("CPU", 0, cpuGauge)
	orState := func(text func(*model.Node) string) func(*model.Node) string {
		return func(n *model.Node) string { return pick.If(hasMeter(n), text(n), nodeStateText(n)) }
	}
	cpus.Text, cpus.Brief = orState(cpus.Text), orState(cpus.Brief)
	cpus.State = func(n *model.Node) model.State { return pick.If(hasMeter(n), model.Unknown, NodeLookOf(n).Tone()) }
	return []Column[*model.Node]{
		{Title: "NODE", Text: func(n *model.Node) string { return n.Name }},
		cpus,
		meter("MEMORY", dropBeforeBrief+1, memoryGauge),
		meter("GPU", dropBeforeBrief, gpuGauge),
	}
}
