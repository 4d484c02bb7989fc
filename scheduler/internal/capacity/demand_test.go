package capacity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/model"
)

func unplaced(plan model.DemandPlan) (n int) {
	for _, request := range plan.Unplaced {
		n += request.Count
	}
	return n
}

func TestNoWorseThanTheReference(t *testing.T) {
	text, err := os.ReadFile("../../../testdata/cases/demand.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	cheaper := 0
	for line := range bytes.Lines(text) {
		var c struct {
			Problem   model.DemandProblem
			Reference struct {
				Cost     float64
				Unplaced int
			}
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		plan, err := Solve(c.Problem)
		if err != nil || unplaced(plan) > c.Reference.Unplaced || plan.Cost > c.Reference.Cost {
			t.Errorf("%s: cost %g, %d unplaced, %v", line, plan.Cost, unplaced(plan), err)
		}
		if plan.Cost < c.Reference.Cost {
			cheaper++
		}
	}
	if cheaper < 2 {
		t.Errorf("%d are cheaper, want at least 2", cheaper)
	}
}

func randomProblem(random *rand.Rand, requests, mostEach int) model.DemandProblem {
	var p model.DemandProblem
	for i := range 1 + random.IntN(4) {
		kind := model.NodeType{
			Name:   fmt.Sprint("type", i),
			CPUs:   4 << random.IntN(5),
			GPUs:   random.IntN(3) * random.IntN(5),
			Memory: model.Bytes(random.IntN(3)) * 32 * model.GiB,
		}
		if random.IntN(2) == 0 {
			kind.Max = new(random.IntN(6))
			kind.Existing = random.IntN(2)
		}
		if random.IntN(3) == 0 {
			kind.Price = new(float64(1 + random.IntN(100)))
		}
		p.NodeTypes = append(p.NodeTypes, kind)
	}
	if random.IntN(4) == 0 {
		p.MaxNew = new(random.IntN(5))
	}
	for i := range requests {
		p.Requests = append(p.Requests, model.DemandRequest{
			CPUs:   1 + random.IntN(20),
			GPUs:   random.IntN(2) * random.IntN(3),
			Memory: model.Bytes(random.IntN(24)) * model.GiB,
			Count:  1 + random.IntN(mostEach),
			Spread: random.IntN(4) == 0,
			Jobs:   []string{fmt.Sprint(i)},
		})
	}
	return p
}

func price(kind model.NodeType) float64 {
	if kind.Price != nil {
		return *kind.Price
	}
	return float64(kind.CPUs + 16*kind.GPUs)
}

func overfull(kind model.NodeType, held []model.DemandRequest) bool {
	var cpus, gpus int
	var memory model.Bytes
	spread := map[string]int{}
	for _, r := range held {
		cpus += r.Count * r.CPUs
		gpus += r.Count * r.GPUs
		memory += model.Bytes(r.Count) * r.Memory
		if r.Spread {
			spread[r.Jobs[0]] += r.Count
		}
		if spread[r.Jobs[0]] > 1 {
			return true
		}
	}
	return cpus > kind.CPUs || gpus > kind.GPUs || kind.Memory > 0 && memory > kind.Memory
}

// mayAdd reports whether the limits allow a plan of so many nodes of a kind, and so many in all.
func mayAdd(p model.DemandProblem, kind model.NodeType, ofKind, inAll int) bool {
	return ofKind <= orUnlimited(kind.Max)-kind.Existing && inAll <= orUnlimited(p.MaxNew)
}

type shape struct {
	size   model.Resources
	spread bool
}

func shapeOf(r model.DemandRequest) shape {
	return shape{size: model.Resources{CPUs: r.CPUs, GPUs: r.GPUs, Memory: r.Memory}, spread: r.Spread}
}

// unaccounted is, for each shape, what was asked for less what the plan places or admits to leaving out.
func unaccounted(p model.DemandProblem, plan model.DemandPlan) map[shape]int {
	owed := map[shape]int{}
	for _, r := range p.Requests {
		r.Spread = r.Spread && r.Count > 1
		owed[shapeOf(r)] += r.Count
	}
	for _, r := range plan.Unplaced {
		owed[shapeOf(r)] -= r.Count
	}
	for _, g := range plan.Groups {
		for _, r := range g.Holds {
			owed[shapeOf(r)] -= g.Nodes * r.Count
		}
	}
	return owed
}

func TestEveryPlanHoldsItsRequests(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		requests := rapid.IntRange(1, 6).Draw(t, "requests")
		mostEach := rapid.SampledFrom([]int{2, 400}).Draw(t, "each")
		p := randomProblem(random, requests, mostEach)
		plan, err := Solve(p)
		if err != nil {
			t.Fatal(err)
		}
		added := map[string]int{}
		cost := 0.0
		nodes := 0
		for _, g := range plan.Groups {
			kind := p.NodeTypes[slices.IndexFunc(p.NodeTypes, func(k model.NodeType) bool { return k.Name == g.Type })]
			added[g.Type] += g.Nodes
			nodes += g.Nodes
			cost += float64(g.Nodes) * price(kind)
			if overfull(kind, g.Holds) || !mayAdd(p, kind, added[g.Type], nodes) {
				t.Fatalf("%+v breaks a limit", g)
			}
		}
		if cost != plan.Cost {
			t.Fatalf("the cost is %g, said to be %g", cost, plan.Cost)
		}
		for s, n := range unaccounted(p, plan) {
			if n != 0 {
				t.Fatalf("%d of %+v are unaccounted for", n, s)
			}
		}
	})
}

// exhaustive tries every home for every request, with none of Solve's shortcuts.
func exhaustive(p model.DemandProblem) (leftOut int, cost float64) {
	type node struct {
		kind model.NodeType
		held []model.DemandRequest
	}
	var items []model.DemandRequest
	for _, r := range p.Requests {
		one := r
		one.Count = 1
		items = append(items, slices.Repeat([]model.DemandRequest{one}, r.Count)...)
	}
	leftOut = len(items) + 1
	var try func(rest []model.DemandRequest, nodes []node, skipped int, spent float64)
	try = func(rest []model.DemandRequest, nodes []node, skipped int, spent float64) {
		if len(rest) == 0 {
			if skipped < leftOut || skipped == leftOut && spent < cost {
				leftOut = skipped
				cost = spent
			}
			return
		}
		try(rest[1:], nodes, skipped+1, spent)
		for i, n := range nodes {
			n.held = append(slices.Clip(n.held), rest[0])
			if !overfull(n.kind, n.held) {
				try(rest[1:], slices.Concat(nodes[:i], []node{n}, nodes[i+1:]), skipped, spent)
			}
		}
		for _, kind := range p.NodeTypes {
			ofKind := slices.DeleteFunc(slices.Clone(nodes), func(n node) bool { return n.kind.Name != kind.Name })
			if mayAdd(p, kind, len(ofKind)+1, len(nodes)+1) && !overfull(kind, rest[:1]) {
				try(rest[1:], append(slices.Clip(nodes), node{kind, rest[:1]}), skipped, spent+price(kind))
			}
		}
	}
	try(items, nil, 0, 0)
	return leftOut, cost
}

func TestSmallProblemsCostWhatAnExhaustiveSearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var ours, best float64
	for range 150 {
		p := randomProblem(random, 3, 2)
		plan, err := Solve(p)
		leftOut, cost := exhaustive(p)
		ours += plan.Cost
		best += cost
		if err != nil || unplaced(plan) != leftOut {
			t.Errorf("%+v: %d unplaced, where %d is possible; %v", p, unplaced(plan), leftOut, err)
		}
	}
	if ours > 1.05*best {
		t.Errorf("%g against %g, want within 5%%", ours, best)
	}
}

func BenchmarkDemand100kRequests(b *testing.B) {
	p := randomProblem(rand.New(rand.NewPCG(5, 6)), 100_000, 1)
	p.MaxNew = nil
	p.NodeTypes = []model.NodeType{
		{Name: "small", CPUs: 16, Memory: 64 * model.GiB},
		{Name: "large", CPUs: 64, Memory: 256 * model.GiB},
		{Name: "fat", CPUs: 32, Memory: model.TiB},
		{Name: "gpu", CPUs: 32, GPUs: 4, Memory: 256 * model.GiB},
		{Name: "dense", CPUs: 96, GPUs: 8, Memory: model.TiB},
	}
	for _, shapes := range []string{"repeated", "distinct"} {
		b.Run(shapes, func(b *testing.B) {
			for b.Loop() {
				if plan, err := Solve(p); err != nil || unplaced(plan) > 0 {
					b.Fatal(err, unplaced(plan))
				}
			}
		})
		for i := range p.Requests {
			p.Requests[i].Memory += model.Bytes(i) * model.KiB
		}
	}
}
