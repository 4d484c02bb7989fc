package scheduler

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/capacity"
)

// Demand works out which nodes to add so that the jobs waiting for resources would start. Each cluster's free capacity
// serves only its own jobs. With no node types in the problem, it uses the clusters' own shapes.
func Demand(
	ctx context.Context, clusters []*Cluster, problem model.DemandProblem, scope Scope,
) (model.DemandPlan, error) {
	var allNodes []model.Node
	problem.Requests = nil
	for _, c := range clusters {
		jobs, _, err := c.Jobs(ctx, scope)
		if err != nil {
			return model.DemandPlan{}, Failure{c.Name, err}
		}
		nodes, err := c.Nodes(ctx)
		if err != nil {
			return model.DemandPlan{}, Failure{c.Name, err}
		}
		allNodes = append(allNodes, nodes...)
		problem.Requests = append(problem.Requests, capacity.Unserved(jobs, nodes)...)
	}
	if len(problem.NodeTypes) == 0 {
		problem.NodeTypes = capacity.Shapes(allNodes)
	}
	return SolveDemand(problem)
}

// SolveDemand places as many requests as it can, then spends as little as it can, on as few nodes as it can.
func SolveDemand(problem model.DemandProblem) (model.DemandPlan, error) {
	return capacity.Solve(problem)
}
