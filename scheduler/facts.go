package scheduler

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/diagnose"
)

// facts gathers from one cluster what why, fit and fix go by. It serves one question, from one goroutine.
// Unreadable records of other jobs do not stop it.
type facts struct {
	cluster *Cluster
	common  *diagnose.Site           // what is the same for every user
	sites   map[string]diagnose.Site // by user
}

func (c *Cluster) facts() *facts { return &facts{cluster: c, sites: map[string]diagnose.Site{}} }

// Site implements diagnose.Source. It asks the scheduler for nothing twice.
func (f *facts) Site(ctx context.Context, user string) diagnose.Site {
	if site, asked := f.sites[user]; asked {
		return site
	}
	if f.common == nil {
		f.common = &diagnose.Site{}
		f.common.Queues, f.common.QueuesErr = f.cluster.Queues(ctx)
		f.common.Nodes, f.common.NodesErr = f.cluster.Nodes(ctx)
	}
	site := *f.common
	site.Limits, site.LimitsErr = backend.Limits(ctx, f.cluster.backend, user)
	f.sites[user] = site
	return site
}

// List implements diagnose.Source.
func (f *facts) List(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	jobs, err := f.cluster.list(ctx, query)
	return jobs, unlessIncomplete(err)
}

// Ended implements diagnose.Source.
func (f *facts) Ended(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	jobs, err := f.cluster.ended(ctx, query)
	return jobs, unlessIncomplete(err)
}
