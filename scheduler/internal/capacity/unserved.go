package capacity

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Unserved is what the waiters still need once the free capacity is given out, by priority.
func Unserved(waiters []Waiter, nodes []model.Node) []model.DemandRequest {
	waiters = slices.SortedStableFunc(slices.Values(waiters), func(a, b Waiter) int {
		return cmp.Or(cmp.Compare(b.Job.Priority, a.Job.Priority), model.CompareIDs(a.Job, b.Job))
	})
	free := newFreeCapacity(nodes)
	var requests []model.DemandRequest
	for _, waiter := range waiters {
		for _, lot := range waiter.lots() {
			short := free.take(waiter.Job.Queue, lot.each, lot.count, lot.spread)
			if short <= 0 {
				continue
			}
			requests = append(requests, model.DemandRequest{
				CPUs:   lot.each.CPUs,
				GPUs:   lot.each.GPUs,
				Memory: lot.each.Memory,
				Count:  short,
				Spread: lot.spread,
				Jobs:   []string{waiter.Job.ID},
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
