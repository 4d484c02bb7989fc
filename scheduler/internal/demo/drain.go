package demo

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/gridengine"
	"hpcq/scheduler/internal/slurm"
)

var _ interface {
	backend.Drainer
	backend.NodeMender
} = (*Backend)(nil)

// Services implements backend.Drainer.
func (b *Backend) Services(context.Context) ([]model.Service, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	services := make([]model.Service, len(b.cluster.nodes))
	for i, node := range b.cluster.nodes {
		services[i] = model.Service{Node: node.Name, Reason: node.Reason}
		services[i].Drained = node.State == model.NodeDraining || node.RawState == downAndDrained
		if node.State == model.NodeDown {
			services[i].Fault = "down"
		}
	}
	return services, nil
}

const downAndDrained = "down+drain"

// Cure implements backend.NodeMender.
func (b *Backend) Cure(_ string, nodes []string) backend.NodeCure {
	if b.Scheduler == model.GridEngine {
		return new(gridengine.Backend).Cure("in error", nodes)
	}
	return new(slurm.Backend).Cure("down", nodes)
}

// NodeObjection implements backend.Drainer.
func (*Backend) NodeObjection(backend.NodeChange, model.Service) error { return nil }

// PlanNodes implements backend.Drainer.
func (*Backend) PlanNodes(change backend.NodeChange, nodes []model.Service) (backend.NodePlan, error) {
	steps := backend.NodeSteps(change, nodes, func(some []model.Service) []string {
		hosts := string(model.JoinHosts(backend.NodeNames(some)))
		if change.Drains() {
			return []string{"simulate", "drain", hosts, change.Reason}
		}
		return []string{"simulate", "resume", hosts}
	})
	return backend.NodePlan{Steps: steps}, nil
}

// DoNodes implements backend.Drainer. The demo's user may change nodes, so that this can be tried.
func (b *Backend) DoNodes(_ context.Context, step backend.NodeStep) ([]string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cluster.advanceTo(b.now())
	names := backend.NodeNames(step.Nodes)
	for i := range b.cluster.nodes {
		node := &b.cluster.nodes[i]
		switch {
		case !slices.Contains(names, node.Name):
		case step.Change.Drains():
			b.cluster.drain(node, step.Change.Reason)
		default:
			undrain(node)
		}
	}
	return nil, nil
}

func (c *cluster) drain(node *model.Node, reason string) {
	node.Reason = reason
	node.Since = c.now
	if node.State == model.NodeDown {
		node.RawState = downAndDrained
		return
	}
	node.State = model.NodeDraining
	node.RawState = node.State.String()
}

func undrain(node *model.Node) {
	if node.State != model.NodeDown {
		node.State = model.LoadState(node.CPUsUsed.Or(0), node.CPUs.Or(0))
		node.Reason = ""
		node.Since = 0
	}
	node.RawState = node.State.String()
}
