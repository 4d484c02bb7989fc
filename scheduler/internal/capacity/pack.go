package capacity

import (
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

var tactics = [...]tactic{
	{},
	{byCount: true},
	{smallFirst: true},
	{smallFirst: true, byCount: true},
}

// Setting up a packing costs about this many steps for each class.
const setUpSteps = 20

// packer is one greedy packing under way.
type packer struct {
	way      tactic
	classes  []class
	kinds    []nodeKind // its own copy, in which left counts down
	order    []int      // the classes, as they are tried
	position []int      // of each class in order
	unplaced []int      // requests of each class
	waiting  *sizeTree  // by position, the classes that have requests left
	scratch  []portion  // the load of the latest trial
}

// pack fills one node of each kind, takes the best as often as it can be repeated, and goes on with what is left.
func (p *problem) pack(way tactic) (packed solution, steps int) {
	k := newPacker(p, way)
	var groups []group
	for mayAdd := p.maxNew; mayAdd > 0; {
		best, found := k.bestNode()
		if !found {
			break
		}
		added := k.repeat(best, mayAdd)
		mayAdd -= added.nodes
		groups = append(groups, added)
	}
	for i := range groups {
		k.downsize(&groups[i])
	}
	return p.solutionOf(groups), k.waiting.steps + setUpSteps*len(p.classes)
}

func newPacker(p *problem, way tactic) *packer {
	count := len(p.classes)
	k := &packer{
		way:      way,
		classes:  p.classes,
		kinds:    slices.Clone(p.kinds),
		order:    way.order(count),
		position: make([]int, count),
		unplaced: make([]int, count),
		waiting:  newSizeTree(count),
	}
	for at, index := range k.order {
		c := &p.classes[index]
		k.position[index] = at
		k.unplaced[index] = c.Count
		if c.placeable() {
			k.waiting.set(at, c.size)
		}
	}
	return k
}

func (way tactic) order(classes int) []int {
	order := make([]int, classes)
	for i := range order {
		order[i] = i
	}
	if way.smallFirst {
		slices.Reverse(order)
	}
	if way.random == nil {
		return order
	}
	for i := 1; i < len(order); i++ {
		if way.random.IntN(3) == 0 {
			order[i-1], order[i] = order[i], order[i-1]
		}
	}
	return order
}

// trial is one node, filled to see how well it would do.
type trial struct {
	kind     int
	load     []portion
	requests int
	worth    float64
	score    float64
}

func (t trial) beats(other trial) bool {
	better := t.score > other.score*(1+epsilon)
	asGood := t.score > other.score*(1-epsilon)
	return better || asGood && t.worth > other.worth
}

// bestNode reports false when no node that is still to be had holds any request.
func (k *packer) bestNode() (best trial, found bool) {
	for kind := range k.kinds {
		if k.kinds[kind].left == 0 {
			continue
		}
		next := k.fill(kind)
		if next.requests > 0 && next.beats(best) {
			next.load = append(best.load[:0], next.load...)
			best = next
			found = true
		}
	}
	return best, found
}

// fill loads one node with whatever fits, in order. The load is overwritten by the next call.
func (k *packer) fill(kind int) trial {
	t := trial{kind: kind, load: k.scratch[:0]}
	room := k.kinds[kind].size
	for at := k.waiting.firstFitting(room, 0); at >= 0; at = k.waiting.firstFitting(room, at+1) {
		index := k.order[at]
		c := &k.classes[index]
		most := k.unplaced[index]
		if c.Spread {
			most = 1
		}
		count := timesIn(c.size, room, most)
		room = minus(room, c.size, count)
		t.worth += float64(count) * c.worth
		t.requests += count
		t.load = append(t.load, portion{class: index, count: count})
	}
	k.scratch = t.load
	t.score = k.way.score(t, k.kinds[kind].price)
	return t
}

func (way tactic) score(t trial, price float64) float64 {
	score := t.worth / max(price, epsilon)
	if way.byCount {
		// Value for money is squeezed below 1, so that it only breaks ties.
		score = float64(t.requests) + score/(1+score)
	}
	if way.random != nil {
		score *= 1 + way.random.Float64()/2
	}
	return score
}

// repeat adds as many nodes like the trial as there are nodes and requests for, up to most.
func (k *packer) repeat(t trial, most int) group {
	nodes := min(most, k.kinds[t.kind].left)
	for _, part := range t.load {
		nodes = min(nodes, k.unplaced[part.class]/part.count)
	}
	for _, part := range t.load {
		k.unplaced[part.class] -= nodes * part.count
		if k.unplaced[part.class] == 0 {
			k.waiting.remove(k.position[part.class])
		}
	}
	k.kinds[t.kind].left -= nodes
	return group{kind: t.kind, nodes: nodes, load: t.load}
}

// downsize moves a group to the cheapest kind of node that holds its load and is still to be had.
func (k *packer) downsize(g *group) {
	var used model.Resources
	for _, part := range g.load {
		used = used.Plus(times(k.classes[part.class].size, part.count))
	}
	for kind := range k.kinds {
		current, other := &k.kinds[g.kind], &k.kinds[kind]
		if other.price < current.price && other.left >= g.nodes && fits(used, other.size) {
			current.left += g.nodes
			other.left -= g.nodes
			g.kind = kind
		}
	}
}
