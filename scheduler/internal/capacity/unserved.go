package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Shapes lists the distinct sizes of a cluster's nodes, as types without limit.
func Shapes(nodes []model.Node) []model.NodeType {
	var types []model.NodeType
	seen := map[string]bool{}
	for i := range nodes {
		size := nodes[i].Size("")
		name := fmt.Sprintf("%dcpu", size.CPUs)
		if size.GPUs > 0 {
			name += fmt.Sprintf("-%dgpu", size.GPUs)
		}
		if size.Memory > 0 {
			name += "-" + size.Memory.String()
		}
		if size.CPUs > 0 && !seen[name] {
			seen[name], types = true, append(types, model.NodeType{Name: name, CPUs: size.CPUs, GPUs: size.GPUs, Memory: size.Memory})
		}
	}
	return types
}

// wantsRoom reports whether more nodes could start the job. One that waits for a limit, a time or another job would still wait.
func wantsRoom(job *model.Job) bool {
	return job.State == model.Pending &&
		(job.Cause == model.NoRoom || job.Cause == model.OthersAhead || job.Cause == model.NodesDown || job.Cause == model.NoCause && job.Reason == "")
}

// Unserved is what the jobs that wait for resources still need once the free capacity is given out, by priority.
func Unserved(jobs []*model.Job, nodes []model.Node) []model.DemandRequest {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *model.Job) bool { return !wantsRoom(job) })
	slices.SortStableFunc(jobs, func(a, b *model.Job) int { return cmp.Or(cmp.Compare(b.Priority, a.Priority), model.CompareIDs(a, b)) })
	free := freeCapacity{nodes: nodes, room: map[*model.Node]model.Resources{}, candidates: map[candidateKey][]*model.Node{}}
	for i := range nodes {
		room := nodes[i].Free("")
		if !nodes[i].Memory.Known() {
			room.Memory = 1 << 62
		}
		free.room[&nodes[i]] = room
	}
	var requests []model.DemandRequest
	for _, job := range jobs {
		asked := job.Request()
		need := asked.PerNode()
		need.CPUs = max(1, need.CPUs)
		// The tasks of a one-node array are one lot. Each task on several nodes is a lot of its own.
		lots, each := 1, job.Tasks.Or(1)
		if asked.Nodes > 1 {
			lots, each = each, asked.Nodes
		}
		for range lots {
			if short := free.take(job.Queue, need, each, asked.Nodes > 1); short > 0 {
				requests = append(requests, model.DemandRequest{CPUs: need.CPUs, GPUs: need.GPUs, Memory: need.Memory, Count: short, Spread: asked.Nodes > 1, Jobs: []string{job.ID}})
			}
		}
	}
	return requests
}

type candidateKey struct {
	queues string
	need   model.Resources
}

type freeCapacity struct {
	nodes []model.Node
	room  map[*model.Node]model.Resources
	// Room only shrinks, so a node that is too full for a request is never looked at for it again.
	candidates map[candidateKey][]*model.Node
}

// take gives out room for count pieces, and returns how many found none.
func (f freeCapacity) take(queues string, need model.Resources, count int, spread bool) int {
	key := candidateKey{queues, need}
	nodes, known := f.candidates[key]
	if !known {
		nodes = f.serving(queues)
	}
	for len(nodes) > 0 && !fits(need, f.room[nodes[0]]) {
		nodes = nodes[1:]
	}
	f.candidates[key] = nodes
	for _, node := range nodes {
		if count == 0 {
			break
		}
		n := timesIn(need, f.room[node], count)
		if spread {
			n = min(n, 1)
		}
		f.room[node], count = less(f.room[node], need, n), count-n
	}
	return count
}

// serving lists the nodes of any of the queues. A job that names none may run anywhere.
func (f freeCapacity) serving(queues string) []*model.Node {
	key := candidateKey{queues: queues}
	if nodes, known := f.candidates[key]; known {
		return nodes
	}
	wanted := map[*model.Node]bool{}
	for queue := range strings.SplitSeq(queues, ",") {
		for _, node := range model.NodesOf(queue, f.nodes) {
			wanted[node] = node.Free(queue).CPUs > 0 || wanted[node]
		}
	}
	var nodes []*model.Node
	for i := range f.nodes {
		if node := &f.nodes[i]; wanted[node] || queues == "" {
			nodes = append(nodes, node)
		}
	}
	f.candidates[key] = nodes
	return nodes
}
