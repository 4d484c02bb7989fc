package scheduler

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/saved"
	"hpcq/scheduler/internal/warn"
)

// SavedAccount says in a few short lines what was read of Options.Saved, and what was not.
// It is empty for clean output, and until that has been read.
func (f *Fleet) SavedAccount() []string {
	picture := f.picture.Load()
	if picture == nil {
		return nil
	}
	return picture.Account(f.jobless.Load().Readings...)
}

// SavedRecords lists the jobs of which Options.Saved has more than a row in a table.
func (f *Fleet) SavedRecords(ctx context.Context) []*model.Job {
	var jobs []*model.Job
	clusters, _ := f.Clusters(ctx) // whoever lists their jobs hears of a failure
	for _, c := range clusters {
		if text, isSaved := c.backend.(*saved.Backend); isSaved {
			jobs = append(jobs, text.Described()...)
		}
	}
	return jobs
}

// SavedStranded tells the jobs that have started on a node which Options.Saved shows to be lost.
func (f *Fleet) SavedStranded(ctx context.Context) func(*model.Job) bool {
	lostUnder := map[string]func(*model.Job) []model.Node{}
	clusters, _ := f.Clusters(ctx) // whoever lists their jobs hears of a failure
	for _, c := range clusters {
		if text, isSaved := c.backend.(*saved.Backend); isSaved {
			lostUnder[c.Name] = warn.LostAmong(c.Scheduler, text.Listing().Nodes).Under
		}
	}
	return func(job *model.Job) bool {
		under := lostUnder[job.Cluster]
		return under != nil && job.State.Active() && len(under(job)) > 0
	}
}

// ExplainNodes says what is wrong with the cluster's nodes, for saved output that has no jobs.
// The diagnosis has no Job.
func (c *Cluster) ExplainNodes(ctx context.Context) (model.Diagnosis, error) {
	nodes, err := c.Nodes(ctx)
	if len(nodes) == 0 {
		return model.Diagnosis{}, err
	}
	diagnosis := diagnose.ExplainNodes(nodes, c.Scheduler)
	if text, isSaved := c.backend.(*saved.Backend); isSaved {
		diagnosis = diagnose.WithStoppedQueues(diagnosis, text.StoppedQueues())
	}
	return diagnosis, nil
}

// HasUnreadBlock reports whether Options.Saved holds output that could not be read.
func (f *Fleet) HasUnreadBlock() bool {
	picture := f.picture.Load()
	return picture != nil && picture.HasUnreadBlock()
}
