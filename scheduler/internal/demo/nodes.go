package demo

import (
	"fmt"
	"slices"
	"time"

	"hpcq/parse/model"
)

// rack is the nodes of one queue, which are all alike.
type rack struct {
	queue, prefix    string
	nodes            int
	cpus, gpus, gigs int // of each node
	features         []string
}

func (c *cluster) addNodes(r rack) {
	for i := range r.nodes {
		node := model.Node{
			Name:        fmt.Sprintf("%s%02d", r.prefix, i+1),
			State:       model.NodeIdle,
			RawState:    "idle",
			Queues:      []string{r.queue},
			Features:    r.features,
			LoadPercent: model.Some(0),
			CPUs:        model.Some(r.cpus),
			CPUsUsed:    model.Some(0),
			GPUs:        model.Some(r.gpus),
			GPUsUsed:    model.Some(0),
			Memory:      model.Some(model.Bytes(r.gigs) * model.GiB),
			MemoryUsed:  model.Some[model.Bytes](0),
		}
		if r.gpus > 0 {
			node.GPUType = "a100"
		}
		c.nodes = append(c.nodes, node)
	}
}

// takeOutOfService marks a node, as if that had happened some time ago.
func (c *cluster) takeOutOfService(name string, state model.NodeState, reason string, ago time.Duration) {
	at := slices.IndexFunc(c.nodes, func(node model.Node) bool { return node.Name == name })
	node := &c.nodes[at]
	node.State = state
	node.RawState = state.String()
	node.Reason = reason
	node.Since = c.now - seconds(ago)
	if c.scheduler == model.Slurm {
		node.ReasonBy = "root"
	}
	node.LoadPercent = model.Opt[int]{}
}

// addCloud adds nodes that are started on demand, in a queue that nobody is using. They have GPUs of two MIG profiles.
func (c *cluster) addCloud() {
	first := len(c.nodes)
	c.addNodes(rack{queue: "cloud", prefix: "cloud", nodes: 3, cpus: 8, gpus: 5, gigs: 64, features: []string{"spot"}})
	for i, power := range []model.Power{model.PoweringDown, model.PoweredDown, model.PoweredDown} {
		node := &c.nodes[first+i]
		node.Power = power
		node.LoadPercent = model.Opt[int]{}
		node.GPUType = "1g.10gb,3g.40gb"
		node.GPUGroups = []model.GPUGroup{
			{Type: "1g.10gb", Count: 4, Used: model.Some(0)},
			{Type: "3g.40gb", Count: 1, Used: model.Some(0)},
		}
	}
}

// findRoom names the first nodes that are free to take a job.
func (c *cluster) findRoom(j *job) (names []string, found bool) {
	need := j.Request().PerNode()
	for _, node := range model.NodesOf(j.Queue, c.nodes) {
		free := node.Free("")
		hasRoom := free.CPUs >= need.CPUs && free.GPUs >= need.GPUs && free.Memory >= need.Memory
		if hasRoom && !c.isReserved(node.Name, j) {
			names = append(names, node.Name)
		}
		if len(names) == j.Nodes.Or(1) {
			return names, true
		}
	}
	return nil, false
}

func (c *cluster) occupy(j *job) { c.addLoad(j.Hosts.Names(), j.Request().PerNode()) }

func (c *cluster) vacate(j *job) {
	held := j.Request().PerNode()
	c.addLoad(j.Hosts.Names(), model.Resources{CPUs: -held.CPUs, GPUs: -held.GPUs, Memory: -held.Memory})
}

func (c *cluster) addLoad(names []string, load model.Resources) {
	const percentPerCPU = 93
	for i := range c.nodes {
		node := &c.nodes[i]
		if !slices.Contains(names, node.Name) {
			continue
		}
		node.CPUsUsed = node.CPUsUsed.Plus(model.Some(load.CPUs))
		node.GPUsUsed = node.GPUsUsed.Plus(model.Some(load.GPUs))
		node.MemoryUsed = node.MemoryUsed.Plus(model.Some(load.Memory))
		node.LoadPercent = node.CPUsUsed.Times(percentPerCPU)
		if node.State.Usable() {
			node.State = model.LoadState(node.CPUsUsed.Or(0), node.CPUs.Or(0))
			node.RawState = node.State.String()
		}
	}
}
