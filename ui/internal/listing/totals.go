package listing

import (
	"slices"
	"strconv"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// Capacity adds up nodes. Those that are down have nothing free.
type Capacity struct {
	Nodes, NodesDown  int
	Total, Used, Free model.Resources
	Withheld          model.Resources // idle, and reserved for others
	Lost              model.Resources // of the nodes that are down
}

// Open is the Total less what is Lost or Withheld. What is in use and what is free are shown as parts of it.
func (c Capacity) Open() model.Resources { return c.Total.Less(c.Lost).Less(c.Withheld) }

// leftOutText says which CPUs Open lacks: "32 down, 20 reserved".
func (c Capacity) leftOutText() string {
	text := func(cpus int, why string) string { return pick.If(cpus > 0, strconv.Itoa(cpus)+" "+why, "") }
	return joinKnown(text(c.Lost.CPUs, "down"), ", ", text(c.Withheld.CPUs, "reserved"))
}

// Add counts a node, as far as it serves the queue. An empty queue stands for all.
func (c *Capacity) Add(node *model.Node, queue string) {
	used := model.Resources{CPUs: node.CPUsUsed.Or(0), GPUs: node.GPUsUsed.Or(0), Memory: node.MemoryUsed.Or(0)}
	servesQueue := func(instance model.Instance) bool { return instance.Queue == queue }
	if at := slices.IndexFunc(node.Instances, servesQueue); at >= 0 {
		used.CPUs = node.Instances[at].Used
	}
	c.Total = c.Total.Plus(node.Size(queue))
	c.count(node)
	if node.State == model.NodeDown {
		c.Lost = c.Lost.Plus(node.Size(queue))
		return
	}
	c.Used = c.Used.Plus(used)
	c.Free = c.Free.Plus(node.Free(queue))
	c.Withheld = c.Withheld.Plus(node.Withheld(queue))
}

func (c *Capacity) count(node *model.Node) {
	c.Nodes++
	if !node.State.Usable() {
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

// AddJob counts a job's tasks, and what they hold.
func (w *Work) AddJob(job *model.Job, now model.Time) {
	w.Counts.Add(job)
	switch job.State {
	case model.Running:
		tasks := job.Tasks.Or(1)
		w.CPUs += tasks * job.CPUs.Or(0)
		w.GPUs += tasks * job.GPUs.Or(0)
	case model.Pending:
		const unknown = -1 // less than any wait
		if waited := now.Since(job.Submitted); waited.Or(unknown) > w.OldestWait.Or(unknown) {
			w.OldestWait = waited
		}
	}
}

// Waiting is the number of tasks that have not started.
func (w *Work) Waiting() int {
	return w.Counts[model.Pending] + w.Counts[model.Held] + w.Counts[model.Errored]
}
