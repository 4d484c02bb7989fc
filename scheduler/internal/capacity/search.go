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
	requests []int // the class of each, equal ones together
	open     []openNode
	left     []int // nodes of each kind that may still be opened
	best     solution
	steps    int
}

func (p *problem) search(best solution) solution {
	s := &searcher{problem: p, best: best}
	for i, c := range p.classes {
		if c.placeable() {
			s.requests = append(s.requests, slices.Repeat([]int{i}, c.Count)...)
		}
	}
	for _, kind := range p.kinds {
		s.left = append(s.left, kind.left)
	}
	s.place(0, 0, totals{})
	return s.best
}

// place tries each home for one request, and goes on to the rest.
// Equal requests take nodes in order, from firstNode on, so no placement is tried twice.
func (s *searcher) place(request, firstNode int, soFar totals) {
	s.steps++
	atBest := soFar
	atBest.placed += len(s.requests) - request
	if s.steps > effort || !atBest.beats(s.best) {
		return
	}
	if request == len(s.requests) {
		s.keepAsBest()
		return
	}
	class := s.requests[request]
	firstOfClass := request == 0 || s.requests[request-1] != class
	if firstOfClass {
		firstNode = 0
	}
	for node := firstNode; node < len(s.open); node++ {
		if s.mayJoin(class, &s.open[node]) {
			s.tryOnNode(request, node, soFar)
		}
	}
	for kind := range s.kinds {
		available := s.left[kind] > 0 && len(s.open) < s.maxNew
		if available && fits(s.classes[class].size, s.kinds[kind].size) {
			s.tryOnNewNode(request, kind, soFar)
		}
	}
	// To leave this request out is to leave out the equal ones after it.
	next := request
	for next < len(s.requests) && s.requests[next] == class {
		next++
	}
	s.place(next, 0, soFar)
}

func (s *searcher) mayJoin(class int, node *openNode) bool {
	c := &s.classes[class]
	if c.Spread && slices.Contains(node.holds, class) {
		return false
	}
	return fits(c.size, node.room)
}

func (s *searcher) tryOnNode(request, node int, soFar totals) {
	class := s.requests[request]
	before := s.open[node]
	s.open[node].room = minus(before.room, s.classes[class].size, 1)
	s.open[node].holds = append(s.open[node].holds, class)
	soFar.placed++
	s.place(request+1, node, soFar)
	s.open[node] = before
}

func (s *searcher) tryOnNewNode(request, kind int, soFar totals) {
	node := len(s.open)
	s.open = append(s.open, openNode{kind: kind, room: s.kinds[kind].size})
	s.left[kind]--
	soFar.nodes++
	soFar.cost += s.kinds[kind].price
	s.tryOnNode(request, node, soFar)
	s.left[kind]++
	s.open = s.open[:node]
}

func (s *searcher) keepAsBest() {
	groups := make([]group, len(s.open))
	for i, node := range s.open {
		groups[i] = group{kind: node.kind, nodes: 1}
		for _, class := range node.holds {
			groups[i].load = append(groups[i].load, portion{class: class, count: 1})
		}
	}
	s.best = s.solutionOf(groups)
}
