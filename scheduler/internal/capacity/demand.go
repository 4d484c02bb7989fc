package capacity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"hpcq/parse/model"
)

const (
	unlimited = math.MaxInt32
	// The steps that Solve spends on improving its first answer. A count, not a time, so that answers repeat.
	effort = 1_500_000
)

// nodeKind is a NodeType with its defaults filled in.
type nodeKind struct {
	name  string
	size  model.Resources
	price float64
	left  int
}

// class is equal requests. Spread ones are never merged, since each may share a node with the others.
type class struct {
	model.DemandRequest
	size  model.Resources
	worth float64 // its share of the cheapest node that holds it; zero if none does
}

type problem struct {
	kinds   []nodeKind
	classes []class
	maxNew  int
}

type portion struct{ class, count int }

// group is nodes of one kind with the same load.
type group struct {
	kind, nodes int
	load        []portion
}

type solution struct {
	groups        []group
	placed, nodes int
	cost          float64
}

func (p *problem) score(groups []group) solution {
	s := solution{groups: groups}
	for _, g := range groups {
		s.nodes, s.cost = s.nodes+g.nodes, s.cost+float64(g.nodes)*p.kinds[g.kind].price
		for _, part := range g.load {
			s.placed += g.nodes * part.count
		}
	}
	return s
}

func (s solution) beats(other solution) bool {
	if s.placed != other.placed {
		return s.placed > other.placed
	}
	if math.Abs(s.cost-other.cost) > 1e-9*other.cost {
		return s.cost < other.cost
	}
	return s.nodes < other.nodes
}

// Solve places as many requests as it can, then minimises cost, then the number of nodes.
// It packs greedily in several ways, and searches small problems exhaustively.
func Solve(input model.DemandProblem) (model.DemandPlan, error) {
	p, err := prepare(input)
	if err != nil {
		return model.DemandPlan{}, err
	}
	placeable := 0
	for _, c := range p.classes {
		if c.worth > 0 {
			placeable += c.Count
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	best, spent := p.pack(tactic{})
	for round := 1; round < 200 && (spent < effort || round < 4 && best.placed < placeable); round++ {
		way := tactic{smallFirst: round%4 >= 2, byCount: round%2 == 1}
		if round >= 4 {
			way.byCount, way.random = way.byCount && best.placed < placeable, random
		}
		next, steps := p.pack(way)
		if spent += steps; next.beats(best) {
			best = next
		}
	}
	if placeable <= maxSearched {
		best = p.search(best)
	}
	return p.plan(best), nil
}

func fits(need, room model.Resources) bool {
	return need.CPUs <= room.CPUs && need.GPUs <= room.GPUs && need.Memory <= room.Memory
}

func less(room, need model.Resources, times int) model.Resources {
	return model.Resources{CPUs: room.CPUs - times*need.CPUs, GPUs: room.GPUs - times*need.GPUs, Memory: room.Memory - model.Bytes(times)*need.Memory}
}

// timesIn is how often need fits in room, up to most.
func timesIn(need, room model.Resources, most int) int {
	for _, pair := range [...][2]int{{need.CPUs, room.CPUs}, {need.GPUs, room.GPUs}, {int(need.Memory), int(room.Memory)}} {
		if pair[0] > 0 {
			most = min(most, pair[1]/pair[0])
		}
	}
	return most
}

func inRange(numbers ...int) bool {
	return !slices.ContainsFunc(numbers, func(n int) bool { return n < 0 || n > 1e9 })
}

func orUnlimited(n *int) int {
	if n == nil {
		return unlimited
	}
	return *n
}

func prepare(input model.DemandProblem) (*problem, error) {
	p := &problem{maxNew: orUnlimited(input.MaxNew)}
	if len(input.NodeTypes) == 0 || len(input.NodeTypes) > 1000 || p.maxNew < 0 {
		return nil, errors.New("a problem needs from 1 to 1,000 node_types, and a max_new that is not negative")
	}
	for _, t := range input.NodeTypes {
		kind := nodeKind{t.Name, model.Resources{CPUs: t.CPUs, GPUs: t.GPUs, Memory: cmp.Or(t.Memory, 1<<62)}, float64(t.CPUs + 16*t.GPUs), max(0, orUnlimited(t.Max)-t.Existing)}
		if t.Price != nil {
			kind.price = *t.Price
		}
		if t.Name == "" || slices.ContainsFunc(p.kinds, func(k nodeKind) bool { return k.name == t.Name }) {
			return nil, fmt.Errorf("each node type needs a name of its own, and %q is not one", t.Name)
		}
		if !inRange(t.CPUs, t.GPUs, t.Existing) || orUnlimited(t.Max) < 0 || t.Memory < 0 || kind.price < 0 {
			return nil, fmt.Errorf("node type %q has a number that is negative or over a billion", t.Name)
		}
		p.kinds = append(p.kinds, kind)
	}
	merged := map[model.Resources]int{}
	for i, request := range input.Requests {
		if !inRange(request.CPUs, request.GPUs, request.Count-1) || request.Memory < 0 {
			return nil, fmt.Errorf("request %d needs a count of at least 1, and no number that is negative or over a billion", i+1)
		}
		size := model.Resources{CPUs: request.CPUs, GPUs: request.GPUs, Memory: request.Memory}
		if request.Spread = request.Spread && request.Count > 1; !request.Spread {
			if at, seen := merged[size]; seen {
				p.classes[at].Count += request.Count
				p.classes[at].Jobs = append(p.classes[at].Jobs, request.Jobs...)
				continue
			}
			merged[size], request.Jobs = len(p.classes), slices.Clip(request.Jobs)
		}
		p.classes = append(p.classes, class{request, size, p.worth(size)})
	}
	slices.SortStableFunc(p.classes, func(a, b class) int {
		return cmp.Or(b.GPUs-a.GPUs, b.CPUs-a.CPUs, cmp.Compare(b.Memory, a.Memory))
	})
	return p, nil
}

func (p *problem) worth(need model.Resources) float64 {
	cheapest := 0.0
	for _, kind := range p.kinds {
		if kind.left == 0 || !fits(need, kind.size) {
			continue
		}
		share := max(float64(need.CPUs)/float64(max(1, kind.size.CPUs)), float64(need.GPUs)/float64(max(1, kind.size.GPUs)), float64(need.Memory)/float64(kind.size.Memory))
		if worth := max(share*kind.price, 1e-9); cheapest == 0 || worth < cheapest {
			cheapest = worth
		}
	}
	return cheapest
}

func (p *problem) plan(s solution) model.DemandPlan {
	plan := model.DemandPlan{Cost: math.Round(s.cost*1e6) / 1e6}
	placed := make([]int, len(p.classes))
	for _, g := range s.groups {
		nodes := model.NodeGroup{Type: p.kinds[g.kind].name, Nodes: g.nodes}
		for _, part := range g.load {
			held := p.classes[part.class].DemandRequest
			held.Count, placed[part.class] = part.count, placed[part.class]+part.count*g.nodes
			nodes.Holds = append(nodes.Holds, held)
		}
		plan.Groups = append(plan.Groups, nodes)
	}
	for i, c := range p.classes {
		if c.Count -= placed[i]; c.Count > 0 {
			plan.Unplaced = append(plan.Unplaced, c.DemandRequest)
		}
	}
	return plan
}
