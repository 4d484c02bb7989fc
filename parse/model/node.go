package model

import "slices"

// NodeState is what a node can take.
type NodeState uint8

// The states of a node.
const (
	NodeUnknown NodeState = iota
	NodeIdle
	NodeMixed
	NodeFull
	NodeDraining // takes no new jobs, by an admin's choice
	NodeDown
)

func (s NodeState) String() string {
	return [...]string{"unknown", "idle", "mixed", "full", "draining", "down"}[s]
}

// Usable reports whether the node takes jobs when it has room.
func (s NodeState) Usable() bool { return s == NodeIdle || s == NodeMixed || s == NodeFull }

// Node is one machine, however many queues it serves.
type Node struct {
	Cluster, Name    string
	State            NodeState
	RawState, Reason string
	Since            Time   // when Reason was set
	ReasonBy         string // who set it
	Power            Power
	Features         []string // each a word, or a name=value
	Queues           []string
	// Instances is set where a scheduler gives each queue its own slots and state on the node.
	Instances []Instance

	CPUs, CPUsUsed, GPUs, GPUsUsed Opt[int]
	GPUType                        string     // with commas, if there are several
	GPUGroups                      []GPUGroup // set only where there are several types; see GPUsByType
	Memory, MemoryUsed             Opt[Bytes]
	LoadPercent                    Opt[int] // the load average, times 100
	Shards, ShardsUsed             Opt[int] // the parts in which its GPUs can be shared; unknown where they cannot

	// SaysReserved is the scheduler's word that some reservation has the node. Claims are those that are known to.
	SaysReserved bool
	Claims       []Claim

	// SaysOccupied is the scheduler's word that jobs are on it. One that is suspended or ending may hold no CPU.
	SaysOccupied bool
	// Completing says that it starts no job until those that have ended on it have left.
	Completing bool
}

// Drained reports whether a node that takes no new jobs is known to have none left.
func (n *Node) Drained() bool {
	return n.State == NodeDraining && n.CPUsUsed == Some(0) && !n.SaysOccupied
}

// Instance is one queue's share of a node.
type Instance struct {
	Queue       string
	Slots, Used int
	State       QueueState
	RawState    string
}

// Resources is an amount of the things that jobs compete for.
type Resources struct {
	CPUs, GPUs int
	Memory     Bytes
}

// Plus adds two amounts.
func (r Resources) Plus(other Resources) Resources {
	return Resources{r.CPUs + other.CPUs, r.GPUs + other.GPUs, r.Memory + other.Memory}
}

// Less takes an amount away, and leaves none below zero.
func (r Resources) Less(other Resources) Resources {
	return Resources{max(0, r.CPUs-other.CPUs), max(0, r.GPUs-other.GPUs), max(0, r.Memory-other.Memory)}
}

// Size is all that the node has for a queue, or for any queue if that is empty.
func (n *Node) Size(queue string) Resources {
	size := Resources{n.CPUs.Or(0), n.GPUs.Or(0), n.Memory.Or(0)}
	for _, instance := range n.Instances {
		if instance.Queue == queue {
			size.CPUs = instance.Slots
		}
	}
	return size
}

// Free is what a new job in the queue, or in any queue if that is empty, could get.
// A node that is down has nothing free, and nor has one that is completing, or reserved for others.
func (n *Node) Free(queue string) Resources {
	if !n.State.Usable() || n.Barred() || n.Completing {
		return Resources{}
	}
	free := Resources{
		CPUs:   max(0, n.CPUs.Or(0)-n.CPUsUsed.Or(0)-n.keptCPUs(queue)),
		GPUs:   max(0, n.GPUs.Or(0)-n.GPUsUsed.Or(0)),
		Memory: max(0, n.Memory.Or(0)-n.MemoryUsed.Or(0)),
	}
	if n.State == NodeFull && !n.SaysReserved { // Slurm's word for an idle node that is reserved counts as full
		free.CPUs = 0
	}
	if len(n.Instances) == 0 {
		return free
	}
	slots := 0
	for _, instance := range n.Instances {
		if instance.State == QueueUp && (queue == "" || instance.Queue == queue) {
			slots += max(0, instance.Slots-instance.Used-n.keptCPUs(instance.Queue))
		}
	}
	if queue == "" {
		slots = min(slots, free.CPUs)
	}
	if slots == 0 {
		return Resources{}
	}
	free.CPUs = slots
	return free
}

// LoadState is the state of a working node with so many of its CPUs in use.
func LoadState(used, total int) NodeState {
	switch {
	case used == 0:
		return NodeIdle
	case used < total:
		return NodeMixed
	}
	return NodeFull
}

// NodesOf lists a queue's nodes. A queue that no node names runs on the nodes that name no queue, as in PBS.
// A reservation's queue has the nodes that are marked as that reservation's.
func NodesOf(queue string, nodes []Node) []*Node {
	var named, common []*Node
	for i := range nodes {
		node := &nodes[i]
		if _, isClaimed := node.ClaimFor(queue); isClaimed || slices.Contains(node.Queues, queue) {
			named = append(named, node)
		} else if len(node.Queues) == 0 {
			common = append(common, node)
		}
	}
	if len(named) > 0 {
		return named
	}
	return common
}

// Workers is the names of the nodes that are not known to be without CPUs.
func Workers(nodes []Node) map[string]bool {
	workers := make(map[string]bool, len(nodes))
	for i := range nodes {
		workers[nodes[i].Name] = nodes[i].CPUs != Some(0)
	}
	return workers
}
