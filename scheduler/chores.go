package scheduler

import (
	"context"
	"time"
)

// chore is one request that a poller makes beside the poll, when it is due and the budget allows.
type chore struct {
	urgency urgency
	due     func(now time.Time, current pace) bool
	run     func(context.Context)
}

// chores lists them with the most important first.
func (p *poller) chores() []chore {
	return []chore{
		{urgency: urgent, due: p.tracker.wantsOutcomes, run: p.fetchOutcomes},
		periodic(time.Minute, 5*time.Minute, p.fetchNodes),
	}
}

// periodic is a chore that comes round at one interval while the user is there, and at another while they are away.
func periodic(active, idle time.Duration, run func(context.Context)) chore {
	var last time.Time
	return chore{
		urgency: canWait,
		due: func(now time.Time, current pace) bool {
			if current.leftAlone() {
				return now.Sub(last) >= idle
			}
			return now.Sub(last) >= active
		},
		run: func(ctx context.Context) {
			last = time.Now()
			run(ctx)
		},
	}
}

func (p *poller) doChores(ctx context.Context, chores []chore, current pace) {
	for _, next := range chores {
		if next.due(time.Now(), current) && p.budget.allows(next.urgency) {
			p.budget.spend()
			next.run(ctx)
		}
	}
}

func (p *poller) fetchOutcomes(ctx context.Context) {
	p.tracker.fetchOutcomes(ctx, time.Now())
	p.watch.change(p.publish)
}

func (p *poller) fetchNodes(ctx context.Context) {
	nodes, err := p.tracker.cluster.Nodes(ctx)
	p.watch.change(func() {
		p.snapshot.NodesErr = err
		if unlessIncomplete(err) == nil {
			p.snapshot.Nodes = nodes
		}
		p.snapshot.Version++
	})
}
