package scheduler

import (
	"context"
	"errors"
	"slices"
	"time"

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
	// Elsewhere has the names of those Nodes that do not serve the scope's queue.
	Elsewhere map[string]bool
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
	return c.survey(ctx, scope, 0)
}

// Resurvey is a Survey that nobody has asked for. It spares the accounting, if that was read in the last ten minutes.
func (c *Cluster) Resurvey(ctx context.Context, scope Scope) (*Survey, error) {
	return c.survey(ctx, scope, lateEndsKeptFor)
}

func (c *Cluster) survey(ctx context.Context, scope Scope, endsKeptFor time.Duration) (*Survey, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	late := c.askForLateEnds(ctx, endsKeptFor)
	out := c.newListing()
	found, err := c.census(ctx, out)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	nodes, err := c.Nodes(ctx)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	markSuspended(nodes, found.Jobs)
	bench := judge.New(found)

	survey := &Survey{Cluster: c.Name, Nodes: nodes, Warning: out.Warning}
	survey.Jobs = narrow(slices.Clone(found.Jobs), c.query(scope))
	blameBudgets(survey.Jobs, found.Book, c.Now())
	survey.Waiting = waits.Groups(bench, survey.Jobs, found.Jobs, found.Now)
	for _, group := range survey.Waiting {
		group.Waited = c.Now().Since(group.Oldest)
	}
	inQueue := c.NodesIn(ctx, scope.Queue, c.withClaims(ctx, found, nodes))
	survey.Elsewhere = namesBeyond(inQueue, nodes)
	survey.Idle = c.idleRoom(ctx, bench, found, inQueue)
	survey.addFaults(c, found.Jobs, <-late)
	return survey, ctx.Err()
}

// withClaims marks the reserved nodes, without which reserved room passes for any other.
func (c *Cluster) withClaims(ctx context.Context, found judge.Facts, nodes []model.Node) []model.Node {
	if diary, hasThem := found.Book.(rules.Diary); hasThem {
		calendar, _ := diary.Calendar("")
		nodes = model.MarkReserved(nodes, calendar.Reservations, c.Now())
	} else if c.Origin != Saved {
		nodes, _ = c.markReservedFor(ctx, nodes, "")
	}
	return nodes
}

func namesBeyond(some, all []model.Node) map[string]bool {
	names := map[string]bool{}
	for i := range all {
		names[all[i].Name] = true
	}
	for i := range some {
		delete(names, some[i].Name)
	}
	return names
}

func (c *Cluster) idleRoom(
	ctx context.Context, bench *judge.Judge, found judge.Facts, nodes []model.Node,
) []*model.IdleGroup {
	facts := idle.Cluster{Bench: bench, Jobs: found.Jobs, Now: c.now()}
	for i := range nodes {
		facts.Nodes = append(facts.Nodes, &nodes[i])
	}
	if c.Origin == Saved {
		facts.Unlisted = "saved output may not have all the jobs"
	} else if c.Hidden(ctx, model.OthersJobs, Scope{All: true}).Any() {
		facts.Unlisted = "jobs that are not shown may wait there"
	}
	return idle.Groups(facts)
}
