package listing

import (
	"slices"
	"time"

	"hpcq/parse/model"
)

// Capacity adds up nodes. Those that are down have nothing free.
type Capacity struct {
	Nodes, NodesDown  int
	Total, Used, Free model.Resources
}

// Add counts a node, as far as it serves the queue. An empty queue stands for all.
func (c *Capacity) Add(node *model.Node, queue string) {
	used := model.Resources{CPUs: node.CPUsUsed.Or(0), GPUs: node.GPUsUsed.Or(0), Memory: node.MemoryUsed.Or(0)}
	if at := slices.IndexFunc(node.Instances, func(i model.Instance) bool { return i.Queue == queue }); at >= 0 {
		used.CPUs = node.Instances[at].Used
	}
	c.Total, c.Used, c.Free = c.Total.Plus(node.Size(queue)), c.Used.Plus(used), c.Free.Plus(node.Free(queue))
	if c.Nodes++; !node.State.Usable() {
		c.NodesDown++
	}
}

// CapacityOf adds up the nodes that are not down, each once however many queues it is in.
func CapacityOf(nodes []model.Node) Capacity {
	var c Capacity
	for i := range nodes {
		if nodes[i].State != model.NodeDown {
			c.Add(&nodes[i], "")
		}
	}
	return c
}

// Work adds up jobs.
type Work struct {
	Counts     model.Counts
	CPUs, GPUs int // held by running jobs
	OldestWait model.Opt[time.Duration]
}

func (w *Work) add(job *model.Job, now model.Time) {
	w.Counts.Add(job)
	if job.State == model.Running {
		w.CPUs, w.GPUs = w.CPUs+job.CPUs.Or(0)*job.Tasks.Or(1), w.GPUs+job.GPUs.Or(0)*job.Tasks.Or(1)
	}
	if waited := now.Since(job.Submitted); job.State == model.Pending && waited.Or(-1) > w.OldestWait.Or(-1) {
		w.OldestWait = waited
	}
}

// Waiting is the number of tasks that have not started.
func (w *Work) Waiting() int {
	return w.Counts[model.Pending] + w.Counts[model.Held] + w.Counts[model.Errored]
}

func countText(n int) string { return positive(model.Some(n)) }
