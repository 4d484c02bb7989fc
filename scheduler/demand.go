package scheduler

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/capacity"
	"hpcq/scheduler/internal/judge"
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
		// Only a job that names a reservation gets its nodes, and that job is no waiter.
		nodes, err = c.markReservedFor(ctx, nodes, "")
		if err != nil {
			return model.DemandPlan{}, Failure{c.Name, err}
		}
		allNodes = append(allNodes, nodes...)
		problem.Requests = append(problem.Requests, capacity.Unserved(c.waitersForRoom(ctx, jobs, scope), nodes)...)
	}
	if len(problem.NodeTypes) == 0 {
		problem.NodeTypes = capacity.Shapes(allNodes)
	}
	return SolveDemand(problem)
}

// waitersForRoom goes by the scheduler's own reasons where the rules cannot be read.
func (c *Cluster) waitersForRoom(ctx context.Context, jobs []*model.Job, scope Scope) []capacity.Waiter {
	if !slices.ContainsFunc(jobs, capacity.MayWantRoom) {
		return nil
	}
	facts := c.facts().ofUser(ctx, c.query(scope).User)
	return capacity.Waiters(jobs, judge.New(facts))
}

// SolveDemand places as many requests as it can, then spends as little as it can, on as few nodes as it can.
func SolveDemand(problem model.DemandProblem) (model.DemandPlan, error) {
	return capacity.Solve(problem)
}
