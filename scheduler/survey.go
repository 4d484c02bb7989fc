package scheduler

import (
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/idle"
	"hpcq/scheduler/internal/judge"
	"hpcq/scheduler/internal/waits"
)

// Survey is what there is to say of why one cluster's queue is not moving.
type Survey struct {
	Cluster string
	Jobs    []*model.Job // those in the scope, in any state
	Nodes   []model.Node
	// Waiting has each waiting task of Jobs in exactly one group, the costliest first.
	Waiting []*model.WaitGroup
	// Idle has each idle CPU and GPU of the scope's queue in exactly one group, the costliest first.
	Idle    []*model.IdleGroup
	Warning string // the scheduler's
	// Faults is what is broken, beside the jobs and nodes whose states say so. Unchecked says what it may lack.
	Faults    []model.Fault
	Unchecked string
}

// Survey takes a fixed number of commands, whatever the number of jobs and users. It reads everyone's jobs, whatever
// the scope, since those of others are what is in the way. Saved output may lack the jobs or the nodes.
func (c *Cluster) Survey(ctx context.Context, scope Scope) (*Survey, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	late := c.askForLateEnds(ctx)
	out := c.newListing()
	found, err := c.census(ctx, out)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	nodes, err := c.Nodes(ctx)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	bench := judge.New(found)

	survey := &Survey{Cluster: c.Name, Nodes: nodes, Warning: out.Warning}
	survey.Jobs = narrow(slices.Clone(found.Jobs), c.query(scope))
	survey.Waiting = waits.Groups(bench, survey.Jobs, found.Jobs, found.Now)
	for _, group := range survey.Waiting {
		group.Waited = c.Now().Since(group.Oldest)
	}
	survey.Idle = c.idleRoom(ctx, bench, found, nodes, scope.Queue)
	survey.addFaults(c, found.Jobs, <-late)
	return survey, ctx.Err()
}

// idleRoom is that of a queue's nodes, or with no queue that of all.
func (c *Cluster) idleRoom(
	ctx context.Context, bench *judge.Judge, found judge.Facts, nodes []model.Node, queue string,
) []*model.IdleGroup {
	facts := idle.Cluster{Bench: bench, Jobs: found.Jobs, Now: c.now()}
	if diary, hasThem := found.Book.(rules.Diary); hasThem {
		calendar, _ := diary.Calendar("")
		nodes = model.MarkReserved(nodes, calendar.Reservations, c.Now())
	} else if c.Origin != Saved {
		nodes, _ = c.markReservedFor(ctx, nodes, "") // without them, reserved room passes for any other
	}
	if queue != "" {
		facts.Nodes = model.NodesOf(queue, nodes)
	} else {
		for i := range nodes {
			facts.Nodes = append(facts.Nodes, &nodes[i])
		}
	}
	if c.Origin == Saved {
		facts.Unlisted = "saved output may not have all the jobs"
	} else if c.Hidden(ctx, model.OthersJobs, Scope{All: true}).Any() {
		facts.Unlisted = "jobs that are not shown may wait there"
	}
	return idle.Groups(facts)
}
