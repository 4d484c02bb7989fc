package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// listedNode is a node, with the last block that told its state.
type listedNode struct {
	model.Node
	at       int
	where    string
	isJoined bool
	// These are the lists of the blocks above. To join them at each block would take quadratic time.
	upperQueues    []string
	upperInstances [][]model.Instance
}

// withAllQueues has the queues of every block, and each instance as the last to list it does.
func (n *listedNode) withAllQueues() model.Node {
	node := n.Node
	if !n.isJoined {
		return node
	}
	node.Queues = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.upperQueues, n.Queues))))
	instances := slices.Concat(n.upperInstances, [][]model.Instance{n.Instances})
	slices.Reverse(instances)
	node.Instances = union(instances, func(in model.Instance) string { return in.Queue })
	return node
}

func (s *site) mergeNodes(blocks []Block) []*listedNode {
	type hostID struct{ cluster, host string }
	var all []*listedNode
	byHost := map[hostID][]*listedNode{}
	for at, block := range blocks {
		for _, node := range block.Listing.Nodes {
			seen := &listedNode{Node: node, at: at, where: block.Where}
			host, _, _ := strings.Cut(node.Name, ".")
			id := hostID{node.Cluster, host}
			if text.Digits(host) { // an address
				id.host = node.Name
			}
			if known := onlyNodeLike(seen, recent(byHost[id])); known != nil {
				s.joinNodes(known, seen)
				continue
			}
			byHost[id] = append(byHost[id], seen)
			all = append(all, seen)
		}
	}
	return all
}

// onlyNodeLike picks among the nodes of one host name. A command may cut the domain, or leave it out.
func onlyNodeLike(seen *listedNode, known []*listedNode) *listedNode {
	var like []*listedNode
	for _, node := range known {
		if node.Name == seen.Name {
			return node
		}
		if node.at != seen.at && !differ(node.Name, seen.Name) {
			like = append(like, node)
		}
	}
	if len(like) != 1 {
		return nil
	}
	return like[0]
}

// joinNodes goes by the block further down, since a node's listing has no time.
func (s *site) joinNodes(known, seen *listedNode) {
	upper := known.Node
	node := seen.Node
	node.Name = whole(node.Name, upper.Name)
	known.upperQueues = append(known.upperQueues, upper.Queues...)
	if len(node.Instances) == 0 {
		node.Instances = upper.Instances
	} else if len(upper.Instances) > 0 {
		known.upperInstances = append(known.upperInstances, upper.Instances)
	}
	fillSize(&node, &upper)
	switch {
	case node.State == model.NodeUnknown || isBareHost(&seen.Node, &upper):
		node.State, node.RawState = upper.State, upper.RawState
		node.SaysReserved, node.SaysOccupied, node.Completing = upper.SaysReserved, upper.SaysOccupied, upper.Completing
		fillCondition(&node, &upper)
	case upper.State == model.NodeUnknown || isBareHost(&upper, &seen.Node) || upper.State == node.State:
		fillCondition(&node, &upper)
	case upper.State.Usable() != node.State.Usable():
		const format = "node %s is %s in %s, and %s in %s; hpcq goes by the last"
		difference := fmt.Sprintf(format, node.Name, upper.State, known.where, node.State, seen.where)
		s.Differences = append(s.Differences, difference)
		s.NodesDiffer = true
	}
	known.Node, known.at, known.where = node, seen.at, seen.where
	known.isJoined = true
}

// isBareHost reports whether a listing knows nothing of the queues on a node, where another does.
func isBareHost(node, other *model.Node) bool {
	return len(node.Instances) == 0 && len(other.Instances) > 0 && node.State.Usable()
}

func fillSize(node, from *model.Node) {
	// The slots of qstat -f only stand in for the CPUs that qhost counts.
	if len(node.Instances) > 0 && len(from.Instances) == 0 {
		node.CPUs = cmp.Or(from.CPUs, node.CPUs)
	}
	node.CPUs = cmp.Or(node.CPUs, from.CPUs)
	node.Memory = cmp.Or(node.Memory, from.Memory)
	node.Shards = cmp.Or(node.Shards, from.Shards)
	if !node.GPUs.Known() {
		node.GPUs, node.GPUType, node.GPUGroups = from.GPUs, from.GPUType, from.GPUGroups
	}
	if len(node.Features) == 0 {
		node.Features = from.Features
	}
}

// fillCondition is for two listings that agree on a node's state.
func fillCondition(node, from *model.Node) {
	node.Reason = whole(node.Reason, from.Reason)
	node.ReasonBy = whole(node.ReasonBy, from.ReasonBy)
	node.Since = cmp.Or(node.Since, from.Since)
	node.Power = cmp.Or(node.Power, from.Power)
	node.CPUsUsed = cmp.Or(node.CPUsUsed, from.CPUsUsed)
	node.GPUsUsed = cmp.Or(node.GPUsUsed, from.GPUsUsed)
	node.MemoryUsed = cmp.Or(node.MemoryUsed, from.MemoryUsed)
	node.ShardsUsed = cmp.Or(node.ShardsUsed, from.ShardsUsed)
	node.LoadPercent = cmp.Or(node.LoadPercent, from.LoadPercent)
}
