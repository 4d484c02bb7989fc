package capacity

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// wantsRoom reports whether more nodes could start the job.
// One that waits for a limit, a time or another job would still wait.
func wantsRoom(job *model.Job) bool {
	if job.State != model.Pending {
		return false
	}
	switch job.Cause {
	case model.NoRoom, model.OthersAhead, model.NodesDown:
		return true
	case model.NoCause:
		return job.Reason == ""
	}
	return false
}

// Unserved is what the jobs that wait for resources still need once the free capacity is given out, by priority.
func Unserved(jobs []*model.Job, nodes []model.Node) []model.DemandRequest {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *model.Job) bool { return !wantsRoom(job) })
	slices.SortStableFunc(jobs, func(a, b *model.Job) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), model.CompareIDs(a, b))
	})
	free := newFreeCapacity(nodes)
	var requests []model.DemandRequest
	for _, job := range jobs {
		asked := job.Request()
		need := asked.PerNode()
		need.CPUs = max(1, need.CPUs)
		spread := asked.Nodes > 1
		// The tasks of a one-node array are one lot. Each task on several nodes is a lot of its own.
		lots := 1
		piecesEach := job.Tasks.Or(1)
		if spread {
			lots = job.Tasks.Or(1)
			piecesEach = asked.Nodes
		}
		for range lots {
			short := free.take(job.Queue, need, piecesEach, spread)
			if short <= 0 {
				continue
			}
			requests = append(requests, model.DemandRequest{
				CPUs:   need.CPUs,
				GPUs:   need.GPUs,
				Memory: need.Memory,
				Count:  short,
				Spread: spread,
				Jobs:   []string{job.ID},
			})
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

func newFreeCapacity(nodes []model.Node) freeCapacity {
	room := map[*model.Node]model.Resources{}
	for i := range nodes {
		node := &nodes[i]
		free := node.Free("")
		if !node.Memory.Known() {
			free.Memory = endlessMemory
		}
		room[node] = free
	}
	return freeCapacity{nodes: nodes, room: room, candidates: map[candidateKey][]*model.Node{}}
}

// take gives out room for count pieces, and returns how many found none.
func (f freeCapacity) take(queues string, need model.Resources, count int, spread bool) int {
	key := candidateKey{queues: queues, need: need}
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
		taken := timesIn(need, f.room[node], count)
		if spread {
			taken = min(taken, 1)
		}
		f.room[node] = minus(f.room[node], need, taken)
		count -= taken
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
			if node.Free(queue).CPUs > 0 {
				wanted[node] = true
			}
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
