// Package idle puts each idle CPU and GPU in one group, by why nobody gets it. It does no I/O.
package idle

import (
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/judge"
)

// Cluster is what Groups goes by.
type Cluster struct {
	Bench *judge.Judge  // of everyone's jobs
	Jobs  []*model.Job  // everyone's
	Nodes []*model.Node // with their Claims
	Now   time.Time
	// Unlisted says why jobs may wait that the Bench has not heard of. It is empty if it has heard of all.
	Unlisted string
}

// Groups has what is free on the nodes in service, the costliest group first. A node's CPUs and its GPUs may be
// in different groups, as may the part of it that is reserved.
func Groups(c Cluster) []*model.IdleGroup {
	var names []string
	var all groups
	for _, node := range c.Nodes {
		switch room := unused(node); {
		case node.Asleep():
			all.add(reason{kind: model.IdleOff, name: node.Power.String()}, node, room)
		case hasAny(room):
			names = append(names, node.Name)
		}
	}
	if c.Unlisted == "" {
		addCountedAsUsed(c.Nodes, c.Jobs, &all)
	}
	if len(names) == 0 {
		return all.finish(c)
	}
	wanted, allWeighed := c.Bench.ClaimsOn(names)
	s := siteOf(c.Bench.SmallestTerms(), model.TimeOf(c.Now))
	s.unseen = c.Unlisted
	s.bench = c.Bench
	if !allWeighed && s.unseen == "" {
		s.unseen = "not every waiting job could be compared with the nodes"
	}
	for _, node := range c.Nodes {
		if wanted[node.Name] != nil {
			s.shareOut(node, wanted[node.Name], &all)
		}
	}
	return all.finish(c)
}

// unused is what no job has of a node in service.
func unused(node *model.Node) model.Resources {
	cleared := node.OnceCleared()
	return cleared.Free("").Plus(cleared.Withheld(""))
}

func hasAny(room model.Resources) bool { return room.CPUs > 0 || room.GPUs > 0 }

// groups is in the order of their first nodes.
type groups struct {
	list     []*model.IdleGroup
	byID     map[string]*model.IdleGroup
	first    []reason            // of each in the list
	gpuTypes map[string][]string // by id
}

func (g *groups) add(why reason, node *model.Node, room model.Resources) {
	g.addLot(why, node, model.Resources{CPUs: room.CPUs}, "")
	for _, lot := range byType(node, room.GPUs) {
		g.addLot(why, node, model.Resources{GPUs: lot.Count}, lot.Type)
	}
}

func (g *groups) addLot(why reason, node *model.Node, room model.Resources, gpuType string) {
	if !hasAny(room) {
		return
	}
	id := why.id()
	group := g.byID[id]
	if group == nil {
		group = &model.IdleGroup{Cluster: node.Cluster, ID: id, Kind: why.kind, Name: why.name}
		if g.byID == nil {
			g.byID = map[string]*model.IdleGroup{}
			g.gpuTypes = map[string][]string{}
		}
		g.byID[id] = group
		g.list = append(g.list, group)
		g.first = append(g.first, why)
	}
	group.Free = group.Free.Plus(room)
	group.Nodes = append(group.Nodes, node.Name)
	if room.GPUs > 0 {
		g.gpuTypes[id] = append(g.gpuTypes[id], gpuType)
	}
}

func (g *groups) finish(c Cluster) []*model.IdleGroup {
	for i, group := range g.list {
		group.Nodes = slices.Compact(slices.Sorted(slices.Values(group.Nodes)))
		why := g.first[i]
		why.wantsWholeNodes = why.job != nil && why.job.State.Waiting() && c.Bench.WantsWholeNodes(why.job)
		group.Summary = summary(group, g.gpuTypes[group.ID], why, c.Now)
	}
	slices.SortStableFunc(g.list, model.CompareIdle)
	return g.list
}
