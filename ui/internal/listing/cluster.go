package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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
				return Bar(share, 1, 8) + " " + used + "/" + total
			}
			return used + "/" + total
		}
	}
	return Column[*model.Node]{Title: title, Drop: drop, Text: text(true), Brief: text(false)}
}

// NodeColumns are the columns of nodes.
func (s Setting) NodeColumns() []Column[*model.Node] {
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
func (s Setting) NodeReason(node *model.Node) string {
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

// QueueLoad is a queue with its nodes and jobs added up.
type QueueLoad struct {
	model.Queue
	Capacity
	Work
}

// LimitTexts describes the queue's limits briefly.
func (q *QueueLoad) LimitTexts() []string {
	var texts []string
	for _, limit := range q.Limits {
		text := map[bool]string{true: "min ", false: "max "}[limit.Minimum] + limit.Resource.Amount(limit.Value)
		if limit.User != "" {
			text += " for " + limit.User
		} else if limit.Per != model.PerJob {
			text += " " + string(limit.Per)
		}
		texts = append(texts, text)
	}
	if q.QOS != "" {
		texts = append(texts, "QOS "+q.QOS)
	}
	return texts
}

// QueueLoads adds up one cluster's queues. A job that may run in several is counted in each.
func QueueLoads(queues []model.Queue, nodes []model.Node, jobs []*model.Job, now model.Time) []*QueueLoad {
	loads, byName := make([]*QueueLoad, len(queues)), map[string]*QueueLoad{}
	for i, queue := range queues {
		loads[i] = &QueueLoad{Queue: queue}
		for _, node := range model.NodesOf(queue.Name, nodes) {
			if !queue.Routes {
				loads[i].Add(node, queue.Name)
			}
		}
		if byName[queue.Name] = loads[i]; queue.State != model.QueueUp {
			loads[i].Free = model.Resources{}
		}
	}
	for _, job := range jobs {
		for name := range strings.SplitSeq(job.Queue, ",") {
			if name, _, _ = strings.Cut(name, "@"); byName[name] != nil {
				byName[name].add(job, now)
			}
		}
		if job.Queue == "" && job.State.Waiting() {
			for _, load := range loads {
				if load.State == model.QueueUp {
					load.add(job, now)
				}
			}
		}
	}
	return loads
}

// QueueColumns are the columns of queues.
func (s Setting) QueueColumns() []Column[*QueueLoad] {
	tones := map[model.QueueState]model.State{model.QueueUp: model.Running, model.QueueDisabled: model.Pending, model.QueueError: model.Errored}
	freeOf := func(free, total int) string {
		if total == 0 {
			return ""
		}
		return fmt.Sprintf("%d/%d", free, total)
	}
	return []Column[*QueueLoad]{
		{Title: "QUEUE", Text: func(q *QueueLoad) string { return q.Name }},
		ClusterColumn(s, func(q *QueueLoad) string { return q.Cluster }),
		{Title: "STATE", Text: func(q *QueueLoad) string { return Glyph(tones[q.State]) + " " + q.State.String() }, State: func(q *QueueLoad) model.State { return tones[q.State] }},
		{Title: "NODES UP", Drop: 5, Right: true, Text: func(q *QueueLoad) string { return freeOf(q.Nodes-q.NodesDown, q.Nodes) }},
		{Title: "FREE CPU", Right: true, Text: func(q *QueueLoad) string { return freeOf(q.Free.CPUs, q.Total.CPUs) }},
		{Title: "FREE GPU", Drop: 1, Right: true, Text: func(q *QueueLoad) string { return freeOf(q.Free.GPUs, q.Total.GPUs) }},
		{Title: "RUN", Right: true, Text: func(q *QueueLoad) string { return countText(q.Counts[model.Running]) }},
		{Title: "WAIT", Right: true, Text: func(q *QueueLoad) string { return countText(q.Waiting()) }},
		{Title: "OLDEST WAIT", Drop: 6, Right: true, Text: func(q *QueueLoad) string { return spanText(q.OldestWait) }},
		{Title: "LIMITS", Drop: 3, Min: 8, Text: func(q *QueueLoad) string { return strings.Join(q.LimitTexts(), ", ") }},
	}
}

// UserLoad is one user's jobs on one cluster, added up.
type UserLoad struct {
	Cluster, Name string
	Work
	Share     *float64 // of the cluster's CPUs, from 0 to 1
	FairShare *float64
}

// UserLoads adds up one cluster's jobs by user, the heaviest first.
func UserLoads(jobs []*model.Job, nodes []model.Node, fairShares map[string]float64, now model.Time) []*UserLoad {
	var loads []*UserLoad
	byName := map[string]*UserLoad{}
	for _, job := range jobs {
		if byName[job.User] == nil {
			byName[job.User] = &UserLoad{Cluster: job.Cluster, Name: job.User}
			loads = append(loads, byName[job.User])
		}
		byName[job.User].add(job, now)
	}
	cpus := CapacityOf(nodes).Total.CPUs
	for _, load := range loads {
		if cpus > 0 {
			load.Share = new(float64(load.CPUs) / float64(cpus))
		}
		if share, ok := fairShares[load.Name]; ok {
			load.FairShare = &share
		}
	}
	slices.SortFunc(loads, func(a, b *UserLoad) int { return cmp.Or(b.CPUs-a.CPUs, strings.Compare(a.Name, b.Name)) })
	return loads
}

// UserColumns are the columns of users.
func (s Setting) UserColumns() []Column[*UserLoad] {
	columns := []Column[*UserLoad]{
		{Title: "USER", Text: func(u *UserLoad) string { return u.Name }},
		ClusterColumn(s, func(u *UserLoad) string { return u.Cluster }),
	}
	for _, c := range []struct {
		state model.State
		drop  int
	}{{model.Errored, 0}, {model.Failed, 7}, {model.Running, 0}, {model.Suspended, 9}, {model.Pending, 0}, {model.Held, 6}} {
		columns = append(columns, Column[*UserLoad]{
			Title: strings.ToUpper(c.state.String()), Drop: c.drop, Right: true,
			Text: func(u *UserLoad) string { return countText(u.Counts[c.state]) }, State: func(*UserLoad) model.State { return c.state },
		})
	}
	share := func(bar bool) func(*UserLoad) string {
		return func(u *UserLoad) string {
			if u.Share == nil {
				return ""
			}
			return map[bool]string{true: Bar(*u.Share, 1, 8) + " "}[bar] + fmt.Sprintf("%3.0f%%", 100**u.Share)
		}
	}
	return append(columns, []Column[*UserLoad]{
		{Title: "CPU", Right: true, Text: func(u *UserLoad) string { return countText(u.CPUs) }},
		{Title: "GPU", Drop: 2, Right: true, Text: func(u *UserLoad) string { return countText(u.GPUs) }},
		{Title: "SHARE", Drop: 3, Text: share(true), Brief: share(false)},
		{Title: "OLDEST WAIT", Drop: 5, Right: true, Text: func(u *UserLoad) string { return spanText(u.OldestWait) }},
		{Title: "FAIR SHARE", Drop: 8, Right: true, Text: func(u *UserLoad) string {
			if u.FairShare == nil {
				return ""
			}
			return fmt.Sprintf("%.2f", *u.FairShare)
		}},
	}...)
}
