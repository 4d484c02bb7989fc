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
	if t.Logf("%d are cheaper", cheaper); cheaper < 2 {
		t.Error("want at least 2")
	}
}

func randomProblem(random *rand.Rand, requests, mostEach int) model.DemandProblem {
	var p model.DemandProblem
	for i := range 1 + random.IntN(4) {
		kind := model.NodeType{Name: fmt.Sprint("type", i), CPUs: 4 << random.IntN(5), GPUs: random.IntN(3) * random.IntN(5), Memory: model.Bytes(random.IntN(3)) * 32 * model.GiB}
		if random.IntN(2) == 0 {
			kind.Max, kind.Existing = new(random.IntN(6)), random.IntN(2)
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
			CPUs: 1 + random.IntN(20), GPUs: random.IntN(2) * random.IntN(3), Memory: model.Bytes(random.IntN(24)) * model.GiB,
			Count: 1 + random.IntN(mostEach), Spread: random.IntN(4) == 0, Jobs: []string{fmt.Sprint(i)},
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
		cpus, gpus, memory = cpus+r.Count*r.CPUs, gpus+r.Count*r.GPUs, memory+model.Bytes(r.Count)*r.Memory
		if r.Spread {
			if spread[r.Jobs[0]] += r.Count; spread[r.Jobs[0]] > 1 {
				return true
			}
		}
	}
	return cpus > kind.CPUs || gpus > kind.GPUs || kind.Memory > 0 && memory > kind.Memory
}

func TestEveryPlanHoldsItsRequests(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		p := randomProblem(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, 6).Draw(t, "requests"), rapid.SampledFrom([]int{2, 400}).Draw(t, "each"))
		plan, err := Solve(p)
		if err != nil {
			t.Fatal(err)
		}
		type shape struct {
			size   model.Resources
			spread bool
		}
		owed, added, cost, nodes := map[shape]int{}, map[string]int{}, 0.0, 0
		note := func(r model.DemandRequest, times int) {
			owed[shape{model.Resources{CPUs: r.CPUs, GPUs: r.GPUs, Memory: r.Memory}, r.Spread}] += times * r.Count
		}
		for _, r := range p.Requests {
			r.Spread = r.Spread && r.Count > 1
			note(r, 1)
		}
		for _, r := range plan.Unplaced {
			note(r, -1)
		}
		for _, g := range plan.Groups {
			kind := p.NodeTypes[slices.IndexFunc(p.NodeTypes, func(k model.NodeType) bool { return k.Name == g.Type })]
			added[g.Type], cost, nodes = added[g.Type]+g.Nodes, cost+float64(g.Nodes)*price(kind), nodes+g.Nodes
			if overfull(kind, g.Holds) || added[g.Type] > orUnlimited(kind.Max)-kind.Existing || nodes > orUnlimited(p.MaxNew) {
				t.Fatalf("%+v breaks a limit", g)
			}
			for _, r := range g.Holds {
				note(r, -g.Nodes)
			}
		}
		for s, n := range owed {
			if n != 0 || cost != plan.Cost {
				t.Fatalf("%d of %+v are unaccounted for; the cost is %g, said to be %g", n, s, cost, plan.Cost)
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
				leftOut, cost = skipped, spent
			}
			return
		}
		try(rest[1:], nodes, skipped+1, spent)
		for i, n := range nodes {
			if n.held = append(slices.Clip(n.held), rest[0]); !overfull(n.kind, n.held) {
				try(rest[1:], slices.Concat(nodes[:i], []node{n}, nodes[i+1:]), skipped, spent)
			}
		}
		for _, kind := range p.NodeTypes {
			others := slices.DeleteFunc(slices.Clone(nodes), func(n node) bool { return n.kind.Name != kind.Name })
			if len(others) < orUnlimited(kind.Max)-kind.Existing && len(nodes) < orUnlimited(p.MaxNew) && !overfull(kind, rest[:1]) {
				try(rest[1:], append(slices.Clip(nodes), node{kind, rest[:1]}), skipped, spent+price(kind))
			}
		}
	}
	try(items, nil, 0, 0)
	return leftOut, cost
}

func TestSmallProblemsCostWhatAnExhaustiveSearchFinds(t *testing.T) {
	random, ours, best := rand.New(rand.NewPCG(3, 4)), 0.0, 0.0
	for range 150 {
		p := randomProblem(random, 3, 2)
		plan, err := Solve(p)
		leftOut, cost := exhaustive(p)
		if ours, best = ours+plan.Cost, best+cost; err != nil || unplaced(plan) != leftOut {
			t.Errorf("%+v: %d unplaced, where %d is possible; %v", p, unplaced(plan), leftOut, err)
		}
	}
	if t.Logf("%g against %g", ours, best); ours > 1.05*best {
		t.Error("want within 5%")
	}
}

func TestFreeCapacityIsFilledFirst(t *testing.T) {
	node := func(name string, state model.NodeState, used int) model.Node {
		return model.Node{Name: name, State: state, Queues: []string{"cpu"}, CPUs: model.Some(8), CPUsUsed: model.Some(used)}
	}
	job := func(id string, cause model.Cause, cpus, nodes, tasks int) *model.Job {
		return &model.Job{ID: id, Base: id, Queue: "cpu", State: model.Pending, Cause: cause, CPUs: model.Some(cpus), Nodes: model.Some(nodes), Tasks: model.Some(tasks)}
	}
	got := Unserved(
		[]*model.Job{job("1", model.NoRoom, 4, 2, 1), job("2", model.OthersAhead, 2, 1, 5), job("3", model.UsageLimit, 8, 1, 1)},
		[]model.Node{node("a", model.NodeMixed, 2), node("b", model.NodeDown, 0)})
	if want := "[{2 0 0B 1 true [1]} {2 0 0B 3 false [2]}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func BenchmarkDemand100kRequests(b *testing.B) {
	p := randomProblem(rand.New(rand.NewPCG(5, 6)), 100_000, 1)
	p.MaxNew, p.NodeTypes = nil, []model.NodeType{
		{Name: "small", CPUs: 16, Memory: 64 * model.GiB}, {Name: "large", CPUs: 64, Memory: 256 * model.GiB}, {Name: "fat", CPUs: 32, Memory: model.TiB},
		{Name: "gpu", CPUs: 32, GPUs: 4, Memory: 256 * model.GiB}, {Name: "dense", CPUs: 96, GPUs: 8, Memory: model.TiB},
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
