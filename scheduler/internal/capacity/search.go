package capacity

import (
	"slices"

	"hpcq/parse/model"
)

// Up to this many requests, it is worth trying every placement that could beat the greedy one.
const maxSearched = 24

type openNode struct {
	kind  int
	room  model.Resources
	holds []int // classes
}

type searcher struct {
	*problem
	items []int // the class of each request, equal ones together
	open  []openNode
	left  []int
	best  solution
	steps int
}

func (p *problem) search(best solution) solution {
	s := &searcher{problem: p, best: best}
	for i, c := range p.classes {
		if c.worth > 0 {
			s.items = append(s.items, slices.Repeat([]int{i}, c.Count)...)
		}
	}
	for _, kind := range p.kinds {
		s.left = append(s.left, kind.left)
	}
	s.place(0, 0, solution{})
	return s.best
}

// place tries each home for one request. Equal requests take nodes in order, from firstNode on, so no placement is tried twice.
func (s *searcher) place(item, firstNode int, so solution) {
	hope := so
	hope.placed += len(s.items) - item
	if s.steps++; s.steps > effort || !hope.beats(s.best) {
		return
	}
	if item == len(s.items) {
		s.keep()
		return
	}
	at := s.items[item]
	c := s.classes[at]
	if item == 0 || s.items[item-1] != at {
		firstNode = 0
	}
	put := func(node int, so solution) {
		before := s.open[node]
		s.open[node] = openNode{before.kind, less(before.room, c.size, 1), append(before.holds, at)}
		so.placed++
		s.place(item+1, node, so)
		s.open[node] = before
	}
	for node := firstNode; node < len(s.open); node++ {
		if fits(c.size, s.open[node].room) && (!c.Spread || !slices.Contains(s.open[node].holds, at)) {
			put(node, so)
		}
	}
	for k, kind := range s.kinds {
		if s.left[k] > 0 && len(s.open) < s.maxNew && fits(c.size, kind.size) {
			s.open, s.left[k] = append(s.open, openNode{kind: k, room: kind.size}), s.left[k]-1
			put(len(s.open)-1, solution{placed: so.placed, nodes: so.nodes + 1, cost: so.cost + kind.price})
			s.open, s.left[k] = s.open[:len(s.open)-1], s.left[k]+1
		}
	}
	// To leave this request out is to leave out the equal ones after it.
	for item < len(s.items) && s.items[item] == at {
		item++
	}
	s.place(item, 0, so)
}

func (s *searcher) keep() {
	groups := make([]group, len(s.open))
	for i, node := range s.open {
		groups[i] = group{kind: node.kind, nodes: 1}
		for _, class := range node.holds {
			groups[i].load = append(groups[i].load, portion{class, 1})
		}
	}
	s.best = s.score(groups)
}
