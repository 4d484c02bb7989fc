// Package capacity works out which nodes to add for the jobs that wait. It does no I/O.
package capacity

import (
	"math"
	"math/rand/v2"

	"hpcq/parse/model"
)

const (
	// The steps that Solve spends on improving its first answer. A count, not a time, so that answers repeat.
	effort    = 1_500_000
	maxRounds = 200
)

// Solve places as many requests as it can, then minimises cost, then the number of nodes.
// It packs greedily in several ways, and searches small problems exhaustively.
func Solve(input model.DemandProblem) (model.DemandPlan, error) {
	p, err := newProblem(input)
	if err != nil {
		return model.DemandPlan{}, err
	}
	best := p.bestPacking()
	if p.placeable() <= maxSearched {
		best = p.search(best)
	}
	return p.plan(best), nil
}

// bestPacking tries each tactic, and then each again with its choices shaken, until the effort is spent.
func (p *problem) bestPacking() solution {
	placeable := p.placeable()
	random := rand.New(rand.NewPCG(1, 2))
	best, spent := p.pack(tactics[0])
	for round := 1; round < maxRounds; round++ {
		untried := round < len(tactics)
		someLeftOut := best.placed < placeable
		// A tactic that might place more is tried whatever it costs.
		mustTry := untried && someLeftOut
		if spent >= effort && !mustTry {
			break
		}
		way := tactics[round%len(tactics)]
		if !untried {
			way.byCount = way.byCount && someLeftOut
			way.random = random
		}
		next, steps := p.pack(way)
		spent += steps
		if next.beats(best) {
			best = next
		}
	}
	return best
}

// portion is some of the requests of one class.
type portion struct{ class, count int }

// group is nodes of one kind with the same load.
type group struct {
	kind, nodes int
	load        []portion
}

// totals is what solutions are compared by.
type totals struct {
	placed, nodes int
	cost          float64
}

type solution struct {
	totals
	groups []group
}

func (p *problem) solutionOf(groups []group) solution {
	s := solution{groups: groups}
	for _, g := range groups {
		s.nodes += g.nodes
		s.cost += float64(g.nodes) * p.kinds[g.kind].price
		for _, part := range g.load {
			s.placed += g.nodes * part.count
		}
	}
	return s
}

func (t totals) beats(other solution) bool {
	if t.placed != other.placed {
		return t.placed > other.placed
	}
	if math.Abs(t.cost-other.cost) > epsilon*other.cost {
		return t.cost < other.cost
	}
	return t.nodes < other.nodes
}

func (p *problem) plan(s solution) model.DemandPlan {
	plan := model.DemandPlan{Cost: math.Round(s.cost*1e6) / 1e6}
	placed := make([]int, len(p.classes))
	for _, g := range s.groups {
		nodes := model.NodeGroup{Type: p.kinds[g.kind].name, Nodes: g.nodes}
		for _, part := range g.load {
			held := p.classes[part.class].DemandRequest
			held.Count = part.count
			nodes.Holds = append(nodes.Holds, held)
			placed[part.class] += part.count * g.nodes
		}
		plan.Groups = append(plan.Groups, nodes)
	}
	for i, c := range p.classes {
		unplaced := c.DemandRequest
		unplaced.Count -= placed[i]
		if unplaced.Count > 0 {
			plan.Unplaced = append(plan.Unplaced, unplaced)
		}
	}
	return plan
}
