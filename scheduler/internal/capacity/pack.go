package capacity

import (
	"math"
	"math/rand/v2"
	"slices"

	"hpcq/parse/model"
)

// tactic is one way of packing greedily.
type tactic struct {
	smallFirst bool       // fill a node with the smallest requests, which places more where nodes are scarce
	byCount    bool       // take the node that holds most requests, not the one that wastes least money
	random     *rand.Rand // shakes the choices, if set
}

// waiting finds the first class with requests left that fits in some room, without looking at them all.
// It is a tree in which each entry holds the least of each resource below it.
type waiting struct {
	least []model.Resources
	steps int
}

var nothing = model.Resources{CPUs: math.MaxInt, GPUs: math.MaxInt, Memory: math.MaxInt64}

func newWaiting(classes int) *waiting {
	leaves := 1
	for leaves < classes {
		leaves *= 2
	}
	return &waiting{least: slices.Repeat([]model.Resources{nothing}, 2*leaves)}
}

func (w *waiting) set(position int, size model.Resources) {
	at := len(w.least)/2 + position
	for w.least[at] = size; at > 1; at /= 2 {
		a, b := w.least[at], w.least[at^1]
		w.least[at/2] = model.Resources{CPUs: min(a.CPUs, b.CPUs), GPUs: min(a.GPUs, b.GPUs), Memory: min(a.Memory, b.Memory)}
	}
}

// first is the lowest position, from a given one on, whose class fits. It is -1 if there is none.
func (w *waiting) first(room model.Resources, from int) int {
	leaves := len(w.least) / 2
	if from >= leaves {
		return -1
	}
	for at := leaves + from; ; w.steps++ {
		switch {
		case !fits(w.least[at], room):
			for at%2 == 1 {
				at /= 2
			}
			if at++; at == 1 {
				return -1
			}
		case at >= leaves:
			return at - leaves
		default:
			at *= 2
		}
	}
}

// pack fills one node of each kind, takes the best as often as it can be repeated, and goes on with what is left.
func (p *problem) pack(way tactic) (solution, int) {
	order := p.order(way)
	left, position, queue := make([]int, len(order)), make([]int, len(order)), newWaiting(len(order))
	for at, c := range order {
		if left[c], position[c] = p.classes[c].Count, at; p.classes[c].worth > 0 {
			queue.set(at, p.classes[c].size)
		}
	}
	kinds, budget := slices.Clone(p.kinds), p.maxNew
	var groups []group
	var load []portion
	for budget > 0 {
		best, bestScore, bestWorth := group{kind: -1}, 0.0, 0.0
		for k, kind := range kinds {
			if kind.left == 0 {
				continue
			}
			load = load[:0]
			room, worth, count := kind.size, 0.0, 0
			for at := queue.first(room, 0); at >= 0; at = queue.first(room, at+1) {
				c, most := &p.classes[order[at]], left[order[at]]
				if c.Spread {
					most = 1
				}
				n := timesIn(c.size, room, most)
				room, worth, count, load = less(room, c.size, n), worth+float64(n)*c.worth, count+n, append(load, portion{order[at], n})
			}
			score := worth / max(kind.price, 1e-9)
			if way.byCount {
				score = float64(count) + score/(1+score)
			}
			if way.random != nil {
				score *= 1 + way.random.Float64()/2
			}
			if count > 0 && (score > bestScore*(1+1e-9) || score > bestScore*(1-1e-9) && worth > bestWorth) {
				best, bestScore, bestWorth = group{k, min(kind.left, budget), append(best.load[:0], load...)}, score, worth
			}
		}
		if best.kind < 0 {
			break
		}
		for _, part := range best.load {
			best.nodes = min(best.nodes, left[part.class]/part.count)
		}
		for _, part := range best.load {
			if left[part.class] -= best.nodes * part.count; left[part.class] == 0 {
				queue.set(position[part.class], nothing)
			}
		}
		kinds[best.kind].left, budget, groups = kinds[best.kind].left-best.nodes, budget-best.nodes, append(groups, best)
	}
	return p.score(p.downsize(groups, kinds)), queue.steps + 20*len(order)
}

func (p *problem) order(way tactic) []int {
	order := make([]int, len(p.classes))
	for i := range order {
		order[i] = i
	}
	if way.smallFirst {
		slices.Reverse(order)
	}
	for i := 1; way.random != nil && i < len(order); i++ {
		if way.random.IntN(3) == 0 {
			order[i-1], order[i] = order[i], order[i-1]
		}
	}
	return order
}

// downsize moves each load to the cheapest kind of node that holds it and is still to be had.
func (p *problem) downsize(groups []group, kinds []nodeKind) []group {
	for i := range groups {
		g := &groups[i]
		var used model.Resources
		for _, part := range g.load {
			used = less(used, p.classes[part.class].size, -part.count)
		}
		for k := range kinds {
			if kinds[k].price < kinds[g.kind].price && kinds[k].left >= g.nodes && fits(used, kinds[k].size) {
				kinds[g.kind].left, kinds[k].left, g.kind = kinds[g.kind].left+g.nodes, kinds[k].left-g.nodes, k
			}
		}
	}
	return groups
}
