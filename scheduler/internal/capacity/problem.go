package capacity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"hpcq/parse/model"
)

const (
	unlimited    = math.MaxInt32
	maxNodeTypes = 1000
	// A node with no price costs its CPUs, and this many more for each GPU.
	cpusPerGPU = 16
	// Costs and scores that differ by less than this fraction are equal. It also stands for a price of zero.
	epsilon = 1e-9
)

// problem is a DemandProblem that has been checked, with its defaults filled in and its largest requests first.
type problem struct {
	kinds   []nodeKind
	classes []class
	maxNew  int
}

// nodeKind is a NodeType with its defaults filled in.
type nodeKind struct {
	name  string
	size  model.Resources
	price float64
	left  int // how many more may be added
}

// class is equal requests. Spread ones are never merged, since each may share a node with the others.
type class struct {
	model.DemandRequest
	size  model.Resources
	worth float64 // its share of the cheapest node that holds it; zero if none does
}

func (c *class) placeable() bool { return c.worth > 0 }

func newProblem(input model.DemandProblem) (*problem, error) {
	p := &problem{maxNew: orUnlimited(input.MaxNew)}
	if len(input.NodeTypes) == 0 || len(input.NodeTypes) > maxNodeTypes || p.maxNew < 0 {
		return nil, errors.New("a problem needs from 1 to 1,000 node_types, and a max_new that is not negative")
	}
	for _, nodeType := range input.NodeTypes {
		if err := p.addKind(nodeType); err != nil {
			return nil, err
		}
	}
	if err := p.addClasses(input.Requests); err != nil {
		return nil, err
	}
	slices.SortStableFunc(p.classes, func(a, b class) int {
		return cmp.Or(b.GPUs-a.GPUs, b.CPUs-a.CPUs, cmp.Compare(b.Memory, a.Memory))
	})
	return p, nil
}

func (p *problem) addKind(t model.NodeType) error {
	nameTaken := slices.ContainsFunc(p.kinds, func(kind nodeKind) bool { return kind.name == t.Name })
	if t.Name == "" || nameTaken {
		return fmt.Errorf("each node type needs a name of its own, and %q is not one", t.Name)
	}
	price := float64(t.CPUs + cpusPerGPU*t.GPUs)
	if t.Price != nil {
		price = *t.Price
	}
	most := orUnlimited(t.Max)
	if !inRange(t.CPUs, t.GPUs, t.Existing) || most < 0 || t.Memory < 0 || price < 0 {
		return fmt.Errorf("node type %q has a number that is negative or over a billion", t.Name)
	}
	p.kinds = append(p.kinds, nodeKind{
		name:  t.Name,
		size:  model.Resources{CPUs: t.CPUs, GPUs: t.GPUs, Memory: cmp.Or(t.Memory, endlessMemory)},
		price: price,
		left:  max(0, most-t.Existing),
	})
	return nil
}

func (p *problem) addClasses(requests []model.DemandRequest) error {
	classOfSize := map[model.Resources]int{}
	for i, request := range requests {
		if !inRange(request.CPUs, request.GPUs, request.Count-1) || request.Memory < 0 {
			const needs = "a count of at least 1, and no number that is negative or over a billion"
			return fmt.Errorf("request %d needs %s", i+1, needs)
		}
		size := model.Resources{CPUs: request.CPUs, GPUs: request.GPUs, Memory: request.Memory}
		request.Spread = request.Spread && request.Count > 1
		if !request.Spread {
			if at, seen := classOfSize[size]; seen {
				p.classes[at].Count += request.Count
				p.classes[at].Jobs = append(p.classes[at].Jobs, request.Jobs...)
				continue
			}
			classOfSize[size] = len(p.classes)
			// Later requests are appended, which must not write into the caller's slice.
			request.Jobs = slices.Clip(request.Jobs)
		}
		p.classes = append(p.classes, class{DemandRequest: request, size: size, worth: p.worth(size)})
	}
	return nil
}

func (p *problem) worth(need model.Resources) float64 {
	cheapest := 0.0
	for _, kind := range p.kinds {
		if kind.left == 0 || !fits(need, kind.size) {
			continue
		}
		worth := max(largestShare(need, kind.size)*kind.price, epsilon)
		if cheapest == 0 || worth < cheapest {
			cheapest = worth
		}
	}
	return cheapest
}

// placeable counts the requests that some kind of node could hold.
func (p *problem) placeable() int {
	count := 0
	for i := range p.classes {
		if p.classes[i].placeable() {
			count += p.classes[i].Count
		}
	}
	return count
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
