package capacity

import (
	"slices"

	"hpcq/parse/model"
)

// Obstacle is the way in which some nodes fall short of a request.
type Obstacle uint8

// The obstacles.
const (
	NoNodes     Obstacle = iota
	TooLittle            // every node has too little of one resource
	NotTogether          // each resource is on some node, but no node has them all
	TooFewNodes          // fewer nodes have enough than the request spans
)

// Shortfall is what keeps a request from a queue's nodes.
type Shortfall struct {
	Obstacle Obstacle
	OfFree   bool   // it goes by what is free, and not by the nodes' size
	Lacks    []Lack // TooLittle

	NodesWanted, NodesFitting int // TooFewNodes
}

// Lack is a resource of which a request needs more on one node than any has.
type Lack struct {
	Resource     model.Resource
	Needed, Most int64
}

// TooBig says why the queue's nodes could not hold the request even when idle. It is nil if they could.
func TooBig(request model.Request, queue string, nodes []*model.Node) *Shortfall {
	if len(nodes) == 0 {
		return &Shortfall{Obstacle: NoNodes}
	}
	return shortfall(request, nodes, func(node *model.Node) model.Resources { return node.Size(queue) })
}

// TooBusy says what the queue's nodes lack now. It is nil if the request fits.
func TooBusy(request model.Request, queue string, nodes []*model.Node) *Shortfall {
	short := shortfall(request, nodes, func(node *model.Node) model.Resources { return node.Free(queue) })
	if short != nil {
		short.OfFree = true
	}
	return short
}

// shortfall compares a request with the nodes, when roomOn gives what each has to offer.
func shortfall(request model.Request, nodes []*model.Node, roomOn func(*model.Node) model.Resources) *Shortfall {
	need := request.PerNode()
	wanted := max(1, request.Nodes)
	var most model.Resources
	fitting := 0
	for _, node := range nodes {
		room := roomOn(node)
		most.CPUs = max(most.CPUs, room.CPUs)
		most.GPUs = max(most.GPUs, room.GPUs)
		most.Memory = max(most.Memory, room.Memory)
		// Memory that a node does not report is not held against it.
		if !node.Memory.Known() {
			room.Memory = endlessMemory
		}
		if fits(need, room) {
			fitting++
		}
	}
	if fitting >= wanted {
		return nil
	}
	if !slices.ContainsFunc(nodes, func(node *model.Node) bool { return node.Memory.Known() }) {
		most.Memory = endlessMemory
	}
	lacks := lacking(need, most)
	switch {
	case len(lacks) > 0:
		return &Shortfall{Obstacle: TooLittle, Lacks: lacks}
	case wanted == 1:
		return &Shortfall{Obstacle: NotTogether}
	}
	return &Shortfall{Obstacle: TooFewNodes, NodesWanted: wanted, NodesFitting: fitting}
}

func lacking(need, most model.Resources) []Lack {
	each := []Lack{
		{Resource: model.GPUs, Needed: int64(need.GPUs), Most: int64(most.GPUs)},
		{Resource: model.CPUs, Needed: int64(need.CPUs), Most: int64(most.CPUs)},
		{Resource: model.Memory, Needed: int64(need.Memory), Most: int64(most.Memory)},
	}
	return slices.DeleteFunc(each, func(lack Lack) bool { return lack.Needed <= lack.Most })
}
