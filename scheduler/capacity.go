package scheduler

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/capacity"
)

// Fit says, for each queue or only the one named, when a job of this size could start. Nothing is submitted.
func (c *Cluster) Fit(ctx context.Context, request model.Request, only string) ([]model.Fit, error) {
	queues, err := c.Queues(ctx)
	if err != nil {
		return nil, err
	}
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	limits, _ := c.backend.Limits(ctx, c.User) // a site may hide them; the estimate still catches a refusal
	var fits []model.Fit
	for _, queue := range queues {
		if queue.Routes || only != "" && queue.Name != only {
			continue
		}
		fit, worthAsking := capacity.Judge(request, queue, model.NodesOf(queue.Name, nodes), capacity.Binding(&model.Job{User: c.User}, queue, limits))
		if worthAsking {
			if err := c.estimate(ctx, request, &fit); err != nil {
				return fits, err
			}
		}
		fit.Cluster = c.Name
		fits = append(fits, fit)
	}
	return fits, nil
}

// estimate asks the scheduler, which may know of a limit that hpcq does not.
func (c *Cluster) estimate(ctx context.Context, request model.Request, fit *model.Fit) error {
	const soon = 60 // seconds: about one scheduling cycle
	start, err := c.backend.Estimate(ctx, fit.Queue, request)
	if refusal, ok := errors.AsType[*backend.Refusal](err); ok {
		fit.Verdict, fit.Why = model.FitsNever, refusal.Words
		return nil
	}
	switch {
	case start <= c.Now()+soon:
	case fit.Verdict == model.FitsNow:
		// The estimate puts every waiting job first, even one that cannot start, and ignores backfill.
		fit.Why = "there is room, though jobs that already wait may go first"
	default:
		fit.Start = start
	}
	return err
}

// Demand works out which nodes to add so that the jobs waiting for resources would start.
// Each cluster's free capacity serves only its own jobs. With no node types in the problem, it uses the clusters' own shapes.
func Demand(ctx context.Context, clusters []*Cluster, problem model.DemandProblem, scope Scope) (model.DemandPlan, error) {
	var all []model.Node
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
		all, problem.Requests = append(all, nodes...), append(problem.Requests, capacity.Unserved(jobs, nodes)...)
	}
	if len(problem.NodeTypes) == 0 {
		problem.NodeTypes = capacity.Shapes(all)
	}
	return SolveDemand(problem)
}

// SolveDemand places as many requests as it can, then spends as little as it can, on as few nodes as it can.
func SolveDemand(problem model.DemandProblem) (model.DemandPlan, error) {
	return capacity.Solve(problem)
}

// Logins to nodes go through the site's directory service, so they are made a few at a time.
const nodesAtOnce = 8

// CheckPaths asks each working node whether the folders are there and answering.
func (c *Cluster) CheckPaths(ctx context.Context, nodes []model.Node, folders []string, ignore model.HostList) []model.PathCheck {
	answers, slots := make([][]model.PathCheck, len(nodes)), make(chan struct{}, nodesAtOnce)
	ignored := map[string]bool{}
	for _, name := range ignore.Names() {
		ignored[name] = true
	}
	var group sync.WaitGroup
	for i, node := range nodes {
		short, _, _ := strings.Cut(node.Name, ".")
		if down := node.State == model.NodeDown; down || ignored[node.Name] || ignored[short] {
			words := "ignored"
			if down {
				words = "down"
			}
			for _, folder := range folders {
				answers[i] = append(answers[i], model.PathCheck{Node: node.Name, Path: folder, Status: model.PathSkipped, Words: words})
			}
			continue
		}
		slots <- struct{}{}
		group.Go(func() {
			answers[i] = c.backend.CheckOnNode(ctx, node.Name, folders)
			<-slots
		})
	}
	group.Wait()
	checks := slices.Concat(answers...)
	for i := range checks {
		checks[i].Cluster = c.Name
	}
	return checks
}
